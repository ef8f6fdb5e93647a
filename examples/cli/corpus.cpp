#include "corpus.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>
#include <sstream>
#include <sympost/model/prior.hpp>
#include <utility>

#include "console.hpp"
#include "inputs.hpp"

namespace cli {
namespace {

using sympost::Formula;
using sympost::Node;
using sympost::Op;

/// The formulas' texts by line number, without comments.
std::map<std::size_t, std::string> formula_lines(const std::string& path) {
  std::istringstream text(read_text(path));
  std::map<std::size_t, std::string> lines;
  std::string line;
  for (std::size_t number = 1; std::getline(text, line); ++number) {
    if (number == 1 && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    line = line.substr(0, line.find('#'));
    if (line.find_first_not_of(" \t\r") != std::string::npos) lines[number] = line;
  }
  if (lines.empty()) throw sympost::InputError({source_name(path)}, "holds no formula");
  return lines;
}

/// The formula as the default grammar would write it: with a coefficient on each term, and with
/// free constants in place of named ones and of numbers other than 1 and small exponents.
Formula with_free_constants(const Formula& formula) {
  constexpr double largest_exponent = 6;
  struct Part {
    std::vector<Node> freed;
    std::vector<Node> scaled;  ///< the same with a coefficient on each term
    Node root;
  };
  const auto join = [](std::vector<Node> a, const std::vector<Node>& b, Node node) {
    a.insert(a.end(), b.begin(), b.end());
    a.push_back(node);
    return a;
  };
  std::vector<Part> stack;
  for (const Node& node : formula.code()) {
    stack.resize(stack.size() + 2 - sympost::arity(node.op));  // absent operands are empty
    const Part& left = stack[stack.size() - 2];
    Part& right = stack.back();
    const double exponent = right.root.op == Op::number ? right.root.value : 0;
    if (node.op == Op::power && exponent >= 1 && exponent <= largest_exponent &&
        std::fmod(exponent, 1) == 0) {
      right.freed = {right.root};
    }
    const bool free =
        node.op == Op::constant || node.op == Op::pi || (node.op == Op::number && node.value != 1);
    Part part{.freed = join(left.freed, right.freed, free ? Node::constant() : node), .root = node};
    part.scaled = node.op == Op::add || node.op == Op::subtract
                      ? join(left.scaled, right.scaled, node)
                      : join({Node::constant()}, part.freed, {Op::multiply});
    stack.pop_back();
    stack.back() = std::move(part);
  }
  return Formula(stack.back().scaled);
}

}  // namespace

std::vector<sympost::Derivation> read_corpus(const Options& options,
                                             const sympost::Grammar<std::string>& grammar) {
  const std::string source = source_name(options.corpus);
  const auto lines = formula_lines(options.corpus);
  const auto read_all = [&](sympost::Vocabulary& vocabulary) {
    std::vector<std::pair<std::size_t, Formula>> formulas;
    formulas.reserve(lines.size());
    for (const auto& [number, text] : lines) {
      const std::string place = sympost::Place{source, number}.text();
      formulas.emplace_back(number, sympost::read_formula(text, vocabulary, place));
    }
    return formulas;
  };

  std::vector<std::string> inputs = options.inputs;
  if (inputs.empty()) {
    sympost::Vocabulary names;
    read_all(names);
    inputs = names.constants();
    // Beside `var`, the names that a grammar spells out are its constants.
    if (grammar.terminal_index("var")) {
      std::erase_if(inputs, [&](auto& name) { return grammar.terminal_index(name).has_value(); });
    }
    if (inputs.empty()) throw sympost::InputError({source}, "its formulas have no input");
  }
  sympost::Vocabulary vocabulary(inputs);
  const auto formulas = read_all(vocabulary);
  const sympost::Prior prior(vocabulary, grammar, options.max_rules);

  std::vector<sympost::Derivation> corpus;
  std::size_t first_miss = 0;
  for (const auto& [number, formula] : formulas) {
    auto derivation = prior.derive(formula);
    if (!derivation) derivation = prior.derive(with_free_constants(formula));
    if (derivation) corpus.push_back(prior.without_columns(std::move(*derivation)));
    if (!derivation && first_miss == 0) first_miss = number;
  }
  if (corpus.empty()) {
    throw sympost::InputError({source}, grammar.source() + " derives none of its formulas");
  }
  if (first_miss != 0) {
    tell("warning", fmt::format("{}: left out {} of {} formulas, which {} does not derive in {} "
                                "rules; the first is on line {}.",
                                source, formulas.size() - corpus.size(), formulas.size(),
                                grammar.source(), prior.max_rules(), first_miss));
  }
  return corpus;
}

}  // namespace cli
