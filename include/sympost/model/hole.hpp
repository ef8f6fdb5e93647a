#pragma once

#include <optional>
#include <string>
#include <sympost/grammar/grammar.hpp>
#include <vector>

namespace sympost {

/// A part of a formula that is left to the search.
struct Hole {
  std::string name;
  /// The columns that it may use. If empty, those of its call in the template, or else all.
  std::vector<std::string> arguments;
  /// What may fill it, with `var` standing for its arguments; by default, the usual grammar.
  std::optional<Grammar<std::string>> grammar;
};

/// A formula with holes, such as `V*f(s)/(1 + g(i))`. A call of an unknown name is a hole over the
/// columns in the call, and any other unknown name is a constant. Each hole stands once.
struct FormulaTemplate {
  std::string text;
  /// Only holes that have a grammar of their own, or that stand without a call, need to be listed.
  std::vector<Hole> holes;
};

}  // namespace sympost
