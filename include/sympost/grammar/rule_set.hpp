#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/core/math.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// A rule's number, in the order of writing.
using RuleId = std::uint16_t;

/// The largest grammar that is accepted.
struct GrammarLimits {
  static constexpr std::size_t rules = 65'535;
  static constexpr std::size_t symbols_per_rule = 1'000;
  static constexpr std::size_t symbols = 1'000'000;  ///< on all right sides together
  static constexpr std::size_t line_bytes = 1'000'000;
  static constexpr std::size_t text_bytes = 16'000'000;
};

struct Symbol {
  bool terminal = false;
  std::uint32_t index = 0;  ///< among the terminals, or among the non-terminals

  void serialize(auto& archive) { archive(terminal, index); }
  bool operator==(const Symbol&) const = default;
};

struct Rule {
  std::uint32_t left = 0;
  std::vector<Symbol> right;
  double probability = 0;
  double log_probability = -infinity;
  std::vector<std::uint32_t> children;  ///< the non-terminals of `right`
  std::size_t line = 0;                 ///< 0 if built in code

  /// A rule of probability zero keeps its number, but nothing samples, allows or parses it.
  [[nodiscard]] bool enabled() const { return probability > 0; }

  void serialize(auto& archive) { archive(left, right, probability); }
};

namespace detail {

/// For each non-terminal, the rule that starts its cheapest complete derivation, if it has one
/// (Knuth, "A generalization of Dijkstra's algorithm", 1977). `cost(rule, costs)` prices a rule
/// from the costs of its children, and is no less than any of them; infinity excludes the rule.
struct CheapestDerivations {
  template <class Cost>
  CheapestDerivations(std::span<const Rule> rules, std::size_t nonterminals, const Cost& cost)
      : costs(nonterminals, infinity), first_rules(nonterminals) {
    using Offer = std::pair<double, RuleId>;
    std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
    std::vector<std::vector<RuleId>> users(nonterminals);
    std::vector<std::size_t> open(rules.size());
    for (std::size_t id = 0; id < rules.size(); ++id) {
      if (!rules[id].enabled()) continue;
      open[id] = rules[id].children.size();
      for (const auto child : rules[id].children) users[child].push_back(static_cast<RuleId>(id));
      if (open[id] == 0) offers.emplace(cost(rules[id], costs), static_cast<RuleId>(id));
    }
    while (!offers.empty()) {
      const auto [price, id] = offers.top();
      offers.pop();
      const std::uint32_t left = rules[id].left;
      if (price >= costs[left]) continue;
      costs[left] = price;
      first_rules[left] = id;
      for (const RuleId user : users[left]) {
        if (--open[user] == 0) offers.emplace(cost(rules[user], costs), user);
      }
    }
  }

  std::vector<double> costs;
  std::vector<RuleId> first_rules;
};

}  // namespace detail

/// The part of a probabilistic context-free grammar that does not depend on what its terminals are.
/// Every enabled rule can finish. `GrammarBuilder` and the readers make one, as a `Grammar<T>`.
class RuleSet {
 public:
  /// What `min_rules` gives for something that is disabled. Sums of it do not overflow.
  static constexpr std::size_t never = std::size_t{1} << 48U;

  /// An empty set, to load into.
  RuleSet() = default;

  [[nodiscard]] const std::vector<Rule>& rules() const { return rules_; }
  [[nodiscard]] const Rule& rule(RuleId id) const { return rules_[id]; }

  /// The rules of a non-terminal in the order of writing, disabled ones too.
  [[nodiscard]] std::span<const RuleId> alternatives(std::uint32_t nonterminal) const {
    return alternatives_[nonterminal];
  }

  [[nodiscard]] std::size_t nonterminal_count() const { return names_.size(); }
  [[nodiscard]] std::size_t terminal_count() const { return terminal_count_; }
  [[nodiscard]] const std::string& name(std::uint32_t nonterminal) const {
    return names_[nonterminal];
  }
  [[nodiscard]] static constexpr std::uint32_t start() { return 0; }

  /// The name of the grammar's file, for messages.
  [[nodiscard]] const std::string& source() const { return source_; }

  /// The fewest rules that finish a non-terminal.
  [[nodiscard]] std::size_t min_rules(std::uint32_t nonterminal) const {
    return min_rules_[nonterminal];
  }
  /// The fewest rules in a complete subtree that starts with this one.
  [[nodiscard]] std::size_t min_rules_with(RuleId id) const { return min_rules_with_[id]; }

  /// The sum over a sequence of rules, not conditioned on any cap.
  [[nodiscard]] double log_probability(std::span<const RuleId> derivation) const {
    double sum = 0;
    for (const RuleId id : derivation) sum += rules_[id].log_probability;
    return sum;
  }

  /// Which non-terminals the start symbol reaches, through enabled rules or through all.
  [[nodiscard]] std::vector<bool> reachable(bool enabled_only = true) const {
    std::vector<bool> seen(names_.size());
    std::vector<std::uint32_t> open{start()};
    while (!open.empty()) {
      const std::uint32_t symbol = open.back();
      open.pop_back();
      if (seen.at(symbol)) continue;
      seen[symbol] = true;
      for (const RuleId id : alternatives_[symbol]) {
        if (enabled_only && !rules_[id].enabled()) continue;
        open.insert(open.end(), rules_[id].children.begin(), rules_[id].children.end());
      }
    }
    return seen;
  }

  /// Rules, names and probabilities are stored; the file name and the lines are not, so that a
  /// grammar's bytes do not depend on its layout.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(names_, terminal_count_, rules_);
    if constexpr (Archive::loading) {
      archive.check(well_formed(), "a grammar's rules are malformed");
      source_.clear();
      analyse();
      archive.check(consistent(), "a grammar's probabilities are inconsistent");
    }
  }

 protected:
  RuleSet(std::vector<std::string> names, std::size_t terminal_count, std::vector<Rule> rules,
          std::string source)
      : names_(std::move(names)),
        terminal_count_(terminal_count),
        rules_(std::move(rules)),
        source_(std::move(source)) {
    analyse();
  }

  /// Disables the chosen rules and all that need them, and renormalises the rest.
  void disable(const std::function<bool(RuleId)>& chosen) {
    for (std::size_t id = 0; id < rules_.size(); ++id) {
      if (chosen(static_cast<RuleId>(id))) rules_[id].probability = 0;
    }
    analyse();
    if (min_rules_.at(start()) == never) {
      throw InputError({source_}, "without the rules that were left out, the start symbol " +
                                      detail::in_quotes(names_[start()]) + " can never finish");
    }
    for (std::size_t id = 0; id < rules_.size(); ++id) {
      if (min_rules_with_[id] == never) rules_[id].probability = 0;
    }
    const std::vector<double> sums = probability_sums();
    for (Rule& rule : rules_) {
      if (rule.enabled() && !is_one(sums[rule.left])) rule.probability /= sums[rule.left];
    }
    analyse();
  }

  /// Gives each rule a probability in proportion to its weight among its alternatives.
  void reweight(std::span<const double> weights) {
    detail::require(weights.size() == rules_.size(), "there must be a weight for each rule");
    for (std::size_t id = 0; id < rules_.size(); ++id) {
      detail::require(weights[id] >= 0 && weights[id] <= 1, "a rule's weight must be from 0 to 1");
      rules_[id].probability = weights[id];
    }
    disable([](RuleId) { return false; });
  }

 private:
  static bool is_one(double sum) { return std::abs(sum - 1) <= 1e-10; }

  [[nodiscard]] std::vector<double> probability_sums() const {
    std::vector<double> sums(names_.size());
    for (const Rule& rule : rules_) sums[rule.left] += rule.probability;
    return sums;
  }

  void analyse() {
    alternatives_.assign(names_.size(), {});
    for (std::size_t id = 0; id < rules_.size(); ++id) {
      Rule& rule = rules_[id];
      rule.log_probability = std::log(rule.probability);
      rule.children.clear();
      for (const Symbol symbol : rule.right) {
        if (!symbol.terminal) rule.children.push_back(symbol.index);
      }
      alternatives_[rule.left].push_back(static_cast<RuleId>(id));
    }
    // Sizes can double with each rule, so they saturate, far above any usable cap.
    const auto size = [](const Rule& rule, const std::vector<double>& sizes) {
      double sum = rule.enabled() ? 1 : infinity;
      for (const auto child : rule.children) sum += sizes[child];
      return std::isinf(sum) ? sum : std::min(sum, 0x1p40);
    };
    const auto whole = [](double x) { return std::isinf(x) ? never : static_cast<std::size_t>(x); };
    const std::vector<double> sizes =
        detail::CheapestDerivations(rules_, names_.size(), size).costs;
    min_rules_.clear();
    min_rules_with_.clear();
    for (const double fewest : sizes) min_rules_.push_back(whole(fewest));
    for (const Rule& rule : rules_) min_rules_with_.push_back(whole(size(rule, sizes)));
  }

  [[nodiscard]] bool well_formed() const {
    std::size_t symbols = 0;
    for (const Rule& rule : rules_) {
      symbols += rule.right.size();
      const bool probable = rule.probability >= 0 && rule.probability <= 1;
      if (!probable || rule.left >= names_.size()) return false;
      if (rule.right.size() > GrammarLimits::symbols_per_rule) return false;
      for (const Symbol symbol : rule.right) {
        if (symbol.index >= (symbol.terminal ? terminal_count_ : names_.size())) return false;
      }
    }
    return !names_.empty() && names_.size() <= rules_.size() && terminal_count_ <= symbols &&
           rules_.size() <= GrammarLimits::rules && symbols <= GrammarLimits::symbols;
  }

  [[nodiscard]] bool consistent() const {
    const std::vector<double> sums = probability_sums();
    for (std::size_t id = 0; id < rules_.size(); ++id) {
      if (!rules_[id].enabled()) continue;
      if (min_rules_with_[id] == never || !is_one(sums[rules_[id].left])) return false;
    }
    return min_rules_[start()] != never;
  }

  std::vector<std::string> names_;
  std::uint64_t terminal_count_ = 0;
  std::vector<Rule> rules_;
  std::string source_;
  std::vector<std::vector<RuleId>> alternatives_;
  std::vector<std::size_t> min_rules_;
  std::vector<std::size_t> min_rules_with_;
};

namespace detail {

inline void require_rules(const RuleSet& rules) {
  require(rules.nonterminal_count() > 0, "the grammar has no rules");
}

/// Refuses a cap on rules under which nothing can be derived.
inline void require_room_to_finish(const RuleSet& rules, std::size_t max_rules) {
  require_rules(rules);
  const std::size_t fewest = rules.min_rules(RuleSet::start());
  if (fewest <= max_rules) return;
  throw InputError({rules.source()}, "the shortest derivation takes " + std::to_string(fewest) +
                                         " rules, but max_rules is " + std::to_string(max_rules));
}

}  // namespace detail
}  // namespace sympost
