#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <sympost/model/catalogue/expert_prior.hpp>
#include <sympost/model/prior.hpp>
#include <sympost/model/prior/conform.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Teaches a grammar the shapes that recur in a catalogue, such as a Gaussian of u or 1 − exp(k·u).
/// Each becomes a rule of its own, and so a cheap part of formulas that no list holds.
class ShapeTeacher {
 public:
  /// The prior must have the default skeleton.
  ShapeTeacher(const Prior& prior, const ExpertPrior& experts)
      : prior_(&prior), skeleton_(&prior.skeletons()[0]) {
    for (const ExpertPrior::Entry& entry : experts.entries()) {
      if (entry.model.fixed || entry.model.columns.size() > 1) continue;
      algebra::Sum sum = algebra::grammar_form(entry.model.on(skeleton_->columns), *skeleton_);
      std::map<Derivation, algebra::Factor> own;
      collect(sum, own);
      for (auto& [derivation, factor] : own) {
        Found& found = found_.try_emplace(derivation, std::move(factor)).first->second;
        found.models += 1;
      }
    }
  }

  /// The grammar with the new rules after its own, and the shapes that they derive.
  [[nodiscard]] std::pair<Grammar<std::string>, std::vector<Skeleton::Shape>> taught() const {
    const Grammar<std::string>& grammar = prior_->grammar();
    std::vector<Skeleton::Shape> shapes;
    std::vector<AddedRule> rules;
    for (const auto& [derivation, found] : found_) {
      const double usual = std::exp(log_probability(derivation));
      if (found.models < fewest_models || usual * least_gain > each || shapes.size() == most_shapes)
        continue;
      shapes.push_back({found.factor, static_cast<int>(grammar.rules().size() + rules.size())});
      std::span rest(derivation);
      expand(rest, rules.emplace_back(AddedRule{.probability = each}).right);
    }
    return {with_rules(grammar, grammar.name(base_symbol()), rules), std::move(shapes)};
  }

 private:
  static constexpr int fewest_models = 3;
  static constexpr std::size_t most_shapes = 16;
  static constexpr double each = 0.004;     ///< a shape's probability among the bases
  static constexpr double least_gain = 10;  ///< over its probability without a rule

  struct Found {
    algebra::Factor factor;
    int models = 0;
    explicit Found(algebra::Factor shape) : factor(std::move(shape)) {}
  };

  [[nodiscard]] std::uint32_t base_symbol() const {
    return prior_->rules().rule(skeleton_->base[0]).left;
  }

  void collect(const algebra::Sum& sum, std::map<Derivation, algebra::Factor>& found) const {
    for (const algebra::Term& term : sum) {
      for (algebra::Factor factor : term.factors) {
        if (factor.arguments.size() != 1) continue;
        collect(factor.arguments[0], found);
        factor.exponent = {};
        auto derivation = SumDeriver(*skeleton_).derive_base(factor);
        if (!derivation || !algebra::holds_free_constant(factor) ||
            std::ranges::count(*derivation, skeleton_->free_power[1]) > 0) {
          continue;
        }
        found.emplace(std::move(*derivation), std::move(factor));
      }
    }
  }

  /// Without the rules that choose its inputs.
  [[nodiscard]] double log_probability(std::span<const RuleId> derivation) const {
    double sum = 0;
    for (std::size_t i = 0; i < derivation.size(); ++i) {
      const bool input = std::cmp_equal(derivation[i], skeleton_->base[0]);
      sum += input ? 0 : prior_->rules().rule(derivation[i]).log_probability;
      i += input ? 1 : 0;
    }
    return sum;
  }

  /// Writes out the subtree at the front of `rest`, with any base in place of each input.
  void expand(std::span<const RuleId>& rest, std::vector<Symbol>& right) const {
    const RuleId id = rest[0];
    if (std::cmp_equal(id, skeleton_->base[0])) {
      right.push_back({false, base_symbol()});
      rest = rest.subspan(2);
      return;
    }
    rest = rest.subspan(1);
    for (const Symbol symbol : prior_->grammar().rule(id).right) {
      symbol.terminal ? right.push_back(symbol) : expand(rest, right);
    }
  }

  const Prior* prior_;
  const Skeleton* skeleton_;
  std::map<Derivation, Found> found_;
};

}  // namespace sympost::detail
