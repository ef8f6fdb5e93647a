#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <span>
#include <sympost/core/eigen.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/least_squares/sites.hpp>
#include <unsupported/Eigen/FFT>
#include <utility>
#include <vector>

// A wave has an optimum at every cycle that the rows span, so its frequency is not left to chance.
namespace sympost::detail {

/// A constant that an angle, or a varying term of one, is in proportion to a power of.
struct Frequency {
  std::size_t slot;
  Formula term;
  std::vector<std::size_t> shifts;  ///< the angle's other constants
  double degree = 1;

  /// The formula with the term multiplied by `factor`.
  [[nodiscard]] Formula scaled(Formula formula, double factor) const {
    std::vector<double> values = formula.constants();
    values[slot] *= std::pow(factor, 1 / degree);
    formula.set_constants(values);
    return formula;
  }
};

/// Of a formula that has its values.
inline std::vector<Frequency> frequencies_of(const Formula& formula) {
  ConstantSites tree;
  tree.prepare(formula);
  std::vector<Frequency> found;
  for (std::size_t i = 0; i < formula.size(); ++i) {
    const Node& node = formula.code()[i];
    if (node.op != Op::constant || std::ranges::count(found, node.index, &Frequency::slot) > 0)
      continue;
    const ConstantSite site = tree.locate(i);
    if (!tree.in_angle(site) || !tree.varies(site.product)) continue;
    const auto term = tree.subtree(site.product);
    Frequency frequency{node.index, Formula({term.begin(), term.end()})};
    frequency.degree = tree.degree(site, [&](std::size_t n) { return formula.code()[n].value; });
    for (const Node& other : tree.subtree(site.sum)) {
      if (other.op == Op::constant && other.index != node.index)
        frequency.shifts.push_back(other.index);
    }
    if (std::isnormal(frequency.degree)) found.push_back(std::move(frequency));
  }
  return found;
}

/// The angular frequencies along `places` at which a periodogram of the values has its highest
/// peaks. It reaches as far as the closer of the places resolve.
inline std::vector<double> strongest_frequencies(const Eigen::VectorXd& places,
                                                 const Eigen::VectorXd& values, std::size_t count) {
  constexpr double cycles_per_row = 50;  // at most
  constexpr double most_cycles = 1U << 17U;
  constexpr std::size_t close_share = 100;  // one gap in so many counts as close
  constexpr std::size_t bins_per_cycle = 4;
  constexpr std::size_t padding = 4;
  if (!places.allFinite() || !values.allFinite()) return {};
  std::vector<double> gaps(places.begin(), places.end());
  std::ranges::sort(gaps);
  const double low = gaps[0];
  const double range = gaps.back() - low;
  if (!std::isnormal(range)) return {};
  for (std::size_t i = 0; i + 1 < gaps.size(); ++i) gaps[i] = gaps[i + 1] - gaps[i];
  gaps.pop_back();
  std::erase(gaps, 0.0);
  std::ranges::sort(gaps);
  const double cycles = std::min({range / (2 * gaps[gaps.size() / close_share]),
                                  cycles_per_row * static_cast<double>(gaps.size()), most_cycles});
  const std::size_t bins = std::bit_ceil(bins_per_cycle * static_cast<std::size_t>(cycles + 1));
  std::vector<double> grid(padding * bins);
  const double mean = values.mean();
  for (Eigen::Index i = 0; i < places.size(); ++i)
    grid[std::lround((places[i] - low) / range * static_cast<double>(bins))] += values[i] - mean;
  std::vector<std::complex<double>> spectrum;
  Eigen::FFT<double>({}, Eigen::FFT<double>::HalfSpectrum).fwd(spectrum, grid);

  std::vector<std::pair<double, std::size_t>> peaks;
  for (std::size_t k = 1; static_cast<double>(k) <= padding * cycles; ++k) {
    const double power = std::norm(spectrum[k]);
    if (power > std::norm(spectrum[k - 1]) && power >= std::norm(spectrum[k + 1]))
      peaks.emplace_back(-power, k);
  }
  std::ranges::sort(peaks);
  std::vector<double> frequencies;
  for (const auto& [power, k] : std::span(peaks).first(std::min(count, peaks.size())))
    frequencies.push_back(2 * std::numbers::pi * static_cast<double>(k) / padding / range);
  return frequencies;
}

/// Starts at the frequencies that a fit's residuals hold, and at half of each, for a squared wave.
/// They lack the angle's other constants.
inline std::vector<Formula> wave_starts(const Formula& fitted, const Frequency& frequency,
                                        const Eigen::VectorXd& angles,
                                        const Eigen::VectorXd& residuals) {
  constexpr std::size_t peaks = 6;
  Formula unshifted = fitted;
  std::vector<double> values = fitted.constants();
  for (const std::size_t slot : frequency.shifts) values[slot] = not_a_number;
  unshifted.set_constants(values);
  std::vector<Formula> starts;
  for (const double factor : strongest_frequencies(angles, residuals, peaks)) {
    starts.push_back(frequency.scaled(unshifted, factor));
    starts.push_back(frequency.scaled(unshifted, factor / 2));
  }
  return starts;
}

/// Far from zero, a wave without a free phase has a comb of optima within each peak, half a turn of
/// the mean angle apart. These are starts at 1, 2, 4 and so on teeth from the fit.
inline std::vector<Formula> comb_starts(const Formula& fitted, const Frequency& frequency,
                                        const Eigen::VectorXd& angles) {
  const double mean = std::abs(angles.mean());
  const double teeth = 2 * mean / (angles.maxCoeff() - angles.minCoeff());
  std::vector<Formula> starts;
  for (int power = 0; std::isfinite(teeth) && std::ldexp(1, power) < teeth; ++power) {
    const double step = std::ldexp(std::numbers::pi, power) / mean;
    starts.push_back(frequency.scaled(fitted, 1 + step));
    if (step < 1) starts.push_back(frequency.scaled(fitted, 1 - step));
  }
  return starts;
}

}  // namespace sympost::detail
