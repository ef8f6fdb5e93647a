#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <sympost/grammar/derivation.hpp>
#include <sympost/grammar/size_table.hpp>
#include <vector>

namespace sympost {

namespace detail {

struct RoundedCounts {
  using Value = double;
  static constexpr double zero = 0;
  static constexpr double one = 1;
  static double of_rule(double /*log_probability*/) { return one; }
  static double product(double a, double b) { return a * b; }
  static double sum(std::span<const double> terms) {
    return std::accumulate(terms.begin(), terms.end(), zero);
  }
};

/// Exact below `most`, which stands for any larger count. That is all that unranking needs to know.
struct SaturatingCounts {
  using Value = std::uint64_t;
  static constexpr Value zero = 0;
  static constexpr Value one = 1;
  static constexpr Value most = std::numeric_limits<Value>::max();
  static Value of_rule(double /*log_probability*/) { return one; }
  static Value product(Value a, Value b) {
    return (a | b) >> 32U != 0 && a != 0 && b > most / a ? most : a * b;
  }
  static Value sum(std::span<const Value> terms) {
    Value total = 0;
    for (const Value term : terms) total = term > most - total ? most : total + term;
    return total;
  }
};

}  // namespace detail

/// Numbers a grammar's derivations of at most `max_rules` rules from 0, by rising size, and builds
/// any of them from its number alone. Disabled rules are left out.
class DerivationEnumerator {
 public:
  DerivationEnumerator(const RuleSet& rules, std::size_t max_rules)
      : shapes_(rules, max_rules), counts_(shapes_) {
    const detail::SizeTable<detail::RoundedCounts> rounded(shapes_);
    for (std::size_t size = 1; size <= max_rules; ++size) {
      count_ += rounded.at(RuleSet::start(), size);
    }
  }

  /// Exact up to 2⁵³, and infinite beyond the range of a double.
  [[nodiscard]] double count() const { return count_; }

  /// Throws unless the index is below `count()` and below 2⁶⁴ − 1.
  [[nodiscard]] Derivation at(std::uint64_t index) const {
    detail::require(index < detail::SaturatingCounts::most, "a derivation's index is too large");
    Part whole{RuleSet::start(), 1, index};
    while (!whole.among(counts_.at(whole.node, whole.size))) {
      detail::require(++whole.size <= shapes_.max_rules(), "there is no derivation of this index");
    }
    Derivation result;
    result.reserve(whole.size);
    std::vector<Part> open{whole};
    while (!open.empty()) {
      const Part part = open.back();
      open.pop_back();
      if (part.node < shapes_.empty()) choose(part, open, result);
      if (part.node > shapes_.empty()) split(part, open);
    }
    return result;
  }

 private:
  /// The derivation numbered `index` among those of one node and size.
  struct Part {
    std::uint32_t node;
    std::size_t size;
    std::uint64_t index;

    /// Whether it is one of the next `count`; if not, they are skipped.
    bool among(std::uint64_t count) {
      if (index < count) return true;
      index -= count;
      return false;
    }
  };

  void choose(Part part, std::vector<Part>& open, Derivation& result) const {
    for (const auto& choice : shapes_.choices(part.node)) {
      if (!part.among(counts_.at(choice.children, part.size - 1))) continue;
      result.push_back(choice.rule);
      open.push_back({choice.children, part.size - 1, part.index});
      return;
    }
  }

  void split(Part part, std::vector<Part>& open) const {
    const auto [first, rest] = shapes_.pair(part.node);
    for (std::size_t size = 1; size < part.size; ++size) {
      const std::uint64_t rests = counts_.at(rest, part.size - size);
      if (rests == 0) continue;
      if (!part.among(detail::SaturatingCounts::product(counts_.at(first, size), rests))) continue;
      open.push_back({rest, part.size - size, part.index % rests});
      open.push_back({first, size, part.index / rests});
      return;
    }
  }

  detail::TreeShapes shapes_;
  detail::SizeTable<detail::SaturatingCounts> counts_;
  double count_ = 0;
};

}  // namespace sympost
