#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/grammar/chart.hpp>
#include <sympost/grammar/grammar.hpp>
#include <sympost/grammar/parser_tables.hpp>
#include <type_traits>
#include <vector>

namespace sympost {

struct Parse {
  Derivation derivation;       ///< the most probable one
  double log_probability = 0;  ///< of the string: the sum over its derivations, of any size
};

/// A probabilistic Earley parser (Stolcke, "An efficient probabilistic context-free parsing
/// algorithm that computes prefix probabilities", 1995) for any context-free grammar: with left
/// recursion, ambiguity, empty rules and cycles of unit rules. Its time is at worst cubic in the
/// length of the string. It keeps no reference to the grammar, and threads may share it.
class Parser {
 public:
  static constexpr std::size_t max_tokens = 4096;

  SYMPOST_API explicit Parser(const RuleSet& rules);

  /// Parses a string of terminal indices; nothing if the enabled rules do not derive it.
  [[nodiscard]] SYMPOST_API std::optional<Parse> parse(std::span<const std::uint32_t> tokens) const;

 private:
  detail::ParserTables tables_;
};

/// Parses one string. To parse many, keep a `Parser`.
template <Terminal T>
std::optional<Parse> parse(const Grammar<T>& grammar,
                           std::type_identity_t<std::span<const T>> text) {
  std::vector<std::uint32_t> tokens;
  for (const T& terminal : text) {
    const auto index = grammar.terminal_index(terminal);
    if (!index) return std::nullopt;
    tokens.push_back(*index);
  }
  return Parser(grammar).parse(tokens);
}

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API Parser::Parser(const RuleSet& rules) : tables_(rules) {}

SYMPOST_API std::optional<Parse> Parser::parse(std::span<const std::uint32_t> tokens) const {
  if (tokens.size() > max_tokens) {
    throw InputError("cannot parse more than " + std::to_string(max_tokens) + " symbols");
  }
  const detail::ParseChart chart(tables_, tokens);
  if (!chart.weight().possible()) return std::nullopt;
  return Parse{chart.best_derivation(), chart.weight().total};
}

#endif

}  // namespace sympost
