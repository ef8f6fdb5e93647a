#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <sympost/grammar/grammar.hpp>
#include <vector>

namespace sympost::detail {

/// Looks for one grammar inside another, by backtracking: the start symbols correspond, and each
/// non-terminal and each rule of the part has its own counterpart in the whole.
class RuleMatcher {
 public:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  /// `terminals` has the number in `whole` of each terminal of `part`.
  RuleMatcher(const RuleSet& part, const RuleSet& whole, std::vector<std::uint32_t> terminals)
      : part_(&part),
        whole_(&whole),
        terminals_(std::move(terminals)),
        symbols_(part.nonterminal_count(), none),
        symbol_taken_(whole.nonterminal_count()),
        rule_taken_(whole.rules().size()) {
    bind(RuleSet::start(), RuleSet::start());
    // In this order, each rule's left side has been bound by an earlier rule.
    std::vector<std::uint32_t> reached{RuleSet::start()};
    std::vector<bool> seen(part.nonterminal_count());
    seen[RuleSet::start()] = true;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      for (std::size_t place = 0; const RuleId id : part.alternatives(reached[next])) {
        steps_.push_back({.rule = id, .place = place++});
        for (const std::uint32_t child : part.rule(id).children) {
          if (!seen[child]) reached.push_back(child);
          seen[child] = true;
        }
      }
    }
  }

  std::optional<std::vector<RuleId>> match() && {
    if (steps_.size() != part_->rules().size()) return std::nullopt;
    std::vector<RuleId> counterparts(steps_.size());
    for (std::size_t at = 0; at < steps_.size();) {
      if (advance(steps_[at], counterparts[steps_[at].rule])) {
        ++at;
        continue;
      }
      if (at == 0 || comparisons_ > max_comparisons) return std::nullopt;
      Step& previous = steps_[--at];
      // Another counterpart of a rule that bound nothing would be a mere duplicate.
      if (bound_.size() == previous.bound_before) previous.tried = GrammarLimits::rules;
      unbind(previous.bound_before);
      rule_taken_[counterparts[previous.rule]] = false;
    }
    return counterparts;
  }

 private:
  /// The problem is as hard as subgraph isomorphism, so a contrived pair counts as no match.
  static constexpr std::size_t max_comparisons = 10'000'000;

  struct Step {
    RuleId rule = 0;
    std::size_t place = 0;  ///< among its alternatives, where its counterpart is sought first
    std::size_t tried = 0;
    std::size_t bound_before = 0;
  };

  bool advance(Step& step, RuleId& counterpart) {
    const Rule& rule = part_->rule(step.rule);
    const auto candidates = whole_->alternatives(symbols_[rule.left]);
    step.bound_before = bound_.size();
    while (step.tried < candidates.size() && ++comparisons_ <= max_comparisons) {
      counterpart = candidates[(step.place + step.tried++) % candidates.size()];
      if (!rule_taken_[counterpart] && unify(rule, whole_->rule(counterpart))) {
        rule_taken_[counterpart] = true;
        return true;
      }
      unbind(step.bound_before);
    }
    step.tried = 0;
    return false;
  }

  bool unify(const Rule& own, const Rule& other) {
    if (own.right.size() != other.right.size()) return false;
    for (std::size_t i = 0; i < own.right.size(); ++i) {
      const auto [terminal, index] = own.right[i];
      const Symbol wanted = other.right[i];
      if (terminal != wanted.terminal) return false;
      if (!terminal && symbols_[index] == none && !symbol_taken_[wanted.index]) {
        bind(index, wanted.index);
      }
      if ((terminal ? terminals_ : symbols_)[index] != wanted.index) return false;
    }
    return true;
  }

  void bind(std::uint32_t own, std::uint32_t other) {
    symbols_[own] = other;
    symbol_taken_[other] = true;
    bound_.push_back(own);
  }

  void unbind(std::size_t kept) {
    for (; bound_.size() > kept; bound_.pop_back()) {
      symbol_taken_[symbols_[bound_.back()]] = false;
      symbols_[bound_.back()] = none;
    }
  }

  const RuleSet* part_;
  const RuleSet* whole_;
  std::vector<std::uint32_t> terminals_;
  std::vector<std::uint32_t> symbols_;  ///< the counterparts of the part's non-terminals
  std::vector<std::uint32_t> bound_;    ///< those that have one, in the order of binding
  std::vector<bool> symbol_taken_;
  std::vector<bool> rule_taken_;
  std::vector<Step> steps_;
  std::size_t comparisons_ = 0;
};

/// For each rule of `part`, the number of the same rule in `whole`, whatever the names, the order
/// and the probabilities. Nothing if `whole` lacks one.
template <Terminal T>
std::optional<std::vector<RuleId>> match_rules(const Grammar<T>& part, const Grammar<T>& whole) {
  if (part.rules().empty() || part.rules().size() > whole.rules().size()) return std::nullopt;
  std::vector<std::uint32_t> terminals;
  terminals.reserve(part.terminals().size());
  for (const T& terminal : part.terminals()) {
    terminals.push_back(whole.terminal_index(terminal).value_or(RuleMatcher::none));
  }
  return RuleMatcher(part, whole, std::move(terminals)).match();
}

}  // namespace sympost::detail
