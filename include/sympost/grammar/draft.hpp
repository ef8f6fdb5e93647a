#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/grammar/rule_set.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Twelve digits: enough to round-trip in practice, too few to show rounding error.
inline std::string stated_probability(double probability) {
  std::array<char, 32> text{};
  char* const first = text.data();
  return {
      first,
      std::to_chars(first, first + text.size(), probability, std::chars_format::general, 12).ptr};
}

/// Rules as they were written, and the checks that turn them into a `RuleSet`.
class RuleSetDraft {
 public:
  explicit RuleSetDraft(std::string source) : source_(std::move(source)) {}

  /// Non-terminals are numbered by first mention, so the first is the start symbol.
  std::uint32_t nonterminal(const std::string& name, std::size_t line) {
    const auto [entry, is_new] = numbers_.emplace(name, static_cast<std::uint32_t>(names_.size()));
    if (is_new) {
      names_.push_back(name);
      first_lines_.push_back(line);
    }
    return entry->second;
  }

  void add(Rule rule, std::optional<double> probability) {
    if (probability && !(*probability >= 0 && *probability <= 1)) {
      fail(rule.line, "a rule for " + quoted(rule.left) + " has the probability " +
                          stated_probability(*probability) + ", which is not between 0 and 1");
    }
    symbols_ += rule.right.size();
    const auto limit = [&](std::size_t count, std::size_t most, const char* what) {
      if (count <= most) return;
      fail(rule.line, "a rule for " + quoted(rule.left) + " passes the limit of " +
                          std::to_string(most) + what);
    };
    limit(rules_.size() + 1, GrammarLimits::rules, " rules in a grammar");
    limit(rule.right.size(), GrammarLimits::symbols_per_rule, " symbols in a rule");
    limit(symbols_, GrammarLimits::symbols, " symbols in a grammar");
    rules_.push_back(std::move(rule));
    stated_.push_back(probability);
  }

  [[nodiscard]] RuleSet finish(std::size_t terminal_count) const {
    struct Unchecked : RuleSet {
      Unchecked(const RuleSetDraft& draft, std::size_t terminals)
          : RuleSet(draft.names_, terminals, draft.weighted_rules(), draft.source_) {}
    };
    if (rules_.empty()) fail(0, "the grammar has no rules");
    RuleSet result = Unchecked(*this, terminal_count);
    check_reachable(result);
    check_finishing(result);
    return result;
  }

 private:
  /// As in NLTK, so that 0.33 may stand for a third.
  static constexpr double rounding = 0.01 + 1e-9;
  /// What printed probabilities may lack of 1, which is no share for a rule that is added to them.
  static constexpr double printing = 1e-9;

  struct Shares {
    double stated = 0;
    std::size_t unstated = 0;
    std::optional<std::size_t> line;  ///< of the first rule
  };

  [[noreturn]] void fail(std::size_t line, const std::string& cause) const {
    throw InputError({source_, line}, cause);
  }
  [[nodiscard]] std::string quoted(std::uint32_t symbol) const { return in_quotes(names_[symbol]); }

  [[nodiscard]] std::vector<Rule> weighted_rules() const {
    std::vector<Shares> shares(names_.size());
    for (std::size_t id = 0; id < rules_.size(); ++id) {
      Shares& share = shares[rules_[id].left];
      share.stated += stated_[id].value_or(0);
      share.unstated += stated_[id] ? 0 : 1;
      share.line = share.line.value_or(rules_[id].line);
    }
    for (std::uint32_t symbol = 0; symbol < names_.size(); ++symbol) check(symbol, shares[symbol]);
    std::vector<Rule> rules = rules_;
    for (std::size_t id = 0; id < rules.size(); ++id) {
      const Shares& share = shares[rules[id].left];
      if (share.unstated > 0) {
        rules[id].probability =
            stated_[id].value_or((1 - share.stated) / static_cast<double>(share.unstated));
      } else {
        const bool exact = std::abs(share.stated - 1) < 1e-14;
        rules[id].probability = stated_[id].value_or(0) / (exact ? 1 : share.stated);
      }
    }
    return rules;
  }

  void check(std::uint32_t symbol, const Shares& share) const {
    if (!share.line) {
      fail(first_lines_[symbol], quoted(symbol) +
                                     " is used but never defined; give it a rule, or put it in "
                                     "quotes if it is a terminal");
    }
    const bool open = share.unstated > 0;
    if (open ? share.stated < 1 - printing : std::abs(share.stated - 1) <= rounding) return;
    fail(*share.line,
         "the probabilities of " + quoted(symbol) + " add up to " +
             stated_probability(share.stated) +
             (open ? ", which leaves nothing for its alternatives without one" : ", not to 1"));
  }

  [[noreturn]] void fail_at(const RuleSet& rules, std::uint32_t symbol,
                            const std::string& cause) const {
    fail(rules.rule(rules.alternatives(symbol).front()).line, quoted(symbol) + cause);
  }

  void check_reachable(const RuleSet& rules) const {
    const std::vector<bool> reached = rules.reachable(/*enabled_only=*/false);
    for (std::uint32_t symbol = 0; symbol < names_.size(); ++symbol) {
      if (reached[symbol]) continue;
      fail_at(rules, symbol,
              " cannot be reached from the start symbol " + quoted(RuleSet::start()));
    }
  }

  /// Blames a symbol on an endless cycle, rather than one that merely depends on the cycle.
  void check_finishing(const RuleSet& rules) const {
    const auto endless = [&](std::uint32_t x) { return rules.min_rules(x) == RuleSet::never; };
    std::vector<std::uint32_t> needs(names_.size());
    std::optional<std::uint32_t> culprit;
    for (const Rule& rule : rules.rules()) {
      if (!rule.enabled() || !endless(rule.left)) continue;
      culprit = culprit.value_or(rule.left);
      needs[rule.left] = *std::ranges::find_if(rule.children, endless);
    }
    if (!culprit) return;
    std::uint32_t symbol = *culprit;
    for (std::vector<bool> seen(names_.size()); !seen[symbol]; symbol = needs[symbol]) {
      seen[symbol] = true;
    }
    fail_at(rules, symbol, " can never finish; give it an alternative that ends in terminals");
  }

  std::string source_;
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::vector<std::string> names_;
  std::vector<std::size_t> first_lines_;
  std::vector<Rule> rules_;
  std::vector<std::optional<double>> stated_;
  std::size_t symbols_ = 0;
};

}  // namespace sympost::detail
