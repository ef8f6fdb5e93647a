#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/subset.hpp>
#include <sympost/io/report/options.hpp>
#include <sympost/io/report/wording.hpp>
#include <sympost/io/svg.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/posterior/posterior.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

inline std::vector<double> plot_values(const Eigen::VectorXd& values) {
  return {values.data(), values.data() + values.size()};
}

/// What a plot shows, chosen by eye.
struct PlotChoices {
  /// An axis is crowded if its values span `ratio` and their median is below `share` of the
  /// largest.
  struct Crowding {
    double ratio;
    double share;
  };
  static constexpr Crowding both_crowded{50, 0.15};  ///< less will do, as it suggests a power law
  static constexpr Crowding one_crowded{1000, 0.05};

  static constexpr double least_input_probability = 0.5;
  static constexpr double least_curve_probability = 0.02;
  static constexpr Eigen::Index curve_points = 241;
  static constexpr Eigen::Index most_large_points = 150;  ///< more are drawn small and faint
  static constexpr std::size_t longest_label = 38;
  static constexpr std::size_t most_levels = 48;
};

struct PlottedLevel {
  std::size_t category;
  std::size_t level;
};

/// Draws a posterior over its data.
class PosteriorPlots {
 public:
  PosteriorPlots(const Posterior& posterior, const Dataset& data, const FigureOptions& options)
      : posterior_(&posterior), options_(options), rows_(data.rows()) {
    require(data.names == posterior.vocabulary().columns() && data.rows() > 0,
            "a plot needs the data that the posterior was fitted to");
    require(options.most_points > 0, "most_points must be positive");
    data_ = data.subset(random_subset(data.y.size(), options.most_points));
    fitted_ = posterior.best().on(data_);
    inputs_ = data_.with_levels(posterior.categories());
  }

  /// The inputs that probably matter, the most probable first. At least one.
  [[nodiscard]] std::vector<Eigen::Index> leading_inputs() const {
    const std::vector<double>& probabilities = posterior_->input_probabilities();
    std::vector<Eigen::Index> inputs(data_.x.cols());
    std::iota(inputs.begin(), inputs.end(), 0);
    std::ranges::sort(inputs, {}, [&](Eigen::Index j) { return std::pair(-probabilities[j], j); });
    const auto unlikely = [&](Eigen::Index j) {
      return probabilities[j] < PlotChoices::least_input_probability &&
             !posterior_->best().formula.uses(j);
    };
    inputs.erase(std::remove_if(inputs.begin() + 1, inputs.end(), unlikely), inputs.end());
    return inputs;
  }

  /// The curves along one input, with the others at their medians. Each measurement keeps its
  /// residual from the leading formula, and so moves with them.
  [[nodiscard]] std::string along(Eigen::Index input,
                                  std::optional<PlottedLevel> level = {}) const {
    const auto [log_x, log_y] = logarithmic_axes(data_.x.col(input), moved_targets(input, level));
    const Eigen::VectorXd grid = grid_along(input, log_x);
    const std::vector<Eigen::Index> rows = rows_of(level);
    Plot plot({.x = {data_.names[input], log_x}, .y = {data_.target, log_y}});
    const Eigen::VectorXd y = moved_targets(input, level);
    add_curves(plot, plot_values(grid), at_medians(input, grid, level), y, log_y);
    return plot.points(measurements(data_.x.col(input), y, rows)).svg();
  }

  /// The most probable category by which the first formula differs, if there is one.
  [[nodiscard]] std::optional<std::size_t> leading_category() const {
    const auto& parts = posterior_->best().by_level.categories;
    if (parts.empty()) return std::nullopt;
    return std::ranges::max_element(parts, {},
                                    [&](const LevelConstants& part) {
                                      return posterior_->category_probabilities()[part.category];
                                    })
        ->category;
  }

  /// The first formula and the rows of each level, in one plot.
  [[nodiscard]] std::string levels_along(Eigen::Index input, std::size_t category) const {
    const auto [log_x, log_y] = logarithmic_axes(data_.x.col(input), data_.y);
    const Eigen::VectorXd grid = grid_along(input, log_x);
    Plot plot({.x = {data_.names[input], log_x}, .y = {data_.target, log_y}});
    const std::vector<std::string>& names = posterior_->categories()[category].levels;
    for (std::size_t g = 0; g < std::min(names.size(), PlotChoices::most_levels); ++g) {
      const PlottedLevel level{category, g};
      const char* colour = plot_colours[g % plot_colours.size()];
      plot.line({.x = plot_values(grid),
                 .y = plot_values(posterior_->best()(at_medians(input, grid, level))),
                 .label = names.size() <= plot_colours.size() ? names[g] : "",
                 .colour = colour,
                 .sets_range = false});
      PlotSeries points =
          measurements(data_.x.col(input), moved_targets(input, level), rows_of(level));
      points.label.clear();
      points.colour = colour;
      plot.points(std::move(points));
    }
    return plot.svg();
  }

  [[nodiscard]] std::string observed_against_predicted() const {
    const Prediction prediction = posterior_->predict(
        inputs_, {.level = options_.level, .sigma = data_.sigma, .trials = data_.trials});
    const bool log = logarithmic_axes(prediction.mean, data_.y).second;
    PlotSeries band{
        .label = level_text() + " new data", .colour = plot_colours[0], .opacity = 0.15};
    std::vector<std::array<double, 3>> rows;
    for (Eigen::Index i = 0; i < data_.y.size(); ++i) {
      if (!std::isfinite(prediction.mean[i])) continue;
      rows.push_back({prediction.mean[i], prediction.lower[i], prediction.upper[i]});
    }
    std::ranges::sort(rows);
    for (const auto& [mean, lower, upper] : rows) {
      band.x.push_back(mean);
      band.lower.push_back(lower);
      band.upper.push_back(upper);
    }
    Plot plot({.x = {"predicted " + data_.target, log}, .y = {"observed " + data_.target, log}});
    if (data_.sigma.size() == 0) plot.band(band);  // otherwise the error bars tell
    plot.line({.x = band.x, .y = band.x, .label = "equality", .colour = plot_colours[0]});
    return plot.points(measurements(prediction.mean, data_.y, rows_of({}))).svg();
  }

  /// Whether one plot can show the curves with the measurements as they are.
  [[nodiscard]] bool plots_curves() const {
    return leading_inputs().size() == 1 && posterior_->best().by_level.categories.size() <= 1;
  }

  [[nodiscard]] std::string main_plot() const {
    const auto inputs = leading_inputs();
    if (!plots_curves()) return observed_against_predicted();
    const auto category = leading_category();
    return category ? levels_along(inputs[0], *category) : along(inputs[0]);
  }

  /// Of the leading formula.
  [[nodiscard]] std::string residuals() const {
    const auto inputs = leading_inputs();
    const bool single = inputs.size() == 1;
    const Eigen::VectorXd x = single ? Eigen::VectorXd(data_.x.col(inputs[0])) : fitted_;
    Plot plot({.x = {single ? data_.names[inputs[0]] : "predicted " + data_.target,
                     logarithmic_axes(x, data_.y).first},
               .y = {"observed − predicted"}});
    plot.line({.x = {x.minCoeff(), x.maxCoeff()}, .y = {0, 0}, .colour = plot_colours[0]});
    PlotSeries points = measurements(x, data_.y - fitted_, rows_of({}));
    points.label.clear();
    return plot.points(std::move(points)).svg();
  }

 private:
  /// An axis is logarithmic if its values would otherwise crowd at one end.
  static std::pair<bool, bool> logarithmic_axes(const Eigen::VectorXd& x,
                                                const Eigen::VectorXd& y) {
    const auto crowded = [](const Eigen::VectorXd& v, PlotChoices::Crowding limit) {
      return v.minCoeff() > 0 && v.maxCoeff() > limit.ratio * v.minCoeff() &&
             detail::median(plot_values(v)) < limit.share * v.maxCoeff();
    };
    if (crowded(x, PlotChoices::both_crowded) && crowded(y, PlotChoices::both_crowded))
      return {true, true};
    return {crowded(x, PlotChoices::one_crowded), crowded(y, PlotChoices::one_crowded)};
  }

  [[nodiscard]] std::string level_text() const {
    return number_text(100 * options_.level, 4) + "% for";
  }

  [[nodiscard]] Eigen::VectorXd grid_along(Eigen::Index input, bool logarithmic) const {
    const double low = data_.x.col(input).minCoeff();
    const double high = data_.x.col(input).maxCoeff();
    Eigen::VectorXd grid(PlotChoices::curve_points);
    for (Eigen::Index i = 0; i < grid.size(); ++i) {
      const double share = static_cast<double>(i) / static_cast<double>(grid.size() - 1);
      grid[i] = logarithmic ? low * std::pow(high / low, share) : std::lerp(low, high, share);
    }
    return grid;
  }

  [[nodiscard]] Eigen::Index column_of(const PlottedLevel& level) const {
    return data_.x.cols() + static_cast<Eigen::Index>(level.category);
  }

  [[nodiscard]] std::vector<Eigen::Index> rows_of(std::optional<PlottedLevel> level) const {
    std::vector<Eigen::Index> rows;
    for (Eigen::Index i = 0; i < inputs_.rows(); ++i) {
      if (!level || inputs_(i, column_of(*level)) == static_cast<double>(level->level))
        rows.push_back(i);
    }
    return rows;
  }

  /// Categories other than that of `level` are typical.
  [[nodiscard]] Eigen::MatrixXd at_medians(Eigen::Index input, const Eigen::VectorXd& x,
                                           std::optional<PlottedLevel> level) const {
    Eigen::MatrixXd rows = Eigen::MatrixXd::Constant(x.size(), inputs_.cols(), not_a_number);
    const std::vector<Eigen::Index> own = rows_of(level);
    for (Eigen::Index j = 0; j < data_.x.cols(); ++j)
      rows.col(j).setConstant(detail::median(plot_values(data_.x.col(j)(own))));
    rows.col(input) = x;
    if (level) rows.col(column_of(*level)).setConstant(static_cast<double>(level->level));
    return rows;
  }

  [[nodiscard]] Eigen::VectorXd moved_targets(Eigen::Index input,
                                              std::optional<PlottedLevel> level) const {
    if (leading_inputs().size() == 1 &&
        posterior_->best().by_level.categories.size() == (level ? 1 : 0))
      return data_.y;
    return data_.y + posterior_->best()(at_medians(input, data_.x.col(input), level)) - fitted_;
  }

  [[nodiscard]] PlotSeries measurements(const Eigen::VectorXd& x, const Eigen::VectorXd& y,
                                        const std::vector<Eigen::Index>& rows) const {
    const bool many = std::ssize(rows) > PlotChoices::most_large_points;
    PlotSeries series{.x = plot_values(x(rows)),
                      .y = plot_values(y(rows)),
                      .label = "data",
                      .opacity = many ? 0.45 : 1,
                      .size = many ? 1.7 : 2.8};
    if (data_.rows() < rows_) {
      series.label = count_text(data_.rows(), "row") + " of " + std::to_string(rows_);
    }
    const bool relative =
        posterior_->noise().kind == NoiseKind::relative || !posterior_->noise().link.identity();
    for (const Eigen::Index i : rows) {
      if (data_.sigma.size() == 0) break;
      const double bar = data_.sigma[i] * (relative ? std::abs(fitted_[i]) : 1);
      series.lower.push_back(y[i] - bar);
      series.upper.push_back(y[i] + bar);
    }
    if (data_.sigma.size() > 0) series.label += " ± 1σ";
    return series;
  }

  /// The formula itself, if it is short.
  [[nodiscard]] std::string curve_label(const FittedFormula& fitted, std::size_t rank) const {
    std::string text = readable_text(fitted, data_);
    if (text.size() > PlotChoices::longest_label || !fitted.by_level.empty())
      text = "formula " + std::to_string(rank);
    for (auto at = text.find('*'); at != std::string::npos; at = text.find('*', at)) {
      const bool power = text[at + 1] == '*';
      text.replace(at, power ? 2 : 1, power ? "^" : "·");
    }
    return text + ", probability " + probability_text(fitted.probability);
  }

  void add_curves(Plot& plot, const std::vector<double>& x, const Eigen::MatrixXd& rows,
                  const Eigen::VectorXd& y, bool log_y) const {
    const Prediction p = posterior_->predict(rows, {.level = options_.level});
    // The axes grow to hold a band, unless it runs away at a pole.
    const double reach = (y.maxCoeff() - y.minCoeff()) / 2;
    const auto band = [&](const Eigen::VectorXd& lower, const Eigen::VectorXd& upper,
                          const char* what, double opacity) {
      plot.band({.x = x,
                 .lower = plot_values(lower),
                 .upper = plot_values(upper),
                 .label = level_text() + what,
                 .colour = plot_colours[0],
                 .opacity = opacity,
                 .sets_range = !log_y && lower.minCoeff() > y.minCoeff() - reach &&
                               upper.maxCoeff() < y.maxCoeff() + reach});
    };
    band(p.lower, p.upper, " new data", 0.14);
    band(p.curve_lower, p.curve_upper, " the curve", 0.3);

    const auto leaders = posterior_->top(std::min(options_.curves, plot_colours.size()));
    for (std::size_t k = leaders.size(); k-- > 0;) {
      if (k > 0 && leaders[k].probability < PlotChoices::least_curve_probability) continue;
      plot.line({.x = x,
                 .y = plot_values(leaders[k](rows)),
                 .label = curve_label(leaders[k], k + 1),
                 .colour = plot_colours[k],
                 .size = k == 0 ? 1.8 : 1.3,
                 .dashed = k > 0,
                 .sets_range = false});
    }
  }

  const Posterior* posterior_;
  FigureOptions options_;
  std::size_t rows_;  ///< before thinning
  Dataset data_;
  Eigen::MatrixXd inputs_;  ///< with the levels
  Eigen::VectorXd fitted_;
};

}  // namespace detail

SYMPOST_API std::string to_figure(const Posterior& posterior, const Dataset& data,
                                  const FigureOptions& options) {
  return detail::PosteriorPlots(posterior, data, options).main_plot();
}

}  // namespace sympost
