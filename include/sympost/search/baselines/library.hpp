#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <sympost/formula/canonical.hpp>
#include <sympost/formula/read.hpp>
#include <sympost/search/baselines/error_meter.hpp>
#include <unordered_set>
#include <utility>
#include <vector>

namespace sympost {

/// The terms from which SINDy chooses.
struct TermLibrary {
  static constexpr std::size_t max_terms = 500;

  /// Every product of up to this many inputs is a term; 0 gives only the constant.
  std::size_t degree = 2;
  /// More terms, as formulas without free constants. One that holds `var` is repeated for each
  /// input, and a function's name alone stands for `name(var)`.
  std::vector<std::string> terms;
};

namespace detail {

inline void check_library_size(std::size_t terms) {
  require(terms <= TermLibrary::max_terms,
          "the library has more than 500 terms; lower its degree or use fewer inputs");
}

/// By degree, and then in the order of the inputs: 1, x, y, x², xy, y², …
inline std::vector<Formula> monomials(std::size_t inputs, std::size_t degree) {
  std::vector<Formula> terms{Formula({Node::number(1)})};
  std::vector<std::size_t> last_input{0};
  for (std::size_t begin = 0; degree > 0; --degree) {
    for (const std::size_t end = terms.size(); begin < end; ++begin) {
      for (std::size_t j = last_input[begin]; j < inputs; ++j) {
        std::vector<Node> code(terms[begin].code().begin(), terms[begin].code().end());
        code.insert(code.end(), {Node::variable(j), {Op::multiply}});
        terms.push_back(canonical(Formula(std::move(code))));
        last_input.push_back(j);
        check_library_size(terms.size());
      }
    }
  }
  return terms;
}

inline std::string with_var_as(std::string_view text, const std::string& name) {
  std::string result;
  while (!text.empty()) {
    const auto length = std::ranges::find_if_not(text, is_name_part) - text.begin();
    const std::string_view word = text.substr(0, std::max<std::size_t>(length, 1));
    result += word == "var" ? name : word;
    text.remove_prefix(word.size());
  }
  return result;
}

}  // namespace detail

/// The library's distinct terms. A term with `var` is left out for the inputs on which it is not
/// finite; any other term that is not finite on every row is refused.
inline std::vector<Formula> library_terms(const TermLibrary& library, const Dataset& data,
                                          const Vocabulary& vocabulary) {
  std::vector<Formula> terms = detail::monomials(vocabulary.columns().size(), library.degree);
  std::unordered_set<std::uint64_t> keys;
  for (const Formula& term : terms) keys.insert(term.key());
  const ErrorMeter meter(data, vocabulary.operators());
  for (std::string text : library.terms) {
    const std::string source = "the library's term " + detail::in_quotes(text);
    if (vocabulary.operators().reserves(text)) text += "(var)";
    bool usable = false;
    for (const std::string& input : vocabulary.variables()) {
      const std::string written = detail::with_var_as(text, input);
      const Formula term = canonical(read_formula(written, vocabulary, source));
      if (term.constant_count() > 0) throw InputError({source}, "it must have no free constant");
      const bool finite = std::isfinite(meter(std::span(&term, 1))[0].squared);
      if (finite && keys.insert(term.key()).second) terms.push_back(term);
      detail::check_library_size(terms.size());
      usable = usable || finite;
      if (written == text) break;
    }
    if (!usable) throw InputError({source}, "it is not finite on every row");
  }
  return terms;
}

}  // namespace sympost
