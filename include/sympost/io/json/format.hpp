#pragma once

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <sympost/core/read_number.hpp>
#include <sympost/formula/print.hpp>
#include <sympost/posterior/posterior.hpp>
#include <utility>
#include <vector>

// What the writer and the reader of result files share.
namespace sympost::detail {

using Json = nlohmann::ordered_json;

/// The format that is written. The reader takes every earlier one too.
inline constexpr int result_format = 2;

inline constexpr auto postfix_symbols =
    std::to_array<std::pair<Op, std::string_view>>({{Op::add, "+"},
                                                    {Op::subtract, "-"},
                                                    {Op::multiply, "*"},
                                                    {Op::divide, "/"},
                                                    {Op::power, "**"},
                                                    {Op::negate, "~"},
                                                    {Op::pi, "pi"}});

/// A formula's code as words, because not every function's Python form can be read back. `$0` is
/// the first input, `@0` the first constant, `#2` a number and `~` a change of sign.
inline std::string to_postfix(const Formula& formula, const OperatorTable& operators) {
  std::string text;
  for (const Node& node : formula.code()) {
    if (!text.empty()) text += ' ';
    const auto* symbol =
        std::ranges::find(postfix_symbols, node.op, [](auto& s) { return s.first; });
    if (symbol != postfix_symbols.end()) {
      text += symbol->second;
    } else if (node.op == Op::number) {
      text.append("#").append(number_text(node.value));
    } else if (arity(node.op) == 0) {
      text.append(node.op == Op::variable ? "$" : "@").append(std::to_string(node.index));
    } else {
      text += operators.of(node).name;
    }
  }
  return text;
}

inline Node postfix_node(const std::string& word, std::span<const FittedConstant> constants,
                         const Vocabulary& vocabulary) {
  for (const auto& [op, symbol] : postfix_symbols) {
    if (word == symbol) return {op};
  }
  const auto read = [&](auto& number) {
    const auto [end, error] = read_number(std::string_view(word).substr(1), number);
    return error == std::errc() && end == word.data() + word.size();
  };
  double value = 0;
  std::size_t index = 0;
  if (word[0] == '#' && read(value)) return Node::number(value);
  if (word[0] == '$' && read(index) && index < vocabulary.columns().size()) {
    return Node::variable(index);
  }
  if (word[0] == '@' && read(index) && index < constants.size()) {
    return Node::constant(constants[index].value, vocabulary.find_constant(constants[index].name));
  }
  require(is_identifier(word), "a formula's code has the unknown word " + in_quotes(word));
  const Operator* function = vocabulary.operators().find(word);
  require(function != nullptr && function->code.size() == 1,
          "a formula calls " + in_quotes(word) + ", which is not in the operator table");
  return function->code[0];
}

inline Formula from_postfix(const std::string& text, std::span<const FittedConstant> constants,
                            const Vocabulary& vocabulary) {
  constexpr std::size_t longest = 4 * max_formula_size;  // a function may stand for several nodes
  std::vector<Node> code;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    require(code.size() < longest, "a formula's code is too long");
    code.push_back(postfix_node(word, constants, vocabulary));
  }
  Formula formula(std::move(code));
  require(formula.constant_count() == constants.size(),
          "a formula's code does not match its list of constants");
  return formula;
}

}  // namespace sympost::detail
