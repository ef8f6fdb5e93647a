#pragma once

#include <algorithm>
#include <string>
#include <sympost/io/export/code.hpp>
#include <sympost/posterior/fitted_formula.hpp>
#include <vector>

// The parts of exported code that look up a level's constants.
namespace sympost::detail {

/// A string literal of Python and of C++.
inline std::string code_string(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') literal += '\\';
    literal += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
  }
  return literal + '"';
}

/// An argument's name for each category, unlike the formula's other names.
inline std::vector<std::string> category_arguments(const FittedFormula& fitted,
                                                   const CodeNames& names,
                                                   bool (*risky)(std::string_view)) {
  std::vector<std::string> arguments;
  for (const Category& category : *fitted.categories) {
    std::string name = Vocabulary({category.name}, fitted.vocabulary->operators()).variables()[0];
    if (name.starts_with('_') || name.find("__") != std::string::npos || risky(name))
      name = "level";
    const auto taken = [&](const std::vector<std::string>& list) {
      return std::ranges::count(list, name) > 0;
    };
    while (taken(names.inputs) || taken(names.constants) || taken(arguments)) name += '2';
    arguments.push_back(std::move(name));
  }
  return arguments;
}

inline constexpr std::string_view python_level_lookup = R"(

def _by_level(levels, offsets):
    def loosely(level):
        try:
            return float(str(level))
        except ValueError:
            return str(level).lower()

    loose = {loosely(level): offset for level, offset in offsets.items()}
    look_up = lambda level: offsets.get(str(level), loose.get(loosely(level), 0.0))
    return np.vectorize(look_up, otypes=[float])(levels)
)";

/// The statements that move each constant from its typical value to that of the levels.
inline std::string level_statements(const FittedFormula& fitted, const CodeNames& names,
                                    const std::vector<std::string>& arguments, bool cpp) {
  std::string text;
  for (const LevelConstants& part : fitted.by_level.categories) {
    const std::string& argument = arguments[part.category];
    for (Eigen::Index k = 0; k < part.spread.size(); ++k) {
      if (!part.differs(k)) continue;
      const std::string& name = names.constants[k];
      if (!cpp) text += fill_form("    {0} = {0} + _by_level({1}, {\n", name, argument);
      for (Eigen::Index g = 0; g < part.offsets.cols(); ++g) {
        const std::string level = code_string((*fitted.categories)[part.category].levels[g]);
        text += cpp ? "  if (" + argument + " == " + level + ") " + name + " += "
                    : "        " + level + ": ";
        text += decimal_text(part.offsets(k, g)) + (cpp ? ";\n" : ",\n");
      }
      if (!cpp) text += "    })\n";
    }
  }
  return text;
}

}  // namespace sympost::detail
