#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/model/prior.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The derivations that differ from one another only in the order of interchangeable subtrees.
/// They use the same rules, so they are equally probable.
struct Orbit {
  std::uint64_t key = 0;  ///< the same from whichever of them it was found
  double size = 1;
  bool full = true;  ///< every list in the derivation turned out to be interchangeable
};

/// Finds a derivation's orbit without listing it: a product of seven factors has 5,040 orders.
///
/// A *spine* is a chain of rules, each the only child of its own non-terminal in the rule before.
/// Its *items* are the other subtrees that hang off it. The items of one non-terminal are
/// interchangeable if the formula stays the same in every order of them or, where those are many,
/// under every swap of two and, if some items are alike, a number of shuffles.
class OrbitFinder {
 public:
  OrbitFinder(const Prior& prior, std::span<const RuleId> derivation, std::uint64_t formula_key)
      : prior_(&prior), derivation_(derivation), formula_key_(formula_key) {}

  [[nodiscard]] Orbit find() const { return spine(0, true).orbit; }

  /// The key that the orbit has if it is `full`, which costs no test.
  [[nodiscard]] std::uint64_t full_key() const { return spine(0, false).orbit.key; }

 private:
  struct Item {
    std::uint32_t nonterminal;
    std::size_t begin;
    std::size_t end;
    Orbit orbit;
  };

  static std::uint64_t key_of(const Item& item) { return item.orbit.key; }

  /// Hashes the spine's rules from `at` on, collects its items, and returns where it ends.
  std::size_t walk(std::size_t at, bool test, std::uint64_t& hash, std::vector<Item>& items) const {
    hash = hash_combine(hash, derivation_[at]);
    const Rule& rule = prior_->rules().rule(derivation_[at++]);
    const bool chain = std::ranges::count(rule.children, rule.left) == 1;
    for (const std::uint32_t child : rule.children) {
      at = chain && child == rule.left ? walk(at, test, hash, items)
                                       : items.emplace_back(spine(at, test)).end;
    }
    return at;
  }

  [[nodiscard]] Item spine(std::size_t begin, bool test) const {
    Item whole{prior_->rules().rule(derivation_[begin]).left, begin, 0, {}};
    Orbit& orbit = whole.orbit;
    std::vector<Item> items;
    whole.end = walk(begin, test, orbit.key, items);
    std::ranges::sort(items, {}, [](const Item& i) { return std::pair(i.nonterminal, i.begin); });
    for (std::size_t first = 0, last = 0; first < items.size(); first = last) {
      while (last < items.size() && items[last].nonterminal == items[first].nonterminal) ++last;
      const auto list = std::span(items).subspan(first, last - first);
      const double orders = count_orders(list);
      if (orders == 1 || !test ||
          (!spills(list[0].nonterminal, whole.nonterminal) && interchangeable(list, orders))) {
        std::ranges::sort(list, {}, key_of);
        orbit.size *= orders;
      } else {
        orbit.full = false;
      }
    }
    for (const Item& item : items) {
      orbit.key = hash_combine(orbit.key, item.orbit.key);
      orbit.size *= item.orbit.size;
      orbit.full = orbit.full && item.orbit.full;
    }
    return whole;
  }

  /// The multinomial coefficient.
  static double count_orders(std::span<const Item> list) {
    double orders = 1;
    for (std::size_t i = 1; i < list.size(); ++i) {
      const auto alike = std::ranges::count(list.first(i + 1), key_of(list[i]), key_of);
      orders = orders * static_cast<double>(i + 1) / static_cast<double>(alike);
    }
    return orders;
  }

  /// Whether an item can begin or end with the spine's own non-terminal, as in `E -> E '*' E`. Its
  /// text is then not one operand, and whether a swap keeps the formula depends on the other swaps.
  [[nodiscard]] bool spills(std::uint32_t item, std::uint32_t spine) const {
    std::vector<std::uint32_t> reached{item};
    for (std::size_t i = 0; i < reached.size() && reached[i] != spine; ++i) {
      for (const RuleId id : prior_->rules().alternatives(reached[i])) {
        const auto& right = prior_->rules().rule(id).right;
        if (right.empty()) continue;
        for (const Symbol edge : {right.front(), right.back()}) {
          if (!edge.terminal && std::ranges::count(reached, edge.index) == 0)
            reached.push_back(edge.index);
        }
      }
    }
    return std::ranges::count(reached, spine) > 0;
  }

  [[nodiscard]] bool interchangeable(std::span<const Item> list, double orders) const {
    std::vector<Item> order(list.begin(), list.end());
    const bool repeats = orders < std::tgamma(static_cast<double>(list.size()) + 1) - 0.5;
    if (orders <= (repeats ? 60 : 12)) {
      for (int left = static_cast<int>(orders) - 1; left > 0; --left) {
        std::ranges::next_permutation(order, {}, key_of);  // wraps around
        if (!keeps_formula(list, order)) return false;
      }
      return true;
    }
    for (std::size_t j = 1; j < list.size(); ++j) {
      for (std::size_t i = 0; i < j; ++i) {
        if (key_of(list[i]) == key_of(list[j])) continue;
        std::swap(order[i], order[j]);
        if (!keeps_formula(list, order)) return false;
        std::swap(order[i], order[j]);
      }
    }
    // `x + 2 + 1*1` survives every single swap, but not two.
    Random random(0);
    for (int left = repeats ? 60 : 0; left > 0; --left) {
      random.shuffle(order);
      if (!keeps_formula(list, order)) return false;
    }
    return true;
  }

  [[nodiscard]] bool keeps_formula(std::span<const Item> places,
                                   std::span<const Item> order) const {
    Derivation moved;
    moved.reserve(derivation_.size());
    const auto copy = [&](std::size_t begin, std::size_t end) {
      moved.insert(moved.end(), derivation_.data() + begin, derivation_.data() + end);
    };
    std::size_t at = 0;
    for (std::size_t i = 0; i < places.size(); ++i) {
      copy(at, places[i].begin);
      copy(order[i].begin, order[i].end);
      at = places[i].end;
    }
    copy(at, derivation_.size());
    return prior_->formula(moved).key() == formula_key_;
  }

  const Prior* prior_;
  std::span<const RuleId> derivation_;
  std::uint64_t formula_key_;
};

}  // namespace sympost::detail
