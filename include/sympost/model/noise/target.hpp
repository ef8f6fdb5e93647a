#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <optional>
#include <span>
#include <sympost/model/count_noise.hpp>
#include <sympost/model/data/rows.hpp>
#include <sympost/model/likelihood.hpp>
#include <sympost/model/noise/whitening.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The sums over the measurements that an evidence takes, under weights.
struct TargetSums {
  std::size_t rows = 0;
  double log_weights = 0;  ///< the Jacobian from y to errors of one size
  double total = 0;        ///< of squares, about zero
  double centred = 0;      ///< of squares, about the mean
  double floor = 0;        ///< the sum of squared residuals that counts as an exact fit
};

/// The measurements as one likelihood sees them: in its order, with the weights of a first fit.
class NoiseTarget {
 public:
  /// `rows` are those of `data`, in its order.
  NoiseTarget(const Dataset& data, std::shared_ptr<const Rows> rows, AnyLikelihood likelihood)
      : likelihood_(std::move(likelihood)), rows_(std::move(rows)) {
    if (likelihood_.kind == NoiseKind::relative) allow_zeros(data);
    if (likelihood_.counts) check_counts(data, *likelihood_.counts);
    require(data.trials.size() == 0 || (likelihood_.counts && likelihood_.counts->of_trials),
            "a column of trials needs binomial noise");
    if (likelihood_.process) follow_process(data, *likelihood_.process);
    set_first_weights(data);
    sums_ = sum_up(weights_);
    if (!(sums_.total > least_total && sums_.total < greatest_total)) {
      throw InputError(
          {data.source},
          "the target " + in_quotes(data.target) +
              ((data.y.array() != 0).any() ? " is too large or too small to square; change its unit"
                                           : " is zero in every row"));
    }
  }

  [[nodiscard]] const AnyLikelihood& likelihood() const { return likelihood_; }
  [[nodiscard]] const Rows& rows() const { return *rows_; }
  [[nodiscard]] bool noise_known() const {
    return likelihood_.scale_known(rows_->sigma.size() > 0);
  }
  /// Error bars are never narrowed.
  [[nodiscard]] double least_noise() const { return rows_->sigma.size() > 0 ? 1 : 0; }
  /// Null if the errors are independent.
  [[nodiscard]] const Whitening* whitening() const { return whitening_ ? &*whitening_ : nullptr; }

  /// Before there is a fit, each measurement stands in for its own mean. Stray rows have no weight,
  /// and only they make it use `scratch`.
  [[nodiscard]] std::pair<const double*, TargetSums> first_weights(
      std::span<const std::uint32_t> strays, simd::Buffer<double>& scratch) const {
    if (strays.empty()) return {weights_.data(), sums_};
    scratch = weights_;
    for (const std::uint32_t row : strays) scratch[row] = 0;
    return {scratch.data(), sum_up(scratch)};
  }

 private:
  /// An exact fit has ten digits of the target's variation, or fourteen of its size. At machine
  /// precision instead, exact spellings would be ranked by their rounding errors.
  static constexpr double exact_variation = 1e-20;
  static constexpr double exact_size = 1e-28;
  static constexpr double exact_misfit = 1e-6;  ///< and if there are error bars, a χ² below this
  static constexpr double least_total = 1e-260;
  static constexpr double greatest_total = 1e290;

  /// Relative noise that stops falling at the least value that was measured.
  struct FlooredRelativeNoise {
    double least;
    [[nodiscard]] double log_density(double y, double mean, double scale) const {
      return GaussianNoise::log_density(y, mean, scale * size(mean));
    }
    [[nodiscard]] double weight(double /*y*/, double mean, double scale) const {
      return information(mean, scale);
    }
    [[nodiscard]] double information(double mean, double scale) const {
      return RelativeNoise::information(size(mean), scale);
    }
    [[nodiscard]] double size(double mean) const { return std::max(std::abs(mean), least); }
  };

  /// At a measured zero, the density of relative noise would grow without limit as the curve neared
  /// it.
  void allow_zeros(const Dataset& data) {
    double least = infinity;
    for (const double y : data.y) least = y == 0 ? least : std::min(least, std::abs(y));
    if (least < infinity && std::ranges::count(data.y, 0.0) > 0)
      likelihood_ = FlooredRelativeNoise{least};
  }

  void follow_process(const Dataset& data, const ErrorProcess& process) {
    require(!process.along || std::cmp_less(*process.along, data.x.cols()),
            "correlated noise runs along a column that the data lacks");
    const auto place = [&](std::size_t row) {
      return process.along ? data.x(row, *process.along) : static_cast<double>(data.line(row));
    };
    require(data.categories.size() < 2, "correlated noise takes at most one group or category");
    const auto level = [&](std::size_t row) {
      return data.categories.empty() ? 0 : data.levels(row, 0);
    };
    std::vector<std::size_t> order(data.rows());
    std::iota(order.begin(), order.end(), 0);
    const auto [low, high] = std::ranges::minmax(order, {}, place);
    std::ranges::sort(order, {},
                      [&](std::size_t row) { return std::tuple(level(row), place(row), row); });
    if (!std::ranges::is_sorted(order)) {
      rows_ = std::make_shared<const Rows>(data.subset(order), rows_->matrix.size() > 0);
    }
    constexpr double apart = 1000;  // ranges, so that each level has a process of its own
    const double range = place(high) - place(low);
    std::vector<double> positions(order.size());
    for (std::size_t i = 0; i < order.size(); ++i) {
      positions[i] =
          (apart * level(order[i])) + (range > 0 ? (place(order[i]) - place(low)) / range : 0);
    }
    whitening_.emplace(positions, process.covariance);
  }

  void set_first_weights(const Dataset& data) {
    const Rows& rows = *rows_;
    const std::optional<Link>& link = likelihood_.link;
    if (link && link->knee == 0) require_one_sign(data);
    const double typical = data.y.cwiseAbs().mean();
    weights_.assign(rows.y.size(), 0);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double bar = rows.error_bar(i);
      // A count at the end of its range would claim to be exact.
      const double mean = !likelihood_.counts ? rows.y[i]
                          : likelihood_.counts->of_trials
                              ? std::lerp(rows.y[i], 0.5, bar * bar / (1 + (bar * bar)))
                              : rows.y[i] + 0.5;
      double weight =
          link ? link->slope(mean) / bar : std::sqrt(likelihood_.information(mean, bar));
      if (!std::isnormal(weight)) weight = std::sqrt(likelihood_.information(typical, bar));
      weights_[i] = weight;
      log_weights_.push_back(std::log(weight));
      if (link && !link->identity()) linked_.push_back(link->residual(rows.y[i], rows.y[0]));
    }
  }

  static void require_one_sign(const Dataset& data) {
    for (std::size_t i = 0; i < data.rows(); ++i) {
      if (data.y[i] != 0 && (data.y[i] < 0) == (data.y[0] < 0)) continue;
      throw InputError({data.source, data.lines.empty() ? 0 : data.lines[i]},
                       "lognormal noise needs a target of one sign, but row " +
                           std::to_string(i + 1) + " of " + in_quotes(data.target) +
                           (data.y[i] == 0 ? " is zero" : " differs from the first"));
    }
  }

  [[nodiscard]] TargetSums sum_up(const simd::Buffer<double>& weights) const {
    const Rows& rows = *rows_;
    // The variation is measured on the scale of the link, where only the error bars weigh.
    const double* values = linked_.empty() ? rows.y.data() : linked_.data();
    const auto unit = [&](std::size_t i) {
      return linked_.empty() || weights[i] == 0 ? weights[i] : 1 / rows.error_bar(i);
    };
    TargetSums sums;
    double mass = 0;
    double moment = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (weights[i] == 0) continue;
      ++sums.rows;
      sums.log_weights += log_weights_[i];
      sums.total += std::pow(weights[i] * rows.y[i], 2);
      mass += unit(i) * unit(i);
      moment += unit(i) * unit(i) * values[i];
    }
    const auto deviation = [&](std::size_t i) { return unit(i) * (values[i] - (moment / mass)); };
    for (std::size_t i = 0; i < rows.size(); ++i) sums.centred += deviation(i) * deviation(i);
    sums.floor = (exact_variation * sums.centred) + (exact_size * sums.total);
    if (rows.sigma.size() > 0) sums.floor = std::min(sums.floor, exact_misfit);
    if (!whitening_) return sums;

    const auto whitened = [&](const auto& value) {
      simd::Buffer<double> column(weights.size());
      for (std::size_t i = 0; i < rows.size(); ++i) column[i] = value(i);
      std::vector<double> scratch;
      whitening_->apply(column, scratch);
      return column;
    };
    const auto dot = [](const auto& a, const auto& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const auto sizes = whitened([&](std::size_t i) { return weights[i] * rows.y[i]; });
    const auto deviations = whitened(deviation);
    const auto units = whitened(unit);
    sums.log_weights += whitening_->log_determinant();
    sums.total = dot(sizes, sizes);
    sums.centred =
        dot(deviations, deviations) - (std::pow(dot(deviations, units), 2) / dot(units, units));
    return sums;
  }

  AnyLikelihood likelihood_;
  std::shared_ptr<const Rows> rows_;
  std::optional<Whitening> whitening_;
  simd::Buffer<double> weights_;
  std::vector<double> log_weights_;
  std::vector<double> linked_;  ///< the target on the scale of the link, unless that is y itself
  TargetSums sums_;
};

}  // namespace sympost::detail
