#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The highest `merit` first, and otherwise in the order that they have.
template <class Item, class Merit>
void sort_falling(std::vector<Item>& items, const Merit& merit) {
  // With libstdc++ 12, `std::stable_sort` makes clang warn in every program that includes this.
  std::multimap<double, Item> sorted;
  for (Item& item : items) {
    const double key = -merit(item);
    sorted.emplace(key, std::move(item));
  }
  std::ranges::transform(sorted, items.begin(),
                         [](auto& entry) { return std::move(entry.second); });
}

/// The places of the values, from the least on.
inline std::vector<std::size_t> order_of(std::span<const double> values) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(values[i], i); });
  return order;
}

/// Ranks, scaled to mean 0 and variance 1.
inline std::vector<double> rank_scores(std::span<const double> values) {
  const auto n = static_cast<double>(values.size());
  std::vector<double> scores(values.size());
  double rank = (1 - n) / 2;
  for (const std::size_t i : order_of(values))
    scores[i] = n > 1 ? rank++ / std::sqrt((n * n - 1) / 12) : 0;
  return scores;
}

}  // namespace sympost::detail
