#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <sympost/core/hash.hpp>
#include <sympost/model/catalogue.hpp>
#include <sympost/model/catalogue/shapes.hpp>
#include <sympost/model/prior.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

inline bool can_write(const Skeleton& skeleton, const Node& node) {
  constexpr int missing = Skeleton::missing;
  if (node.op == Op::divide) return skeleton.plain[1] != missing;
  if (node.op == Op::power) return skeleton.free_power[0] != missing;
  if (node.op == Op::subtract || node.op == Op::negate) return skeleton.part[2] != missing;
  if (node.op == Op::sqrt) return skeleton.root[0] != missing;
  return !is_function(node.op) ||
         std::ranges::any_of(skeleton.functions, [&](const auto& function) {
           return function.node.op == node.op && function.node.index == node.index;
         });
}

/// Who leaves operators out of the grammar does not want them back through the built-in catalogue.
inline void keep_within_operators(std::vector<BoundModel>& models, const Skeleton& skeleton) {
  constexpr std::array usual{Op::divide, Op::power, Op::subtract, Op::sqrt, Op::exp, Op::log,
                             Op::sin,    Op::cos,   Op::tanh,     Op::asin, Op::abs};
  if (std::ranges::all_of(usual, [&](Op op) { return can_write(skeleton, {op}); })) return;
  std::erase_if(models, [&](const BoundModel& model) {
    return !std::ranges::all_of(model.form.code(),
                                [&](auto& node) { return can_write(skeleton, node); });
  });
}

inline std::uint64_t digest_of(const Catalogue& catalogue,
                               const std::vector<std::string>& guesses) {
  std::string text = catalogue.models.empty() ? "" : number_text(catalogue.share);
  for (const StandardModel& model : catalogue.models) {
    text += '\n' + std::to_string(model.names.size()) + ':' + model.formula + '|' + model.starts;
  }
  for (const std::string& guess : guesses) text += '\t' + guess;
  return hash_bytes(text);
}

}  // namespace detail

/// The mixture of a grammar's prior with a catalogue, whose recurring shapes also become rules of
/// the default grammar or a copy of it. Without a `catalogue`, those grammars take the built-in one
/// and others none. `guesses` are formulas in the columns' names for the search to start from.
inline Prior with_catalogue(const Prior& plain, const std::optional<Catalogue>& catalogue = {},
                            const std::vector<std::string>& guesses = {},
                            const Catalogue& built_in = default_catalogue()) {
  const Catalogue none;
  const Catalogue& used = catalogue ? *catalogue : plain.has_default_skeleton() ? built_in : none;
  detail::require(used.share > 0 && used.share < 1, "a catalogue's share must lie between 0 and 1");
  Vocabulary vocabulary = plain.vocabulary();
  std::vector<detail::BoundModel> models;
  models.reserve(used.models.size());
  for (const StandardModel& model : used.models) {
    detail::require(!model.names.empty(), "a model of a catalogue needs a name");
    models.emplace_back(model, used.source, vocabulary);
  }
  if (!catalogue && !models.empty()) detail::keep_within_operators(models, plain.skeletons()[0]);
  std::vector<detail::BoundModel> guessed;
  guessed.reserve(guesses.size());
  for (const std::string& guess : guesses) {
    guessed.emplace_back(StandardModel{.formula = guess}, "the guess " + detail::in_quotes(guess),
                         vocabulary);
  }

  // Constants that recur need names, which no formula of the user's can have.
  for (auto* list : {&models, &guessed}) {
    for (const detail::BoundModel& model : *list) {
      for (std::size_t k = 1; k <= model.recurring; ++k)
        vocabulary.add_constant(detail::BoundModel::hidden_mark + std::to_string(k));
    }
  }
  detail::Expertise expertise{
      .experts = {std::move(models), used.share, vocabulary.columns().size()},
      .given = plain.grammar(),
      .digest = detail::digest_of(used, guesses),
      .choice = catalogue ? 0 : detail::digest_of(none, guesses)};
  for (detail::BoundModel& guess : guessed) {
    const double log_mass = plain.log_probability_by_size(guess.form);
    expertise.experts.add_guess(std::move(guess), log_mass);
  }
  Grammar<std::string> grammar = plain.grammar();
  if (plain.has_default_skeleton()) {
    std::tie(grammar, expertise.shapes) = detail::ShapeTeacher(plain, expertise.experts).taught();
  }
  return {std::move(vocabulary), std::move(grammar), plain.stated_max_rules(),
          std::make_shared<const detail::Expertise>(std::move(expertise))};
}

}  // namespace sympost
