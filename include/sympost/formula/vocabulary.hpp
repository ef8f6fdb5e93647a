#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/formula/alias.hpp>
#include <sympost/formula/operators.hpp>
#include <utility>
#include <vector>

namespace sympost {
namespace detail {

inline bool is_python_keyword(std::string_view name) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"False", "None",     "True",  "and",    "as",   "assert", "async",  "await",    "break",
       "class", "continue", "def",   "del",    "elif", "else",   "except", "finally",  "for",
       "from",  "global",   "if",    "import", "in",   "is",     "lambda", "nonlocal", "not",
       "or",    "pass",     "raise", "return", "try",  "while",  "with",   "yield"});
  return std::ranges::find(words, name) != words.end();
}

}  // namespace detail

/// The names behind a formula's code: its functions, its variables and its named constants.
class Vocabulary {
 public:
  /// A column whose name cannot stand in a Python formula gets an alias: `T (K)` becomes `T_K`.
  explicit Vocabulary(std::vector<std::string> columns = {}, OperatorTable operators = {})
      : operators_(std::move(operators)) {
    detail::require(columns.size() <= max_columns, "there are more than 10000 input columns");
    const auto inputs = std::make_shared<Inputs>(Inputs{columns, std::move(columns)});
    inputs_ = inputs;
    for (std::size_t i = 0; i < inputs->columns.size(); ++i) {
      const std::string& column = inputs->columns[i];
      if (detail::is_identifier(column) && !reserved(column)) continue;
      inputs->variables[i].clear();
      inputs->variables[i] = unused(detail::alias_stem(column, i));
    }
  }

  static constexpr std::size_t max_columns = 10000;

  [[nodiscard]] const OperatorTable& operators() const { return operators_; }
  /// The inputs, as the data names them.
  [[nodiscard]] const std::vector<std::string>& columns() const { return inputs_->columns; }
  /// The inputs, as formulas name them.
  [[nodiscard]] const std::vector<std::string>& variables() const { return inputs_->variables; }
  /// `Node::name` counts into this list from 1.
  [[nodiscard]] const std::vector<std::string>& constants() const { return constants_; }

  [[nodiscard]] Vocabulary without_constants() const {
    Vocabulary bare = *this;
    bare.constants_.clear();
    return bare;
  }

  [[nodiscard]] std::optional<std::size_t> find_variable(std::string_view name) const {
    const auto found = std::ranges::find(variables(), name);
    if (found == variables().end()) return std::nullopt;
    return found - variables().begin();
  }

  /// The number of a named constant, or 0 if there is none of that name.
  [[nodiscard]] std::uint16_t find_constant(std::string_view name) const {
    const auto found = std::ranges::find(constants_, name);
    return found == constants_.end() ? 0
                                     : static_cast<std::uint16_t>(found - constants_.begin() + 1);
  }

  std::uint16_t add_constant(const std::string& name) {
    if (const auto known = find_constant(name)) return known;
    detail::require(constants_.size() < max_columns, "there are more than 10000 named constants");
    constants_.push_back(name);
    return static_cast<std::uint16_t>(constants_.size());
  }

  /// A name for each constant of a formula, by slot: its own, or the next free one of k1, k2, …
  [[nodiscard]] std::vector<std::string> constant_names(const Formula& formula) const {
    std::vector<std::string> names;
    int next = 0;
    for (const Node& node : formula.constant_nodes()) {
      std::string name = node.name == 0 ? "" : constants_[node.name - 1];
      while (node.name == 0 && (name.empty() || taken(name))) {
        name = std::string("k").append(std::to_string(++next));
      }
      names.push_back(std::move(name));
    }
    return names;
  }

  /// Whether every column, name and function that a formula refers to exists here.
  [[nodiscard]] bool covers(const Formula& formula) const {
    return std::ranges::all_of(formula.code(), [&](const Node& node) {
      if (node.op == Op::variable) return node.index < variables().size();
      if (node.op != Op::call1 && node.op != Op::call2) return node.name <= constants_.size();
      return node.index < operators_.all().size() && operators_.of(node).code[0].op == node.op;
    });
  }

  /// `stem`, lengthened until it names nothing else.
  [[nodiscard]] std::string unused(std::string stem) const {
    while (taken(stem)) stem += '_';
    return stem;
  }

 private:
  struct Inputs {
    std::vector<std::string> columns;
    std::vector<std::string> variables;
  };

  [[nodiscard]] bool reserved(std::string_view name) const {
    return name == "pi" || name == "var" || name == "const" || detail::is_python_keyword(name) ||
           operators_.reserves(name);
  }

  [[nodiscard]] bool taken(std::string_view name) const {
    return reserved(name) || find_variable(name) || find_constant(name) != 0;
  }

  OperatorTable operators_;
  std::shared_ptr<const Inputs> inputs_;  ///< thousands of copies may share thousands of names
  std::vector<std::string> constants_;
};

}  // namespace sympost
