#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <sympost/io/export/typeset.hpp>
#include <sympost/posterior/fitted_system.hpp>
#include <utility>
#include <vector>

// A system's equations number their constants each for itself. These translate.
namespace sympost::detail {

/// Of a list with an item for each of the system's constants, those of one equation, by slot.
template <class Item>
std::vector<Item> in_equation(const Formula& equation, const std::vector<Item>& items) {
  std::vector<Item> own;
  for (const Node& node : equation.constant_nodes()) own.push_back(items[node.name - 1]);
  return own;
}

inline std::vector<std::string> constant_names(const FittedSystem& system) {
  std::vector<std::string> names(system.constants.size());
  std::ranges::transform(system.constants, names.begin(), &FittedConstant::name);
  return names;
}

/// The two sides of a state's equation. `letter_d` is the notation's upright d.
inline std::pair<std::string, std::string> typeset_equation(
    const MathNotation& notation, const std::string& letter_d, const FittedSystem& system,
    std::size_t state, const std::vector<std::string>& constants) {
  const Vocabulary& vocabulary = *system.vocabulary;
  const MathNames names(vocabulary, constant_names(system));
  const Typesetter typesetter(notation, names);
  const auto differential = [&](const std::string& name) {
    const std::string atom = typesetter.atom(name);
    const bool word = names[name].stem.size() > 1 && names[name].greek.empty();
    return word ? fill_form(notation.product, letter_d, atom) : letter_d + atom;
  };
  const Formula& equation = system.equations[state];
  return {fill_form(notation.fraction, differential(vocabulary.variables()[state]),
                    differential(vocabulary.variables().back())),
          typesetter.formula(equation, vocabulary, in_equation(equation, constants))};
}

}  // namespace sympost::detail
