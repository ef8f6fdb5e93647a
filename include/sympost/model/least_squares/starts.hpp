#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <sympost/core/random.hpp>
#include <sympost/model/least_squares/projection.hpp>
#include <tuple>
#include <vector>

namespace sympost::detail {

/// Draws starting values that suit the data's units. A constant scales a product; the guess makes
/// that product comparable to what it is added to, or of order one inside a function.
class StartGuesser {
 public:
  void prepare(const Formula& formula) {
    code_ = formula.code();
    find_subtree_starts(code_, starts_);
    parents_.assign(code_.size(), code_.size());
    for (std::size_t i = 1; i < code_.size(); ++i) {
      if (arity(code_[i].op) > 0) parents_[i - 1] = i;
      if (arity(code_[i].op) == 2) parents_[starts_[i - 1] - 1] = i;
    }
  }

  /// Replaces the NaNs among `constants`, except at `linear` slots, which need no start.
  void fill(std::vector<double>& constants, std::span<const std::size_t> linear,
            const WeightedRows& rows, BlockTape<double>& tape, Random& random) {
    sites_.clear();
    for (std::size_t i = 0; i < code_.size(); ++i) {
      if (code_[i].op != Op::constant || std::isfinite(constants[code_[i].index])) continue;
      const bool solved = std::ranges::find(linear, code_[i].index) != linear.end();
      const Site site = locate(i);
      // A named constant is guessed where it matters: not as a factor of a whole term.
      if (!solved &&
          (site.context < code_.size() || site.sibling < code_.size() || code_[i].name == 0)) {
        sites_.push_back(site);
      }
    }
    for (double& constant : constants) constant = std::isfinite(constant) ? constant : 1;
    // Inner sums first, and in each the shift after the scales that it has to suit.
    std::ranges::sort(sites_, {}, [&](const Site& site) {
      return std::tuple(site.sum, code_[site.product].op == Op::constant, site.product);
    });
    for (const Site& site : sites_) {
      tape.forward(code_, constants.data(), *rows.operators, *rows.x, 0);
      const double factor = rescaling(site, tape, random);
      if (std::isnormal(factor)) constants[site.slot] *= site.divides ? 1 / factor : factor;
    }
  }

 private:
  /// Nodes around a constant; `code_.size()` where there is none.
  struct Site {
    std::size_t slot;
    std::size_t product;  ///< the largest product that the constant scales
    bool divides;
    std::size_t sibling;  ///< what that product is added to
    std::size_t sum;      ///< the largest sum around the product
    std::size_t context;  ///< what takes that sum
  };

  struct Spread {
    double mean = 0;
    double sd = 0;
    double least = 0;  ///< in magnitude
    double peak = 0;
    [[nodiscard]] double size() const { return std::hypot(mean, sd); }
  };

  [[nodiscard]] bool parent_is(std::size_t node, Op first, Op second) const {
    if (parents_[node] == code_.size()) return false;
    const Op op = code_[parents_[node]].op;
    return op == first || op == second || op == Op::negate;
  }

  [[nodiscard]] Site locate(std::size_t node) const {
    Site site{code_[node].index, node, false, code_.size(), 0, 0};
    for (; parent_is(site.product, Op::multiply, Op::divide);
         site.product = parents_[site.product]) {
      const std::size_t parent = parents_[site.product];
      if (code_[parent].op == Op::divide && parent == site.product + 1)
        site.divides = !site.divides;
    }
    site.sum = site.product;
    if (parent_is(site.sum, Op::add, Op::subtract)) {
      const std::size_t right = parents_[site.sum] - 1;
      site.sibling = right == site.sum ? starts_[right] - 1 : right;
    }
    while (parent_is(site.sum, Op::add, Op::subtract)) site.sum = parents_[site.sum];
    site.context = parents_[site.sum];
    return site;
  }

  static Spread spread(const BlockTape<double>& tape, std::size_t node) {
    using Pack = simd::Pack<double>;
    const Operand<double> values = tape.value(node);
    Pack sum(0.0);
    Pack squares(0.0);
    Pack least(infinity);
    Pack peak(0.0);
    for (std::size_t i = 0; i < tape.rows(); i += Pack::size) {
      const Pack value = simd::finite_or_zero(values[i]);
      sum += value;
      squares += value * value;
      least = xsimd::min(least, xsimd::abs(value));
      peak = xsimd::max(peak, xsimd::abs(value));
    }
    const auto count = static_cast<double>(tape.rows());
    const double mean = simd::sum_of_lanes(sum) / count;
    const double variance = (simd::sum_of_lanes(squares) / count) - (mean * mean);
    return {mean, variance > 1e-14 * mean * mean ? std::sqrt(variance) : 0,
            std::ranges::min(simd::lanes(least)), std::ranges::max(simd::lanes(peak))};
  }

  /// The factor by which to multiply the site's product.
  double rescaling(const Site& site, const BlockTape<double>& tape, Random& random) const {
    const Spread own = spread(tape, site.product);
    const Op context = site.context < code_.size() ? code_[site.context].op : Op::number;
    const bool exponent = context == Op::power && site.context == site.sum + 1;
    const bool angle = context == Op::sin || context == Op::cos;
    const bool summed = site.sibling < code_.size();
    const Spread other = summed ? spread(tape, site.sibling) : Spread{};
    const double sign = random.chance(0.5) ? 1 : -1;
    const auto between = [&](double low, double high) {
      return low * std::pow(high / low, random.uniform());
    };

    if (own.sd == 0 && exponent) {
      static constexpr std::array usual{0.3, 0.5, 0.7, 1.5, 2.5, -0.5, -1.5};
      return random.pick(usual) / own.mean;
    }
    if (angle) {
      if (own.sd == 0) return random.uniform(-3, 3) / own.mean;
      // Beyond a cycle in every few rows, a frequency only finds aliases.
      const double fastest = std::clamp(static_cast<double>(tape.rows()) / 8, 2.0, 25.0);
      return (summed ? sign : 1) * between(0.25, random.chance(0.5) ? 2 : fastest) / own.sd;
    }
    if (context == Op::exp || context == Op::tanh || exponent) {
      if (own.sd == 0) return (random.normal() - other.mean) / own.mean;
      return sign * between(0.3, 3) /
             (random.chance(0.5) ? own.size() : std::max(own.sd, own.size() / 30));
    }
    if (!summed) {
      if (context == Op::asin || context == Op::call1) return between(0.3, 1) / own.peak;
      return context == Op::number ? 1 : between(0.2, 5) / own.size();
    }
    // Against its sibling's sign, a term stays below it or above it, so that roots and ratios are
    // safe, or crosses it within the data, as a shift does.
    const double along = own.mean * other.mean < 0 ? -1 : 1;
    const double kind = random.uniform();
    if (kind < 0.55) return along * between(0.1, 10) * other.size() / own.size();
    if (kind < 0.67) return -along * between(0.5, 2) * other.size() / own.size();
    if (kind < 0.79) return -along * between(1.05, 3) * other.peak / own.least;
    return -along * random.uniform(0.3, 0.95) * other.least / own.peak;
  }

  std::span<const Node> code_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::size_t> parents_;
  std::vector<Site> sites_;
};

}  // namespace sympost::detail
