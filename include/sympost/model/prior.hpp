#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/canonical.hpp>
#include <sympost/formula/print.hpp>
#include <sympost/grammar/sampler.hpp>
#include <sympost/model/catalogue/expert_prior.hpp>
#include <sympost/model/default_grammar.hpp>
#include <sympost/model/hole.hpp>
#include <sympost/model/prior/sum_deriver.hpp>
#include <sympost/model/prior/template_grammar.hpp>
#include <sympost/model/prior/token_grammar.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// What a catalogue adds to a grammar's prior.
struct Expertise {
  ExpertPrior experts;
  Grammar<std::string> given;  ///< before it was taught the shapes
  std::vector<Skeleton::Shape> shapes;
  std::uint64_t digest = 0;  ///< of the catalogue and the guesses
  std::uint64_t choice = 0;  ///< of the guesses, if the catalogue was left to the library
};

}  // namespace detail

/// The prior on formulas: a probabilistic grammar over the data's columns, conditioned on a cap on
/// its rules. A derivation yields text, which is read with ordinary precedence.
///
/// Its derivations are those of `rules()`, where each `var` is a non-terminal that a column's rule
/// expands. Those rules do not count towards the cap.
class Prior {
 public:
  /// `max_rules` = 0 takes the default: 80 for a grammar that holds the default one, or an edited
  /// copy of it, and else 128, or 32 if it has over 500 rules.
  SYMPOST_API explicit Prior(Vocabulary vocabulary,
                             Grammar<std::string> grammar = default_grammar(),
                             std::size_t max_rules = 0);

  /// For `with_catalogue`.
  Prior(Vocabulary vocabulary, Grammar<std::string> grammar, std::size_t max_rules,
        std::shared_ptr<const detail::Expertise> expertise)
      : Prior(std::move(vocabulary), std::move(grammar), max_rules) {
    expertise_ = std::move(expertise);
    if (has_default_skeleton()) skeletons_[0].shapes = expertise_->shapes;
  }

  /// The formulas that fill a template's holes. A hole without a grammar of its own takes
  /// `grammar`. In a hole that may use only some columns, the choice of one counts towards the cap.
  Prior(const Vocabulary& vocabulary, const FormulaTemplate& form,
        const Grammar<std::string>& grammar = default_grammar(), std::size_t max_rules = 0)
      : Prior(vocabulary, detail::TemplateReader(form, vocabulary, grammar).grammar(), max_rules) {}

  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  /// As it was written, with `var` as a terminal.
  [[nodiscard]] const Grammar<std::string>& grammar() const { return grammar_; }
  /// Draws derivations of `grammar()`.
  [[nodiscard]] const PCFGSampler& sampler() const { return sampler_; }
  [[nodiscard]] const RuleSet& rules() const { return bound_.rules(); }
  [[nodiscard]] std::size_t max_rules() const { return sampler_.max_rules(); }
  /// 0 if the cap is the default one.
  [[nodiscard]] std::size_t stated_max_rules() const { return stated_max_rules_; }
  /// Null without a catalogue.
  [[nodiscard]] const detail::Expertise* expertise() const { return expertise_.get(); }
  [[nodiscard]] const detail::ExpertPrior& experts() const {
    static const detail::ExpertPrior none;
    return expertise_ ? expertise_->experts : none;
  }
  /// Without the rules that a catalogue taught it.
  [[nodiscard]] const Grammar<std::string>& given_grammar() const {
    return expertise_ ? expertise_->given : grammar_;
  }
  [[nodiscard]] RuleId first_column_rule() const {
    return static_cast<RuleId>(grammar_.rules().size());
  }
  [[nodiscard]] std::uint32_t column_symbol() const {
    return static_cast<std::uint32_t>(grammar_.nonterminal_count());
  }
  /// Whether the whole grammar is the default one or an edited copy, under any names.
  [[nodiscard]] bool has_default_skeleton() const {
    return !skeletons_.empty() && skeletons_[0].symbol == RuleSet::start();
  }
  /// One for the whole grammar in that case, and otherwise one for each hole that is such a copy.
  [[nodiscard]] const std::vector<detail::Skeleton>& skeletons() const { return skeletons_; }
  [[nodiscard]] const detail::TokenGrammar& token_grammar() const { return bound_; }

  /// The rules of a derivation or subtree that count towards the cap.
  [[nodiscard]] std::size_t size(std::span<const RuleId> derivation) const {
    return std::ranges::count_if(derivation, [&](RuleId id) { return id < first_column_rule(); });
  }

  /// −∞ beyond the cap.
  [[nodiscard]] double log_probability(std::span<const RuleId> derivation) const {
    return size(derivation) > max_rules() ? -infinity
                                          : rules().log_probability(derivation) - log_mass_;
  }

  /// The log-probability that a non-terminal finishes within `cap` rules.
  [[nodiscard]] double log_mass(std::uint32_t nonterminal, std::size_t cap) const {
    return nonterminal == column_symbol() ? 0 : sampler_.log_mass(nonterminal, cap);
  }

  [[nodiscard]] Derivation sample(Random& random) const { return sample(0, max_rules(), random); }

  /// A subtree d, with log-probability `rules().log_probability(d) − log_mass(nonterminal, cap)`.
  [[nodiscard]] Derivation sample(std::uint32_t nonterminal, std::size_t cap,
                                  Random& random) const {
    const auto draw = [&] { return random.below(vocabulary_.columns().size()); };
    if (nonterminal == column_symbol()) return {static_cast<RuleId>(first_column_rule() + draw())};
    return with_columns(sampler_.sample(nonterminal, cap, random), draw);
  }

  /// Turns a derivation or subtree of `grammar()` into one of `rules()`. `next_column()` gives the
  /// column of each `var`, from left to right.
  template <class NextColumn>
  [[nodiscard]] Derivation with_columns(std::span<const RuleId> written,
                                        NextColumn&& next_column) const {
    Derivation result;
    result.reserve(written.size() * 3 / 2);
    std::vector<std::uint32_t> open;
    open.reserve(written.size());
    for (const RuleId id : written) {
      result.push_back(id);
      if (!open.empty()) open.pop_back();
      const auto& children = rules().rule(id).children;
      open.insert(open.end(), children.rbegin(), children.rend());
      for (; !open.empty() && open.back() == column_symbol(); open.pop_back()) {
        result.push_back(static_cast<RuleId>(first_column_rule() + next_column()));
      }
    }
    return result;
  }

  [[nodiscard]] Derivation without_columns(Derivation derivation) const {
    std::erase_if(derivation, [&](RuleId id) { return id >= first_column_rule(); });
    return derivation;
  }

  /// The formula as the derivation spells it.
  [[nodiscard]] SYMPOST_API Formula literal_formula(std::span<const RuleId> derivation) const;

  /// The formula in canonical form.
  [[nodiscard]] SYMPOST_API Formula formula(std::span<const RuleId> derivation) const;

  /// A derivation within the cap that spells the formula, as it stands or in canonical form.
  [[nodiscard]] SYMPOST_API std::optional<Derivation> derive(const Formula& formula) const;

  /// The prior of a run that leaves the grammar: each symbol is an operator, a kind of number or a
  /// column, with equal probability.
  [[nodiscard]] double log_probability_by_size(const Formula& formula) const {
    return -static_cast<double>(formula.size()) *
           std::log(symbols_beside_columns + vocabulary_.columns().size());
  }

 private:
  static constexpr std::size_t symbols_beside_columns = 16;
  /// The draws that `check_language` reads in any case, and at most while none uses a column.
  static constexpr int checked_draws = 100;
  static constexpr int max_checked_draws = 20'000;

  [[nodiscard]] std::optional<Derivation> parse(const Formula& formula) const {
    std::vector<Node> code(formula.code().begin(), formula.code().end());
    Vocabulary names = vocabulary_;
    const std::uint16_t anonymous = names.add_constant("const");  // prints as the grammar's word
    for (Node& node : code) {
      if (node.op == Op::constant && node.name == 0) node.name = anonymous;
    }
    const std::string text = to_text(Formula(std::move(code)), names, {.values = false});
    try {
      return bound_.parse(detail::FormulaLexer(text, vocabulary_, nullptr, {}).tokens());
    } catch (const InputError&) {
      return std::nullopt;  // an operator prints in a form that cannot be read back
    }
  }

  /// Finds text that is no formula before a search would, and a grammar that ignores the data.
  void check_language() const {
    Random random(0);
    bool uses_column = false;
    for (int draw = 0; draw < checked_draws || (!uses_column && draw < max_checked_draws); ++draw) {
      uses_column = literal_formula(sample(random)).uses_any_column() || uses_column;
    }
    if (uses_column) return;
    std::string columns;
    for (const std::string& name : vocabulary_.variables())
      columns += ", " + detail::in_quotes(name);
    throw InputError({grammar_.source()},
                     "its formulas use no input column; write one of 'var'" + columns);
  }

  Vocabulary vocabulary_;
  Grammar<std::string> grammar_;
  detail::TokenGrammar bound_;
  std::vector<detail::Skeleton> skeletons_;
  PCFGSampler sampler_;
  double log_mass_;
  std::size_t stated_max_rules_;
  std::shared_ptr<const detail::Expertise> expertise_;
};

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API Prior::Prior(Vocabulary vocabulary, Grammar<std::string> grammar, std::size_t max_rules)
    : vocabulary_(std::move(vocabulary)),
      grammar_(std::move(grammar)),
      bound_(grammar_, vocabulary_),
      skeletons_(detail::SkeletonFinder(bound_, vocabulary_).outermost()),
      sampler_(grammar_, max_rules != 0                                  ? max_rules
                         : !skeletons_.empty()                           ? default_grammar_max_rules
                         : grammar_.rules().size() > large_grammar_rules ? large_grammar_max_rules
                                                                         : user_grammar_max_rules),
      log_mass_(sampler_.log_mass()),
      stated_max_rules_(max_rules) {
  check_language();
}

SYMPOST_API Formula Prior::literal_formula(std::span<const RuleId> derivation) const {
  if (const auto tokens = bound_.tokens(derivation)) {
    detail::FormulaAssembler assembler(vocabulary_.operators());
    if (assembler.run(*tokens) == nullptr) return std::move(assembler).formula();
  }
  const std::string text = bound_.text(derivation);
  return read_formula(text, vocabulary_, grammar_.source() + " derives " + detail::in_quotes(text));
}

SYMPOST_API Formula Prior::formula(std::span<const RuleId> derivation) const {
  return canonical(literal_formula(derivation));
}

SYMPOST_API std::optional<Derivation> Prior::derive(const Formula& formula) const {
  const auto sum = detail::algebra::to_sum(formula);
  std::optional<Derivation> found;
  if (has_default_skeleton()) found = detail::SumDeriver(skeletons_[0]).derive(sum);
  if (!found) found = parse(formula);
  if (!found) found = parse(detail::algebra::to_formula(sum));
  return found && size(*found) <= max_rules() ? found : std::nullopt;
}

#endif

}  // namespace sympost
