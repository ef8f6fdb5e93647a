#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/random.hpp>
#include <sympost/core/suggest.hpp>
#include <sympost/posterior/derived/linearised_fit.hpp>
#include <sympost/posterior/derived/quantity.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <sympost/posterior/prediction/weighted_fits.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// Draws curves from a posterior, and reads quantities from them.
class Estimator {
 public:
  Estimator(const PosteriorContents& posterior, const std::vector<AnyQuantity>& quantities,
            const EstimateOptions& options)
      : posterior_(&posterior),
        quantities_(&quantities),
        options_(&options),
        fits_(weighted_fits(posterior)) {
    require(options.level > 0 && options.level < 1,
            "the level must lie between 0 and 1, such as 0.9");
    choose_inputs();
    require(!posterior.input_ranges.empty() || options.within,
            "a result of format 1 lacks the range of its data; give that with --within LOW:HIGH");
    data_range_ = along_ < std::ssize(posterior.input_ranges) ? posterior.input_ranges[along_]
                                                              : options.within.value();
    within_ = options.within.value_or(data_range_);
    require(within_.first < within_.second && std::isfinite(within_.second - within_.first),
            "the input needs a range from a lower value to a higher one");
    lay_grid();
  }

  std::vector<Estimate> run() && {
    std::vector<Estimate> estimates;
    for (const auto& [levels, label] : conditions()) add_estimates(levels, label, estimates);
    return estimates;
  }

 private:
  static constexpr double draws = 4000;
  static constexpr int steps = 512;
  static constexpr std::size_t most_conditions = 300;
  static constexpr double decades_above_zero = 6;
  static constexpr double settled_sign = 0.995;  ///< its probability
  static constexpr double slope_step = 1e-5;     ///< of a point, or near zero of the range

  /// A quantity under one draw of the curve.
  struct Drawn {
    double value;
    double weight;
    double divisor;
  };

  /// Each combination of levels, with its label. A category that probably does not matter is
  /// typical.
  [[nodiscard]] std::vector<std::pair<Eigen::RowVectorXd, std::string>> conditions() const {
    const std::vector<Category>& categories = *posterior_->categories;
    Eigen::RowVectorXd fixed = Eigen::RowVectorXd::Constant(std::ssize(categories), not_a_number);
    for (const auto& [name, level] : options_->levels) {
      const auto category = std::ranges::find(categories, name, &Category::name);
      require(category != categories.end(),
              in_quotes(name) + " is not a category, so it needs a number");
      require(!std::isnan(fixed[category - categories.begin()] = category->numbers_of({level})[0]),
              in_quotes(name) + " has no level " + in_quotes(level));
    }
    std::vector<std::pair<Eigen::RowVectorXd, std::string>> all{{fixed, ""}};
    for (Eigen::Index c = 0; c < fixed.size(); ++c) {
      const bool listed = categories.size() == 1 || categories[c].group ||
                          posterior_->category_probabilities[c] > 0.5;
      if (!listed || !std::isnan(fixed[c])) continue;
      require(all.size() == 1 || all.size() * categories[c].levels.size() <= most_conditions,
              "there are too many combinations of levels; fix some, as in --at " +
                  categories[c].name + "=" + categories[c].levels[0]);
      for (auto [levels, label] : std::exchange(all, {})) {
        for (std::size_t g = 0; g < categories[c].levels.size(); ++g) {
          levels[c] = static_cast<double>(g);
          all.emplace_back(levels,
                           label + (label.empty() ? "" : " ") + level_label(categories, c, g));
        }
      }
    }
    return all;
  }

  [[nodiscard]] Eigen::Index input_named(const std::string& name) const {
    const Vocabulary& vocabulary = *posterior_->vocabulary;
    const auto column = std::ranges::find(vocabulary.columns(), name);
    if (column != vocabulary.columns().end()) return column - vocabulary.columns().begin();
    if (const auto alias = vocabulary.find_variable(name)) return static_cast<Eigen::Index>(*alias);
    throw InputError(in_quotes(name) + " is not an input of numbers" +
                     did_you_mean(name, vocabulary.columns()));
  }

  /// An input that hardly matters is held in the middle of its range.
  void choose_inputs() {
    const std::vector<double>& probabilities = posterior_->input_probabilities;
    at_.setConstant(std::ssize(probabilities), not_a_number);
    for (const auto& [name, value] : options_->at) at_[input_named(name)] = value;
    std::vector<double> open = probabilities;
    for (Eigen::Index j = 0; j < at_.size(); ++j) open[j] = std::isnan(at_[j]) ? open[j] : -1;
    along_ = options_->along.empty() ? std::ranges::max_element(open) - open.begin()
                                     : input_named(options_->along);
    require(std::isnan(at_[along_]),
            "the curve needs an input to run along, which --at must not fix");
    for (Eigen::Index j = 0; j < at_.size(); ++j) {
      if (j == along_ || !std::isnan(at_[j])) continue;
      const std::vector<std::string>& names = posterior_->vocabulary->variables();
      require(probabilities[j] < 0.5 && !posterior_->formulas[0].formula.uses(j),
              "the curve runs along " + names[along_] + " (see --along), and also depends on " +
                  names[j] + "; give that a value, as in --at " + names[j] + "=1");
      if (j < std::ssize(posterior_->input_ranges))
        at_[j] =
            std::midpoint(posterior_->input_ranges[j].first, posterior_->input_ranges[j].second);
    }
  }

  static void add_steps(std::vector<double>& grid, double from, double to) {
    for (int i = 0; i <= steps; ++i)
      grid.push_back(std::lerp(from, to, static_cast<double>(i) / steps));
  }

  /// Even in the input and, since doses span decades, in its logarithm.
  void lay_grid() {
    const auto [low, high] = within_;
    grid_ = {data_range_.first, data_range_.second};
    add_steps(grid_, low, high);
    const double least = low > 0 ? low : high * std::pow(10, -decades_above_zero);
    for (int i = 1; i < steps && low >= 0; ++i)
      grid_.push_back(least * std::pow(high / least, static_cast<double>(i) / steps));
    for (const AnyQuantity& quantity : *quantities_) {
      for (const double point : quantity.points) {
        require(std::isfinite(point), "the " + quantity.name + " needs finite values of the input");
        grid_.push_back(point);
      }
      if (quantity.points.size() != 1) continue;
      const double point = quantity.points[0];
      const double step = slope_step * (point == 0 ? slope_step * 100 * (high - low)
                                                   : std::min(std::abs(point), high - low));
      std::erase_if(grid_, [&](double x) { return x != point && std::abs(x - point) < step; });
      grid_.insert(grid_.end(), {point - step, point + step});
    }
  }

  /// By quantity. The same draws come at every call.
  [[nodiscard]] std::vector<std::vector<Drawn>> draw(std::vector<double> grid,
                                                     const Eigen::RowVectorXd& levels) const {
    std::ranges::sort(grid);
    grid.erase(std::ranges::unique(grid).begin(), grid.end());
    Eigen::MatrixXd x = at_.replicate(std::ssize(grid), 1);
    std::ranges::copy(grid, x.col(along_).data());
    std::vector<std::vector<Drawn>> values(quantities_->size());
    for (const WeightedFit& fit : fits_) {
      const auto read = [&](const Eigen::VectorXd& y, double share) {
        const TracedCurve curve{grid, {y.data(), grid.size()}, within_, data_range_};
        for (std::size_t q = 0; const AnyQuantity& quantity : *quantities_) {
          values[q++].push_back(
              {quantity.of(curve), share * fit.probability, quantity.divisor(curve)});
        }
      };
      if (fit.fitted->sample) {
        trace_sample(*fit.fitted, x, read);
      } else {
        trace_linearised(fit, LinearisedFit(*fit.fitted, x, levels.replicate(x.rows(), 1)), read);
      }
    }
    return values;
  }

  static void trace_sample(const FittedFormula& fitted, const Eigen::MatrixXd& x,
                           const auto& read) {
    Predictions predictions(fitted.forward, fitted.vocabulary->operators());
    const Eigen::MatrixXd& constants = fitted.sample->constants;
    Formula formula = fitted.formula;
    for (const auto draw : constants.colwise()) {
      formula.set_constants(std::span(draw.data(), constants.rows()));
      read(predictions(formula, x), 1 / static_cast<double>(constants.cols()));
    }
  }

  /// In opposite pairs. Each error is a normal one times a factor that gives it Student's tails.
  static void trace_linearised(const WeightedFit& fit, const LinearisedFit& curve,
                               const auto& read) {
    const double pairs = std::ceil(draws * fit.probability / 2);
    Random random(1, fit.fitted->formula.key());
    Eigen::VectorXd error;
    for (int pair = 0; pair < pairs; ++pair) {
      const double factor = student_factor(fit.fitted->degrees, (pair + 0.5) / pairs);
      error.setZero(curve.means.size());
      for (const auto column : curve.spread.colwise()) error += factor * random.normal() * column;
      read(curve.means + error, 0.5 / pairs);
      read(curve.means - error, 0.5 / pairs);
    }
  }

  static Estimate summarise(std::vector<Drawn> values, double level) {
    const auto mass = [&] {
      return std::accumulate(values.begin(), values.end(), 0.0,
                             [](double sum, Drawn d) { return sum + d.weight; });
    };
    const double all = mass();
    std::erase_if(values, [](const Drawn& drawn) { return !std::isfinite(drawn.value); });
    const double defined = mass();
    double positive = 0;
    for (const Drawn& drawn : values) positive += drawn.divisor > 0 ? drawn.weight : 0;
    if (std::max(positive, defined - positive) < settled_sign * defined) return {.unbounded = true};
    std::ranges::sort(values, {}, &Drawn::value);
    const auto quantile = [&](double share) {
      double below = 0;
      for (const Drawn& drawn : values) {
        below += drawn.weight;
        if (below >= share * defined) return drawn.value;
      }
      return not_a_number;
    };
    return {"",           "", quantile(0.5), quantile((1 - level) / 2), quantile((1 + level) / 2),
            defined / all};
  }

  void add_estimates(const Eigen::RowVectorXd& levels, const std::string& group,
                     std::vector<Estimate>& estimates) const {
    constexpr double nearly_all = 0.999;
    auto values = draw(grid_, levels);
    std::vector<double> finer = grid_;
    for (std::size_t q = 0; q < values.size(); ++q) {
      if (!(*quantities_)[q].is_place) continue;
      const Estimate rough = summarise(values[q], nearly_all);
      const double margin = (within_.second - within_.first) / steps;
      if (rough.defined > 0)
        add_steps(finer, std::max(within_.first, rough.lower - margin),
                  std::min(within_.second, rough.upper + margin));
    }
    if (finer.size() > grid_.size()) values = draw(std::move(finer), levels);
    for (std::size_t q = 0; q < values.size(); ++q) {
      estimates.push_back(summarise(values[q], options_->level));
      estimates.back().quantity = (*quantities_)[q].name;
      estimates.back().group = group;
    }
  }

  const PosteriorContents* posterior_;
  const std::vector<AnyQuantity>* quantities_;
  const EstimateOptions* options_;
  std::vector<WeightedFit> fits_;
  Eigen::Index along_ = 0;
  Eigen::RowVectorXd at_;
  std::pair<double, double> data_range_;
  std::pair<double, double> within_;
  std::vector<double> grid_;
};

}  // namespace detail

SYMPOST_API std::vector<Estimate> estimate(const Posterior& posterior,
                                           const std::vector<AnyQuantity>& quantities,
                                           const EstimateOptions& options) {
  return detail::Estimator(posterior.contents(), quantities, options).run();
}

}  // namespace sympost
