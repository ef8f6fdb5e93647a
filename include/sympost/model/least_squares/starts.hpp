#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <sympost/core/random.hpp>
#include <sympost/model/least_squares/projection.hpp>
#include <tuple>
#include <vector>

namespace sympost::detail {

/// The ranges and shares of starting values. They were set by how often one start reaches the
/// optimum of the benchmark laws.
struct StartTuning {
  /// Drawn from with a uniform logarithm.
  struct Range {
    double low;
    double high;
  };
  static constexpr std::array exponents{0.3, 0.5, 0.7, 1.5, 2.5, -0.5, -1.5};
  static constexpr double phase = 3;  ///< the largest, of either sign
  /// An angle's standard deviation: in half the starts slow, and else up to one radian for so many
  /// rows. Beyond a cycle in every few rows, a frequency only finds aliases.
  static constexpr Range slow_angle{0.25, 2};
  static constexpr double rows_per_radian = 8;
  static constexpr double fastest_angle = 25;
  static constexpr Range rate{0.3, 3};        ///< the size, or else the spread, of an exponent
  static constexpr double largest_rate = 30;  ///< of size to spread
  static constexpr Range bounded_argument{0.3, 1};
  static constexpr Range argument{0.2, 5};
  /// A term beside its sibling, with the cumulative shares of the first three kinds.
  static constexpr Range same_sign{0.1, 10};
  static constexpr Range crossing{0.5, 2};
  static constexpr Range above{1.05, 3};
  static constexpr Range below{0.3, 0.95};  ///< drawn uniformly
  static constexpr std::array kinds{0.55, 0.67, 0.79};
};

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

  /// Replaces the NaNs among `constants`, except at `linear` slots, which need no start. A
  /// `frequency` above 0 is that of the first wave that lacks one, as a share of the fastest that
  /// the rows resolve. Returns whether it was used.
  bool fill(std::vector<double>& constants, std::span<const std::size_t> linear,
            const WeightedRows& rows, BlockTape<double>& tape, Random& random, double frequency) {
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
    bool used = false;
    for (const Site& site : sites_) {
      tape.forward(code_, constants.data(), *rows.operators, *rows.x, 0);
      double factor = rescaling(site, tape, random);
      if (frequency > 0 && !used && is_angle(site)) {
        // An even grid of m rows with half a cycle between them has this standard deviation.
        const double fastest = std::numbers::pi *
                               static_cast<double>(std::min(rows.x->rows(), tape.rows())) /
                               std::sqrt(12.0);
        const double sd = spread(tape, site.product).sd;
        used = sd > 0;
        if (used) factor = frequency * fastest / sd;
      }
      if (std::isnormal(factor)) constants[site.slot] *= site.divides ? 1 / factor : factor;
    }
    return used;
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

  [[nodiscard]] bool is_angle(const Site& site) const {
    return site.context < code_.size() &&
           (code_[site.context].op == Op::sin || code_[site.context].op == Op::cos);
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

    const bool summed = site.sibling < code_.size();
    const Spread other = summed ? spread(tape, site.sibling) : Spread{};
    const double sign = random.chance(0.5) ? 1 : -1;
    using Tuning = StartTuning;
    const auto draw = [&](Tuning::Range range) {
      return range.low * std::pow(range.high / range.low, random.uniform());
    };
    if (own.sd == 0 && exponent) return random.pick(Tuning::exponents) / own.mean;
    if (is_angle(site)) {
      if (own.sd == 0) return random.uniform(-Tuning::phase, Tuning::phase) / own.mean;
      Tuning::Range range = Tuning::slow_angle;
      if (!random.chance(0.5)) {
        range.high = std::clamp(static_cast<double>(tape.rows()) / Tuning::rows_per_radian,
                                range.high, Tuning::fastest_angle);
      }
      return (summed ? sign : 1) * draw(range) / own.sd;
    }
    if (context == Op::exp || context == Op::tanh || exponent) {
      if (own.sd == 0) return (random.normal() - other.mean) / own.mean;
      const double size = sign * draw(Tuning::rate);
      return size / (random.chance(0.5) ? own.size()
                                        : std::max(own.sd, own.size() / Tuning::largest_rate));
    }
    if (!summed) {
      if (context == Op::asin || context == Op::call1)
        return draw(Tuning::bounded_argument) / own.peak;
      return context == Op::number ? 1 : draw(Tuning::argument) / own.size();
    }
    // Against its sibling's sign, a term stays below it or above it, so that roots and ratios are
    // safe, or crosses it within the data, as a shift does.
    const double along = own.mean * other.mean < 0 ? -1 : 1;
    const double kind = random.uniform();
    if (kind < Tuning::kinds[0]) return along * draw(Tuning::same_sign) * other.size() / own.size();
    if (kind < Tuning::kinds[1]) return -along * draw(Tuning::crossing) * other.size() / own.size();
    if (kind < Tuning::kinds[2]) return -along * draw(Tuning::above) * other.peak / own.least;
    return -along * random.uniform(Tuning::below.low, Tuning::below.high) * other.least / own.peak;
  }

  std::span<const Node> code_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::size_t> parents_;
  std::vector<Site> sites_;
};

}  // namespace sympost::detail
