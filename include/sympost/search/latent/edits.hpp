#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <sympost/search/climb/term_indexes.hpp>
#include <sympost/search/edit.hpp>
#include <sympost/search/latent/term_decoder.hpp>
#include <utility>
#include <vector>

namespace sympost {
namespace detail {

/// Picks a place in one sum of a formula, and puts a decode there. Each edit returns whether it
/// applied.
class LatentEditor {
  using Sum = algebra::Sum;
  using Term = algebra::Term;
  using Scalar = algebra::Scalar;

 public:
  LatentEditor(algebra::Sites& sites, TermDecoder& decoder, Random& random)
      : sum_(random.chance(Odds::outermost) ? *sites.sums[0] : *random.pick(sites.sums)),
        decoder_(decoder),
        random_(random) {}

  /// Some factors of a term become a decode near them.
  bool vary() { return vary(take_term(), false); }
  bool add_variant() { return vary(copy_term(), true); }

  bool vary_two_terms() {
    if (sum_.size() < 2) return false;
    Sum terms = sum_of(take_term());
    terms.push_back(take_term());
    terms = decoder_.near(std::move(terms), random_);
    sum_.insert(sum_.end(), terms.begin(), terms.end());
    return !terms.empty();
  }

  bool add_term() { return splice({}, decoder_.fresh(random_), true); }
  bool add_multiple() { return times(copy_term(), true); }
  bool times() { return times(take_term_or_sum(), false); }

  bool replace_factor() {
    Term term = take_term();
    if (term.factors.empty()) return false;
    term.factors.pop_back();
    return times(term, false);
  }

  /// Some factors, or a whole sum, stand for a `var` of a decode.
  bool wrap() {
    Term term = take_term_or_sum();
    if (term.factors.empty()) return false;
    const Term whole = term;
    Term inside = take_factors(term, term.factors.size());
    if (random_.chance(Odds::wrap_inverse)) inside = algebra::inverse(std::move(inside));
    const bool copied = random_.chance(Odds::wrap_copy);
    return splice(copied ? whole : term, decoder_.fresh(random_, sum_of(std::move(inside))), false);
  }

 private:
  /// Round numbers that were set with the benchmark laws in view.
  struct Odds {
    static constexpr double outermost = 0.4;
    static constexpr double whole_sum = 0.25;
    static constexpr double all_factors = 0.3;
    static constexpr std::size_t few_factors = 2;  ///< the most that are varied otherwise
    static constexpr double wrap_inverse = 0.2;
    static constexpr double wrap_copy = 0.15;
    /// A decode of several terms is put in parentheses, perhaps as a divisor, or multiplied out.
    static constexpr double parentheses = 0.5;
    static constexpr double divisor = 0.3;
    static constexpr double new_coefficient = 0.4;
    static constexpr double sign_only = 0.35;  ///< of new coefficients
    static constexpr double plus = 0.6;
  };

  bool vary(Term term, bool added) {
    Sum part = sum_of(take_factors(term, Odds::few_factors));
    return splice(term, decoder_.near(std::move(part), random_), added);
  }

  bool times(const Term& term, bool added) { return splice(term, decoder_.fresh(random_), added); }

  // The factors of a chosen term are in random order.
  Term shuffled(Term term) {
    random_.shuffle(term.factors);
    return term;
  }
  Term copy_term() { return shuffled(random_.pick(sum_)); }
  Term take_term() { return shuffled(algebra::take(sum_, random_.below(sum_.size()))); }
  Term take_term_or_sum() {
    if (sum_.size() == 1 || !random_.chance(Odds::whole_sum)) return take_term();
    return term_of(algebra::group(std::exchange(sum_, {})));
  }

  /// All of them, or up to `most`.
  Term take_factors(Term& term, std::size_t most) {
    std::size_t count = term.factors.size();
    if (count > 0 && !random_.chance(Odds::all_factors))
      count = 1 + random_.below(std::min(count, most));
    Term taken;
    while (count-- > 0)
      taken.factors.push_back(algebra::take(term.factors, term.factors.size() - 1));
    return taken;
  }

  /// A term of the outermost sum gets its free coefficient back when the formula is conformed.
  Scalar new_coefficient() {
    if (!random_.chance(Odds::sign_only)) return Scalar::constant();
    return {random_.chance(Odds::plus) ? 1.0 : -1.0};
  }

  /// Adds `rest` times a decode to the sum. Unless it is `added`, that takes the place of the term
  /// that `rest` came from, and may keep its coefficient.
  bool splice(const Term& rest, Sum decoded, bool added) {
    if (decoded.empty()) return false;
    if (decoded.size() > 1 && !rest.factors.empty() && random_.chance(Odds::parentheses)) {
      for (Term& term : decoded) term.coefficient = new_coefficient();
      decoded[0].coefficient = {};
      const Scalar exponent{random_.chance(Odds::divisor) ? -1.0 : 1.0};
      decoded = sum_of(term_of(algebra::group(std::move(decoded), exponent)));
    }
    for (Term& term : decoded) {
      const bool renewed = std::exchange(added, true) || random_.chance(Odds::new_coefficient);
      term.coefficient = renewed ? new_coefficient() : rest.coefficient;
      term.factors.insert(term.factors.end(), rest.factors.begin(), rest.factors.end());
      sum_.push_back(std::move(term));
    }
    return true;
  }

  Sum& sum_;
  TermDecoder& decoder_;
  Random& random_;
};

struct LatentEdit {
  TermDecoder decoder;
  bool (LatentEditor::*edit)();

  bool operator()(EditTarget& target) {
    LatentEditor editor(*target.sites_, decoder, target.random());
    const bool applied = (editor.*edit)();
    target.add_work(decoder.take_work());
    return applied;
  }
};

}  // namespace detail

/// Decodes near common factors, with random constants, for `ClimbOptions::pursued`. The space's
/// grammar must be the default one or an edited copy.
inline FormulaSource latent_source(std::shared_ptr<const LatentSpace> space) {
  space = detail::required_space(std::move(space));
  detail::require(space->prior().has_default_skeleton(),
                  "latent_source needs the default grammar or an edited copy of it");
  return
      [decoder = detail::TermDecoder(std::move(space))](Random& random) -> std::optional<Formula> {
        const detail::algebra::Sum decoded = detail::TermDecoder(decoder).fresh(random);
        if (decoded.empty()) return std::nullopt;
        Formula formula = detail::algebra::to_formula(decoded);
        std::vector<double> values(formula.constant_count());
        for (double& value : values) value = 2 * random.normal();
        formula.set_constants(values);
        return formula;
      };
}

/// Edits for `Climb` that decode a factor or a term, and leave the rest of the formula as it is.
/// There are none unless the space's grammar is the default one or an edited copy. Their weights
/// were set with the benchmark laws in view.
inline std::vector<Edit> latent_edits(std::shared_ptr<const LatentSpace> space) {
  using detail::LatentEditor;
  space = detail::required_space(std::move(space));
  if (!space->prior().has_default_skeleton()) return {};
  struct Row {
    const char* name;
    bool (LatentEditor::*edit)();
    double weight;
    EditKind kind = EditKind::change;
  };
  static constexpr Row rows[]{
      {"add decode", &LatentEditor::add_term, 2, EditKind::growth},
      {"add decoded variant", &LatentEditor::add_variant, 1, EditKind::growth},
      {"add term times decode", &LatentEditor::add_multiple, 1, EditKind::growth},
      {"wrap in decode", &LatentEditor::wrap, 2, EditKind::growth},
      {"times decode", &LatentEditor::times, 9},
      {"decode factors", &LatentEditor::vary, 9},
      {"decode two terms", &LatentEditor::vary_two_terms, 1},
      {"replace factor by decode", &LatentEditor::replace_factor, 3}};
  const detail::TermDecoder decoder(std::move(space));
  std::vector<Edit> edits;
  for (const Row& row : rows) {
    edits.push_back({row.name, detail::LatentEdit{decoder, row.edit}, row.weight, row.kind});
  }
  return edits;
}

}  // namespace sympost
