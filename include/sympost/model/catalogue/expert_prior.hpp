#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <sympost/formula/canonical.hpp>
#include <sympost/model/catalogue/bound_model.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The part of the prior that lies on listed formulas: a catalogue's models on each choice of
/// columns, and the user's guesses.
class ExpertPrior {
 public:
  struct Entry {
    BoundModel model;
    double log_mass = -infinity;  ///< on one choice of columns
    /// The orders of a set of columns that give different formulas.
    std::vector<std::vector<std::size_t>> orders;
  };

  /// A model weighs this much less, as a logarithm, for each constant. It weighs more for each of
  /// its names, since a curve that several fields have each named is one that turns up often.
  static constexpr double price_per_constant = 0.5;
  static constexpr double power_of_names = 2.5;

  ExpertPrior() = default;

  /// Each number of inputs gets an equal part of `share`.
  ExpertPrior(std::vector<BoundModel> models, double share, std::size_t columns) {
    std::erase_if(models, [&](const BoundModel& model) { return model.columns.size() > columns; });
    std::map<std::size_t, double> totals;
    for (const BoundModel& model : models) totals[model.columns.size()] += weight_of(model);
    if (!models.empty()) log_grammar_share_ = std::log1p(-share);
    for (BoundModel& model : models) {
      const std::size_t inputs = model.columns.size();
      double mass = share * weight_of(model) / totals[inputs] / static_cast<double>(totals.size());
      auto orders = distinct_orders(model);
      for (std::size_t k = 0; k < inputs && !model.fixed; ++k) {
        mass *= static_cast<double>(k + 1) / static_cast<double>(columns - k);
      }
      const double log_mass = std::log(mass / static_cast<double>(orders.size()));
      add({std::move(model), log_mass, std::move(orders)});
    }
  }

  /// A guess takes nothing from the other formulas.
  void add_guess(BoundModel guess, double log_mass) {
    auto orders = distinct_orders(guess);
    add({std::move(guess), log_mass, std::move(orders)});
  }

  [[nodiscard]] const std::vector<Entry>& entries() const { return entries_; }
  [[nodiscard]] double log_grammar_share() const { return log_grammar_share_; }

  /// The entry that is written just like this formula, or null.
  [[nodiscard]] const Entry* find(const Formula& formula) const {
    if (entries_.empty()) return nullptr;
    const auto fixed = fixed_.find(formula.key());
    const auto any = any_.find(key_on_any_columns(formula));
    const Entry* one = fixed == fixed_.end() ? nullptr : &entries_[fixed->second];
    const Entry* other = any == any_.end() ? nullptr : &entries_[any->second];
    return other == nullptr || (one != nullptr && one->log_mass > other->log_mass) ? one : other;
  }

  [[nodiscard]] double log_mass(const Formula& formula) const {
    const Entry* entry = find(formula);
    return entry == nullptr ? -infinity : entry->log_mass;
  }

  static double weight_of(const BoundModel& model) {
    return std::pow(model.names.size(), power_of_names) *
           std::exp(-price_per_constant * static_cast<double>(model.form.constant_count()));
  }

 private:
  static std::vector<std::vector<std::size_t>> distinct_orders(const BoundModel& model) {
    std::vector<std::size_t> order(model.columns.size());
    std::iota(order.begin(), order.end(), 0);
    if (model.fixed || order.size() == 1) return {order};
    std::vector<std::vector<std::size_t>> orders;
    std::set<std::uint64_t> seen;
    do {
      if (seen.insert(canonical(model.on(order)).key()).second) orders.push_back(order);
    } while (std::ranges::next_permutation(order).found);
    return orders;
  }

  static std::uint64_t key_on_any_columns(const Formula& formula) {
    std::vector<Node> code(formula.code().begin(), formula.code().end());
    std::vector<std::uint16_t> columns;
    for (Node& node : code) {
      if (node.op != Op::variable) continue;
      if (std::ranges::count(columns, node.index) == 0) columns.push_back(node.index);
      node = Node::variable(std::ranges::find(columns, node.index) - columns.begin());
    }
    return Formula(std::move(code)).key();
  }

  /// Models that are written alike are one, with the mass of both.
  void add(Entry entry) {
    const BoundModel& model = entry.model;
    const auto [known, added] = model.fixed
                                    ? fixed_.emplace(model.on(model.columns).key(), entries_.size())
                                    : any_.emplace(model.form.key(), entries_.size());
    if (added) {
      entries_.push_back(std::move(entry));
    } else {
      entries_[known->second].log_mass = log_add(entries_[known->second].log_mass, entry.log_mass);
    }
  }

  std::vector<Entry> entries_;
  std::unordered_map<std::uint64_t, std::size_t> any_;
  std::unordered_map<std::uint64_t, std::size_t> fixed_;
  double log_grammar_share_ = 0;
};

}  // namespace sympost::detail
