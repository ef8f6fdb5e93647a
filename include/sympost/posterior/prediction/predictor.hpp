#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/model/forward/predictions.hpp>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/prediction.hpp>
#include <sympost/posterior/prediction/count_bounds.hpp>
#include <sympost/posterior/prediction/level_curve.hpp>
#include <sympost/posterior/prediction/new_rows.hpp>
#include <sympost/posterior/prediction/strata.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <sympost/posterior/prediction/weighted_fits.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Linearised in its constants, each formula gives a Student-t distribution for the curve and one
/// for a new measurement. One with draws gives such a pair for each stratum of them. The prediction
/// is their mixture.
class Predictor {
 public:
  /// All three must outlive it.
  Predictor(const PosteriorContents& posterior, const Eigen::MatrixXd& x,
            const PredictOptions& options)
      : posterior_(&posterior),
        formulas_(predictive_formulas(posterior.formulas, posterior.diagnostics.unmet)),
        rows_(posterior, x, options) {
    for (const WeightedFit& fit : weighted_fits(posterior)) fits_.push_back({fit});
    for (const FittedFormula& fitted : formulas_) mass_ += fitted.probability;
  }

  Prediction operator()(const PredictOptions& options) {
    require(options.level > 0 && options.level <= 0.999999,
            "the level must be above 0 and at most 0.999999, such as 0.9");
    narrow_formulas();
    tail_ = (1 - options.level) / 2;
    const auto table = [&](double degrees) {
      return &tables_.try_emplace(degrees, degrees, tail_).first->second;
    };
    for (Fit& fit : fits_) {
      // Heavy tails and an uncertain scale both thicken the tails; their reciprocal degrees add.
      // Given a draw, the constants take no degrees of freedom.
      const auto& sample = fit.fitted->sample;
      const double degrees =
          fit.fitted->degrees + static_cast<double>(sample ? sample->constants.rows() : 0);
      const double combined = 1 / ((1 / degrees) + (1 / fit.noise->degrees));
      fit.curve = table(degrees);
      fit.measurement = table(std::max(1.0, combined));
    }
    // The spread among levels is known only as well as their number tells it.
    for (const Category& category : *posterior_->categories) {
      const double degrees = std::max(1.0, static_cast<double>(category.levels.size()) - 1);
      widening_.push_back(std::max(1.0, table(degrees)->reach() / fits_[0].curve->reach()));
    }
    const Eigen::VectorXd blank = Eigen::VectorXd::Constant(rows_.size(), not_a_number);
    Prediction result{blank, blank, blank, blank, blank, blank, {}, blank};
    parallel_for((rows_.size() + block - 1) / block, options.threads, [&](std::size_t number) {
      predict_block(static_cast<Eigen::Index>(number) * block, result);
    });
    warn(result);
    note_rows_beyond(result);
    note_new_levels(result);
    return result;
  }

 private:
  struct Fit : WeightedFit {
    const StudentTable* curve = nullptr;
    const StudentTable* measurement = nullptr;
    Formula formula;  ///< in the columns of a block
  };

  static constexpr Eigen::Index block = 256;
  /// The share of the probability that a warning can neglect.
  static constexpr double negligible = 0.01;

  static constexpr double enough_averaged = 0.9;  ///< of the probability

  /// A block holds only the inputs that formulas use, unless a forward model may read the others.
  void narrow_formulas() {
    block_inputs_.resize(formulas_[0].forward.direct() ? 1
                                                       : posterior_->vocabulary->columns().size());
    std::iota(block_inputs_.begin(), block_inputs_.end(), 0);
    for (Fit& fit : fits_) {
      std::vector<Node> code(fit.fitted->formula.code().begin(), fit.fitted->formula.code().end());
      for (Node& node : code) {
        if (node.op != Op::variable) continue;
        if (std::ranges::count(block_inputs_, node.index) == 0) block_inputs_.push_back(node.index);
        node = Node::variable(std::ranges::find(block_inputs_, node.index) - block_inputs_.begin());
      }
      fit.formula = Formula(std::move(code));
    }
  }

  [[nodiscard]] bool knows_scatter() const {
    return std::ranges::all_of(fits_, [](const Fit& fit) {
      return fit.noise->kind != NoiseKind::custom || fit.noise->information;
    });
  }

  void predict_block(Eigen::Index begin, Prediction& result) const {
    const Eigen::Index count = std::min(block, rows_.size() - begin);
    const Eigen::MatrixXd rows = rows_.block(begin, count, block_inputs_);
    const Eigen::MatrixXd levels = rows_.levels(begin, count);
    Predictions predictions(formulas_[0].forward, formulas_[0].vocabulary->operators());
    std::vector<std::vector<StudentComponent>> curves(count);
    std::vector<std::vector<StudentComponent>> measurements(count);
    for (const Fit& fit : fits_) {
      const auto add = [&](Eigen::Index i, const Stratum& part) {
        const Link& link = fit.noise->link;
        const double noise = fit.scatter(part.centre, part.noise, rows_.bar(begin + i, *fit.noise));
        const bool zero = part.centre == 0 && link.knee == 0;
        const double total = zero ? 0 : std::hypot(part.spread, noise);
        if (!std::isfinite(part.centre + total)) return;
        const double weight = fit.probability * part.share;
        curves[i].push_back({weight, part.centre, zero ? 0 : part.spread, fit.curve, link});
        measurements[i].push_back({weight, part.centre, total, fit.measurement, link});
      };
      if (fit.fitted->sample) {
        add_drawn(fit, rows, predictions, add);
      } else {
        add_linearised(fit, rows, levels, predictions, add);
      }
    }
    for (Eigen::Index i = 0; i < count; ++i) {
      keep_one_sign(curves[i], measurements[i]);
      mix(curves[i], measurements[i], begin + i, result);
    }
  }

  void add_linearised(const Fit& fit, const Eigen::MatrixXd& rows, const Eigen::MatrixXd& levels,
                      Predictions& predictions, const auto& add) const {
    const FittedFormula& fitted = *fit.fitted;
    const Link& link = fit.noise->link;
    // On a link, a spread as large as the value is far from linear, and its logarithm is nearer.
    const auto add_row = [&](Eigen::Index i, double mean, double sd) {
      add(i, {1, mean, link.identity() ? sd : std::asinh(sd * link.slope(mean)), fitted.noise});
    };
    if (!fitted.by_level.empty()) {
      const LevelCurve curve(fit.formula, fitted.vocabulary->operators(), fitted.by_level, rows,
                             levels);
      for (Eigen::Index i = 0; i < rows.rows(); ++i)
        add_row(i, curve.means()[i], curve.sd(i, widening_));
      return;
    }
    Eigen::MatrixXd jacobian;
    const Eigen::VectorXd means = predictions(fit.formula, rows, jacobian);
    const Eigen::MatrixXd spread = jacobian.lazyProduct(*fitted.covariance_root);
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      const double sd = spread.cols() > 0 ? spread.row(i).norm() : 0;
      add_row(i, means[i],
              std::isinf(sd) ? spread.row(i).hypotNorm() : sd);  // if its square overflowed
    }
  }

  static void add_drawn(const Fit& fit, const Eigen::MatrixXd& rows, Predictions& predictions,
                        const auto& add) {
    const auto& [constants, noise] = *fit.fitted->sample;
    Formula formula = fit.formula;
    Eigen::MatrixXd means(noise.size(), rows.rows());
    for (Eigen::Index j = 0; j < noise.size(); ++j) {
      formula.set_constants(std::span(constants.col(j).data(), constants.rows()));
      means.row(j) = predictions(formula, rows).transpose();
    }
    std::vector<DrawnValue> values;
    std::vector<Stratum> strata;
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      values.clear();
      for (Eigen::Index j = 0; j < noise.size(); ++j) values.push_back({means(j, i), noise[j]});
      stratify(values, fit.noise->link, strata);
      for (const Stratum& part : strata) add(i, part);
    }
  }

  /// Errors that multiply never change a sign. So a formula that has crossed zero is undefined
  /// under them, unless most have, and the quantity evidently does.
  static void keep_one_sign(std::vector<StudentComponent>& curve,
                            std::vector<StudentComponent>& measurement) {
    double balance = 0;
    for (const StudentComponent& part : curve) balance += std::copysign(part.weight, part.centre);
    const auto crossed = [&](const StudentComponent& part) {
      return part.link.knee == 0 && part.centre * balance < 0;
    };
    std::erase_if(curve, crossed);
    std::erase_if(measurement, crossed);
  }

  void mix(std::span<StudentComponent> curve, std::span<StudentComponent> measurement,
           Eigen::Index row, Prediction& result) const {
    double mass = 0;
    for (const StudentComponent& part : curve) mass += part.weight;
    result.undefined[row] = 1 - (mass / mass_);
    if (!(mass > 0)) return;
    for (std::size_t k = 0; k < curve.size(); ++k) measurement[k].weight = curve[k].weight /= mass;
    result.curve_lower[row] = mixture_bound(curve, tail_, -1);
    result.curve_upper[row] = mixture_bound(curve, tail_, 1);
    if (fits_[0].noise->counts) return mix_counts(curve, measurement, row, result);
    if (knows_scatter()) {
      result.lower[row] = mixture_bound(measurement, tail_, -1);
      result.upper[row] = mixture_bound(measurement, tail_, 1);
    }
    result.median[row] = mixture_bound(measurement, tail_, 0);
    const bool measured = knows_scatter();
    result.mean[row] =
        mean_within(measurement, curve, measured ? result.lower[row] : result.curve_lower[row],
                    measured ? result.upper[row] : result.curve_upper[row]);
  }

  /// A count whose mean is uncertain is overdispersed, by the variance that the curve's interval
  /// shows.
  void mix_counts(std::span<const StudentComponent> curve,
                  std::span<const StudentComponent> measurement, Eigen::Index row,
                  Prediction& result) const {
    const NoiseModel& noise = *fits_[0].noise;
    const double most = noise.counts->of_trials ? 1 : infinity;
    const double lower = result.curve_lower[row] = std::max(result.curve_lower[row], 0.0);
    const double upper = result.curve_upper[row] = std::min(result.curve_upper[row], most);
    const double mean = result.mean[row] = mean_within(curve, curve, lower, upper);
    double variance = std::pow((upper - lower) / 2 / fits_[0].curve->reach(), 2);
    for (std::size_t k = 0; k < curve.size(); ++k) {
      if (curve[k].centre > upper + (upper - lower)) continue;
      variance +=
          curve[k].weight * (std::pow(measurement[k].scale, 2) - std::pow(curve[k].scale, 2));
    }
    const double trials = most == 1 ? std::round(std::pow(rows_.bar(row, noise), -2)) : 0;
    const auto bounds = count_bounds(mean, variance, trials, tail_);
    result.lower[row] = bounds[0];
    result.median[row] = bounds[1];
    result.upper[row] = bounds[2];
  }

  void note_new_levels(Prediction& result) const {
    const std::size_t inputs = posterior_->vocabulary->columns().size();
    for (std::size_t c = 0; c < posterior_->categories->size(); ++c) {
      std::size_t fresh = 0;
      for (Eigen::Index i = 0; i < rows_.size(); ++i)
        fresh += std::isnan(rows_(i, inputs + c)) ? 1 : 0;
      if (fresh == 0 || posterior_->category_probabilities[c] < negligible) continue;
      result.notes.push_back(std::to_string(fresh) + " of " + std::to_string(rows_.size()) +
                             " rows have no level of " +
                             in_quotes((*posterior_->categories)[c].name) +
                             " that the fit has seen, so they get the wider interval of a new one");
    }
  }

  /// The mean, after pulling each formula's own to within one width of the interval, and the result
  /// into it. Otherwise one of no weight would decide it near its pole.
  static double mean_within(std::span<const StudentComponent> measurement,
                            std::span<const StudentComponent> curve, double lower, double upper) {
    const double margin = upper - lower;
    double mean = 0;
    for (std::size_t k = 0; k < curve.size(); ++k) {
      const StudentComponent& part = measurement[k];
      const double variance =
          part.link.identity() ? 0 : std::pow(part.scale, 2) - std::pow(curve[k].scale, 2);
      mean += part.weight *
              std::clamp(part.centre * std::exp(variance / 2), lower - margin, upper + margin);
    }
    return std::min(std::max(mean, lower), upper);
  }

  void note_rows_beyond(Prediction& result) const {
    const auto& ranges = posterior_->input_ranges;
    std::vector<bool> beyond(rows_.size());
    for (std::size_t j = 0; j < ranges.size(); ++j) {
      if (posterior_->input_probabilities[j] < negligible) continue;
      for (Eigen::Index i = 0; i < rows_.size(); ++i) {
        const double value = rows_(i, j);
        if (value < ranges[j].first || value > ranges[j].second) beyond[i] = true;
      }
    }
    const auto first = std::find(beyond.begin(), beyond.end(), true);
    if (first == beyond.end()) return;
    result.notes.push_back(std::to_string(std::count(first, beyond.end(), true)) + " of " +
                           std::to_string(rows_.size()) + " rows (first at row " +
                           std::to_string(first - beyond.begin() + 1) +
                           ") lie beyond the data, where only the form of the formulas speaks");
  }

  void warn(Prediction& result) const {
    const auto report = [&](double low, double high, const std::string& what) {
      const auto hit = [&](double share) { return share > low && share <= high; };
      const auto first = std::find_if(result.undefined.begin(), result.undefined.end(), hit);
      if (first == result.undefined.end()) return;
      result.warnings.push_back(
          "at " + std::to_string(std::count_if(first, result.undefined.end(), hit)) + " of " +
          std::to_string(result.undefined.size()) + " rows (first at row " +
          std::to_string(first - result.undefined.begin() + 1) + ") " + what);
    };
    constexpr double all = 1 - 1e-15;
    report(all, 1,
           "an input is missing or no probable formula is defined, so there is no prediction");
    report(negligible, all,
           "formulas with over 1% of the probability are undefined and were left out");
    if (mass_ < enough_averaged) {
      result.warnings.push_back("the " + std::to_string(formulas_.size()) +
                                " formulas that were averaged hold only " + percent_text(mass_) +
                                " of the probability, so the intervals may be too narrow");
    }
    if (!knows_scatter()) {
      result.warnings.emplace_back(
          "the fit used a custom likelihood, which a result file cannot hold, so only the curve "
          "has an interval");
    }
  }

  const PosteriorContents* posterior_;
  std::span<const FittedFormula> formulas_;
  NewRows rows_;
  std::vector<Fit> fits_;
  std::vector<double> widening_;  ///< by category, of the spread of a new level
  std::vector<std::size_t> block_inputs_;
  double mass_ = 0;
  double tail_ = 0;
  std::map<double, StudentTable> tables_;  ///< by degrees of freedom
};

SYMPOST_API Prediction predict_mixture(const PosteriorContents& posterior, const Eigen::MatrixXd& x,
                                       const PredictOptions& options) {
  return Predictor(posterior, x, options)(options);
}

}  // namespace sympost::detail
