#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>
#include <sympost/grammar/derivation.hpp>
#include <sympost/grammar/size_table.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

struct LogProbabilityWeights {
  using Value = double;
  static constexpr double zero = -infinity;
  static constexpr double one = 0;
  static double of_rule(double log_probability) { return log_probability; }
  static double product(double a, double b) { return a + b; }
  static double sum(std::span<const double> terms) { return log_sum_exp(terms); }
};

}  // namespace detail

/// Draws derivations exactly from a grammar's distribution, conditioned on having at most a given
/// number of rules: a draw d has the log-probability `rules.log_probability(d) − log_mass(…)`.
///
/// It draws the size first and then shares it out among the children, from a table of probability
/// by size (the recursive method of Flajolet, Zimmermann and Van Cutsem, 1994). Nothing is
/// rejected, so it does not matter how rarely the grammar finishes unaided.
class PCFGSampler {
 public:
  PCFGSampler(const RuleSet& rules, std::size_t max_rules)
      : shapes_(rules, max_rules), mass_(shapes_) {
    for (std::uint32_t symbol = 0; symbol < shapes_.empty(); ++symbol) {
      double within = -infinity;
      for (std::size_t size = 0; size <= max_rules; ++size) {
        within = log_add(within, mass_.at(symbol, size));
        mass_within_.push_back(within);
        if (size > 0) tabulate_choices(symbol, size);
      }
    }
  }

  [[nodiscard]] std::size_t max_rules() const { return shapes_.max_rules(); }

  /// The log-probability that a non-terminal finishes within `cap` rules; −∞ if it cannot.
  [[nodiscard]] double log_mass(std::uint32_t nonterminal, std::size_t cap) const {
    return masses_within(nonterminal, cap).back();
  }
  [[nodiscard]] double log_mass() const { return log_mass(RuleSet::start(), max_rules()); }

  [[nodiscard]] Derivation sample(Random& random) const {
    return sample(RuleSet::start(), max_rules(), random);
  }

  /// A subtree of at most `cap` rules. Throws if there is none.
  [[nodiscard]] Derivation sample(std::uint32_t nonterminal, std::size_t cap,
                                  Random& random) const {
    std::size_t size = draw_size(nonterminal, cap, random);
    Derivation result;
    result.reserve(size);
    std::vector<std::pair<std::uint32_t, std::size_t>> waiting;
    for (std::uint32_t node = nonterminal;;) {
      if (node < shapes_.empty()) {
        const auto& choice = draw_choice(node, size--, random);
        result.push_back(choice.rule);
        node = choice.children;
      } else if (node > shapes_.empty()) {
        const std::size_t first_size = draw_split(node, size, random);
        waiting.reserve(result.capacity());
        waiting.emplace_back(shapes_.pair(node).rest, size - first_size);
        node = shapes_.pair(node).first;
        size = first_size;
      } else if (waiting.empty()) {
        return result;
      } else {
        node = waiting.back().first;
        size = waiting.back().second;
        waiting.pop_back();
      }
    }
  }

 private:
  /// Appends the cumulative distribution of a non-terminal's rules, given the size.
  void tabulate_choices(std::uint32_t symbol, std::size_t size) {
    const double total = mass_.at(symbol, size);
    double sum = 0;
    for (const auto& choice : shapes_.choices(symbol)) {
      const double mass = choice.log_probability + mass_.at(choice.children, size - 1);
      if (mass > -infinity) sum += std::exp(mass - total);
      cumulative_.push_back(sum);
    }
  }

  [[nodiscard]] std::span<const double> masses_within(std::uint32_t symbol, std::size_t cap) const {
    detail::require(symbol < shapes_.empty(), "the grammar has no such non-terminal");
    detail::require(cap <= max_rules(), "the cap is above the sampler's max_rules");
    return std::span(mass_within_).subspan(symbol * (max_rules() + 1), cap + 1);
  }

  std::size_t draw_size(std::uint32_t symbol, std::size_t cap, Random& random) const {
    const auto within = masses_within(symbol, cap);
    detail::require(within.back() > -infinity, "the non-terminal cannot finish within the cap");
    const double target = within.back() + std::log(random.uniform());
    return static_cast<std::size_t>(std::ranges::lower_bound(within, target) - within.begin());
  }

  const detail::TreeShapes::Choice& draw_choice(std::uint32_t symbol, std::size_t size,
                                                Random& random) const {
    const auto choices = shapes_.choices(symbol);
    const auto sums =
        std::span(cumulative_)
            .subspan((shapes_.choice_offset(symbol) * max_rules()) + ((size - 1) * choices.size()),
                     choices.size());
    const auto chosen = std::ranges::lower_bound(sums, sums.back() * random.uniform());
    return choices[static_cast<std::size_t>(chosen - sums.begin())];
  }

  /// The size of a list's first child. Lopsided splits hold most of the mass, so they are tried
  /// first, from both ends in turn.
  std::size_t draw_split(std::uint32_t node, std::size_t size, Random& random) const {
    const auto [first, rest] = shapes_.pair(node);
    const double total = mass_.at(node, size);
    double left = random.uniform();
    std::size_t chosen = 0;
    for (std::size_t turn = 0; turn + 1 < size && left > 0; ++turn) {
      const std::size_t split = turn % 2 == 0 ? 1 + (turn / 2) : size - 1 - (turn / 2);
      const double mass = mass_.at(first, split) + mass_.at(rest, size - split);
      if (mass == -infinity) continue;
      chosen = split;
      left -= std::exp(mass - total);
    }
    return chosen;
  }

  detail::TreeShapes shapes_;
  detail::SizeTable<detail::LogProbabilityWeights> mass_;
  std::vector<double> mass_within_;  ///< by non-terminal and cap
  std::vector<double> cumulative_;   ///< by non-terminal, size and rule
};

}  // namespace sympost
