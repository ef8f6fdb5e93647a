#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <sympost/core/error.hpp>
#include <sympost/core/random.hpp>
#include <utility>
#include <vector>

namespace sympost {

using Codon = std::uint32_t;

/// Says how codons choose among a non-terminal's alternatives. From their probabilities, it gives
/// each at least one slot on a wheel, and at most `codon_size` slots in all. A codon takes the slot
/// of its number, modulo their count, and trees are grown with the same odds.
template <class T>
concept Mapping =
    requires(const T& slots, std::span<const double> probabilities, Codon codon_size) {
      { slots(probabilities, codon_size) } -> std::convertible_to<std::vector<Codon>>;
    };

/// One slot for each alternative, whatever its probability (O'Neill and Ryan, 2001).
struct ModuloMapping {
  std::vector<Codon> operator()(std::span<const double> probabilities, Codon /*codon_size*/) const {
    return std::vector<Codon>(probabilities.size(), 1);
  }
};

/// One slot for each alternative, and the other codons in proportion to the probabilities. A random
/// codon then takes a rule with its probability, to within (alternatives + 1) / `codon_size`.
struct ProbabilisticMapping {
  std::vector<Codon> operator()(std::span<const double> probabilities, Codon codon_size) const {
    const auto spare = static_cast<double>(codon_size - probabilities.size());
    const double total = std::accumulate(probabilities.begin(), probabilities.end(), 0.0);
    std::vector<Codon> slots;
    double cumulative = 0;
    Codon given = 0;
    for (const double probability : probabilities) {
      cumulative += probability;
      const auto due = static_cast<Codon>(std::llround(spare * cumulative / total));
      slots.push_back(1 + due - std::exchange(given, due));
    }
    return slots;
  }
};

struct AnyMapping {
  template <Mapping T>
  AnyMapping(T mapping) : call(std::move(mapping)) {}
  std::function<std::vector<Codon>(std::span<const double>, Codon)> call;
};

namespace detail {

/// The slots of one non-terminal. Its alternatives are numbered from 0.
class CodonWheel {
 public:
  CodonWheel(const AnyMapping& mapping, std::span<const double> probabilities, Codon codon_size)
      : codon_size_(codon_size) {
    const std::vector<Codon> slots = mapping.call(probabilities, codon_size);
    require(slots.size() == probabilities.size() && std::ranges::count(slots, 0U) == 0 &&
                std::accumulate(slots.begin(), slots.end(), std::uint64_t{0}) <= codon_size,
            "a mapping must give each alternative a slot, and at most codon_size in all");
    for (const Codon count : slots) edges_.push_back(edges_.back() + count);
  }

  [[nodiscard]] Codon slots(std::size_t choice) const {
    return edges_[choice + 1] - edges_[choice];
  }

  [[nodiscard]] std::size_t choice(Codon codon) const {
    const Codon slot = codon % edges_.back();
    if (edges_.back() == edges_.size() - 1) return slot;  // one each, so no search is needed
    return static_cast<std::size_t>(std::ranges::upper_bound(edges_, slot) - edges_.begin()) - 1;
  }

  /// Uniform among the codons that make this choice.
  [[nodiscard]] Codon random_codon(std::size_t choice, Random& random) const {
    const Codon first = edges_[choice];
    const Codon width = slots(choice);
    const Codon turn = edges_.back();
    const Codon in_last_turn = std::clamp(codon_size_ % turn, first, first + width) - first;
    const auto k = static_cast<Codon>(random.below((codon_size_ / turn * width) + in_last_turn));
    return (k / width * turn) + first + (k % width);
  }

 private:
  Codon codon_size_;
  std::vector<Codon> edges_{0};  ///< each alternative's first slot, and then their count
};

}  // namespace detail
}  // namespace sympost
