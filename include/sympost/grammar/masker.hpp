#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sympost/grammar/derivation.hpp>
#include <sympost/grammar/rule_set.hpp>
#include <vector>

namespace sympost {

/// Follows a leftmost derivation rule by rule and says which rules may come next: the stack of
/// Kusner, Paige and Hernández-Lobato ("Grammar Variational Autoencoder", 2017), plus a budget.
/// Until it is done some rule is always allowed, so any allowed choices finish within the cap.
class GrammarMasker {
 public:
  /// `rules` must outlive the masker.
  GrammarMasker(const RuleSet& rules, std::size_t max_rules)
      : rules_(&rules), max_rules_(std::min(max_rules, RuleSet::never - 1)) {
    detail::require_room_to_finish(rules, max_rules_);
    reset();
  }
  GrammarMasker(const RuleSet&&, std::size_t) = delete;

  [[nodiscard]] bool done() const { return open_.empty(); }

  /// The non-terminal that the next rule expands. Not to be called when done.
  [[nodiscard]] std::uint32_t pending() const { return open_.back(); }

  [[nodiscard]] bool allows(RuleId id) const {
    return !done() && id < rules_->rules().size() && rules_->rule(id).left == pending() &&
           rules_->min_rules_with(id) <= rules_->min_rules(pending()) + spare_;
  }

  /// Throws if the rule is not allowed.
  void apply(RuleId id) {
    detail::require(allows(id), "the grammar does not allow this rule here, within max_rules");
    spare_ -= rules_->min_rules_with(id) - rules_->min_rules(pending());
    open_.pop_back();
    const auto& children = rules_->rule(id).children;
    open_.insert(open_.end(), children.rbegin(), children.rend());
  }

  void reset() {
    open_.assign(1, RuleSet::start());
    spare_ = max_rules_ - rules_->min_rules(RuleSet::start());
  }

 private:
  const RuleSet* rules_;
  std::size_t max_rules_;
  std::size_t spare_ = 0;  ///< the cap, less the rules applied and the fewest that finish the rest
  std::vector<std::uint32_t> open_;
};

}  // namespace sympost
