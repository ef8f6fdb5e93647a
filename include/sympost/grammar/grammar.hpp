#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <sympost/grammar/derivation.hpp>
#include <sympost/grammar/draft.hpp>
#include <sympost/grammar/rule_set.hpp>
#include <unordered_map>
#include <utility>
#include <variant>
#include <vector>

namespace sympost {

template <class T>
concept Terminal = std::equality_comparable<T> && std::copyable<T>;

template <Terminal T>
class GrammarBuilder;

/// A probabilistic context-free grammar whose terminals are values of `T`.
template <Terminal T>
class Grammar : public RuleSet {
 public:
  /// An empty grammar, to load or assign into.
  Grammar() = default;

  /// The distinct terminals, in the order of their first use.
  [[nodiscard]] const std::vector<T>& terminals() const { return terminals_; }

  [[nodiscard]] std::optional<std::uint32_t> terminal_index(const T& terminal) const {
    const auto found = std::find(terminals_.begin(), terminals_.end(), terminal);
    if (found == terminals_.end()) return std::nullopt;
    return static_cast<std::uint32_t>(found - terminals_.begin());
  }

  /// The terminals that a complete derivation, or one of its subtrees, spells.
  [[nodiscard]] std::vector<T> yield(std::span<const RuleId> derivation) const {
    std::vector<T> result;
    for_each_terminal(*this, derivation, [&](std::uint32_t i) { result.push_back(terminals_[i]); });
    return result;
  }

  /// The same rules under the same numbers, with the chosen ones disabled, and those too that
  /// cannot finish without them. The others of each non-terminal keep their proportions.
  [[nodiscard]] Grammar without(const std::function<bool(RuleId)>& chosen) const {
    Grammar result = *this;
    result.disable(chosen);
    return result;
  }

  /// The same rules under the same numbers, with probabilities in proportion to `weights`. A weight
  /// of 0 disables a rule, as `without` does.
  [[nodiscard]] Grammar reweighted(std::span<const double> weights) const {
    Grammar result = *this;
    result.reweight(weights);
    return result;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    RuleSet::serialize(archive);
    archive(terminals_);
    if constexpr (Archive::loading) {
      archive.check(terminals_.size() == terminal_count(), "a grammar lacks terminals");
    }
  }

 private:
  friend class GrammarBuilder<T>;

  Grammar(RuleSet rules, std::vector<T> terminals)
      : RuleSet(std::move(rules)), terminals_(std::move(terminals)) {}

  std::vector<T> terminals_;
};

/// Whether derivations mean the same in both grammars, whatever their probabilities and names.
template <Terminal T>
bool same_rules(const Grammar<T>& a, const Grammar<T>& b) {
  return a.terminals() == b.terminals() &&
         std::ranges::equal(a.rules(), b.rules(), [](const Rule& x, const Rule& y) {
           return x.left == y.left && x.right == y.right;
         });
}

/// A name in a rule, as opposed to a terminal.
struct NonTerminal {
  explicit NonTerminal(std::string text) : name(std::move(text)) {}
  std::string name;
};

/// Builds a grammar in code. The left side of the first rule is the start symbol.
///
///     const NonTerminal sum("Sum"), term("Term");
///     const auto grammar = GrammarBuilder<char>()
///                              .rule(sum, {sum, '+', term}, 0.4)
///                              .rule(sum, {term})
///                              .choice(term, {{'x'}, {'(', sum, ')'}})
///                              .build();
template <Terminal T>
class GrammarBuilder {
 public:
  using Item = std::variant<NonTerminal, T>;

  /// `source` names the grammar in messages.
  explicit GrammarBuilder(std::string source = "grammar") : draft_(std::move(source)) {}

  /// Rules without a probability share equally what the others of their left side leave.
  GrammarBuilder& rule(const NonTerminal& left, const std::vector<Item>& right,
                       std::optional<double> probability = std::nullopt, std::size_t line = 0) {
    Rule added;
    added.left = draft_.nonterminal(left.name, line);
    added.line = line;
    for (const Item& item : right) {
      const auto* name = std::get_if<0>(&item);
      added.right.push_back(name ? Symbol{false, draft_.nonterminal(name->name, line)}
                                 : Symbol{true, number(std::get<1>(item))});
    }
    draft_.add(std::move(added), probability);
    return *this;
  }

  /// Several rules without probabilities.
  GrammarBuilder& choice(const NonTerminal& left, const std::vector<std::vector<Item>>& rights) {
    for (const auto& right : rights) rule(left, right);
    return *this;
  }

  /// Names the start symbol, before any rule.
  GrammarBuilder& start(const NonTerminal& symbol, std::size_t line = 0) {
    detail::require(draft_.nonterminal(symbol.name, line) == RuleSet::start(),
                    "the start symbol must be named before the first rule");
    return *this;
  }

  /// Refuses symbols that are undefined, unreachable or endless, and probabilities that do not add
  /// up to 1 within 0.01. Smaller differences are normalised away.
  [[nodiscard]] Grammar<T> build() const { return {draft_.finish(terminals_.size()), terminals_}; }

 private:
  /// Terminals without a hash share one bucket.
  std::uint32_t number(const T& terminal) {
    std::size_t hash = 0;
    if constexpr (requires { std::hash<T>{}(terminal); }) hash = std::hash<T>{}(terminal);
    auto& bucket = buckets_[hash];
    for (const std::uint32_t index : bucket) {
      if (terminals_[index] == terminal) return index;
    }
    bucket.push_back(static_cast<std::uint32_t>(terminals_.size()));
    terminals_.push_back(terminal);
    return bucket.back();
  }

  detail::RuleSetDraft draft_;
  std::vector<T> terminals_;
  std::unordered_map<std::size_t, std::vector<std::uint32_t>> buckets_;
};

}  // namespace sympost
