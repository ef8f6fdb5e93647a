#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/file.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/formula/read.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/grammar/parser.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/vae/corpus.hpp>
#include <vector>

// The four data sets in Appendix A of Pei's thesis. Each is a list of formulas, from which come
// both corpora for a VAE and simulated measurements.
namespace pei {

using namespace sympost;

/// A formula of x, and the range of x.
struct Target {
  const char* text;
  const char* name = text;
  double low = 0;
  double high = 5;
};

inline constexpr auto dataset1 = std::to_array<Target>(
    {{"1+x*2"}, {"2*2*x+2"}, {"2*sin(x)"}, {"2+cos(sin(x*x))"}, {"exp(3/exp(2+x/2)+x)"}});

inline constexpr auto dataset2 = std::to_array<Target>({{"cos(x*exp(1)/2)"},
                                                        {"x+cos(exp(1/x*sin(3/x)+x))"},
                                                        {"exp(cos(x))"},
                                                        {"2+(1+2)/cos(cos(x))"},
                                                        {"x*1/2"},
                                                        {"x"},
                                                        {"exp(x)"},
                                                        {"sin(sin(1))/(2+x*sin(2+1/1)+sin(x/x))"},
                                                        {"x+3/2"},
                                                        {"exp(cos(2)+x)"},
                                                        {"x*x"},
                                                        {"exp(x)/2*(3)+cos(1)*3/1/3/2"},
                                                        {"exp(3/(x)*3/x)"},
                                                        {"2*x"},
                                                        {"1/x"},
                                                        {"2+2*3+cos(2/x*1/1/3)/1"},
                                                        {"x+2*3/x"},
                                                        {"cos((x+2)*3)*2"},
                                                        {"1*sin(x)*2"},
                                                        {"1*sin(2)+(2+x+1*1*1/2/x)"}});

/// The laws of `langmuir.grammar`, from the shortest. The thesis gives no constants, and a range
/// that holds the poles, so both are ours.
inline constexpr auto dataset3 =
    std::to_array<Target>({{"2*1.5*x/(1+1.5*x)", "one site"},
                           {"2/(1+0.1*x)*1.5*x/(1+1.5*x)", "modified"},
                           {"2*(0.5*8*x/(1+8*x)+0.5*0.4*x/(1+0.4*x))", "two sites"}});

inline constexpr auto dataset4 = std::to_array<Target>({
    {"x**4+x**3+x**2+x", "Koza-1", -5},
    {"x**5-2*x**3+x", "Koza-2", -5},
    {"x**6-2*x**4+x**2", "Koza-3", -5},
    {"x**3+x**2+x", "Nguyen-1", -5},
    {"x**4+x**3+x**2+x", "Nguyen-2", -5},
    {"x**5+x**4+x**3+x**2+x", "Nguyen-3", -5},
    {"x**6+x**5+x**4+x**3+x**2+x", "Nguyen-4", -5},
    {"sin(x**2)*cos(x)-1", "Nguyen-5", -5},
    {"sin(x)+sin(x+x**2)", "Nguyen-6", -5},
    {"log(x+1)+log(x**2+1)", "Nguyen-7"},
    {"sqrt(x)", "Nguyen-8"},
});

/// Table 5.1, which derives Datasets 1 and 2.
inline Grammar<std::string> expression_grammar() {
  return read_nltk(read_file(SYMPOST_SOURCE_DIR "/examples/grammars/pei.grammar"));
}

/// Table 5.6, which derives Dataset 3.
inline Grammar<std::string> langmuir_grammar() {
  return read_nltk(read_file(SYMPOST_SOURCE_DIR "/examples/grammars/langmuir.grammar"));
}

/// Table 5.1 with what Dataset 4 needs.
inline Grammar<std::string> extended_grammar() {
  return read_nltk(read_file(SYMPOST_SOURCE_DIR "/examples/grammars/pei_extended.grammar"));
}

/// A target's terminals, with its powers of x written as products.
inline std::vector<std::string> symbols_of(const Target& target) {
  std::vector<std::string> symbols;
  for (std::string_view rest = target.text; !rest.empty();) {
    if (rest.starts_with("**")) {
      for (char power = '1'; power < rest[2]; ++power) symbols.insert(symbols.end(), {"*", "x"});
      rest.remove_prefix(3);
      continue;
    }
    const std::size_t letters = std::min(rest.find_first_of("()+-*/123"), rest.size());
    symbols.emplace_back(rest.substr(0, std::max<std::size_t>(letters, 1)));
    rest.remove_prefix(symbols.back().size());
  }
  return symbols;
}

inline std::vector<Derivation> derivations(
    std::span<const Target> targets, const Grammar<std::string>& grammar = expression_grammar()) {
  std::vector<Derivation> result;
  for (const Target& target : targets) {
    result.push_back(parse(grammar, symbols_of(target)).value().derivation);
  }
  return result;
}

inline constexpr std::size_t corpus_size = 10'000;

/// Dataset 1 or 2 as the thesis trains on it: uniform draws from its few formulas.
inline std::vector<Derivation> expression_corpus(std::span<const Target> targets) {
  const auto distinct = derivations(targets);
  Random random(1);
  std::vector<Derivation> corpus(corpus_size);
  for (Derivation& draw : corpus) draw = random.pick(distinct);
  return corpus;
}

/// Dataset 3 likewise, in the proportions of its grammar.
inline std::vector<Derivation> langmuir_corpus() {
  return draw_corpus(PCFGSampler(langmuir_grammar(), 32), {.size = corpus_size, .distinct = false});
}

inline Formula formula_of(const Target& target) {
  const Vocabulary vocabulary({"x"});
  return read_formula(target.text, vocabulary);
}

inline Eigen::VectorXd values_of(const Formula& formula, const Eigen::MatrixXd& x) {
  const OperatorTable operators;
  return Evaluator(operators).values(formula, Columns<double>(x));
}

/// Without noise, in the middle of each of `rows` equal parts of the range.
inline Dataset evenly_spaced(const Target& target, Eigen::Index rows) {
  const double margin = (target.high - target.low) / static_cast<double>(2 * rows);
  Dataset data{.names = {"x"},
               .x = Eigen::VectorXd::LinSpaced(rows, target.low + margin, target.high - margin)};
  data.y = values_of(formula_of(target), data.x);
  return data;
}

/// Over its range.
inline double standard_deviation(const Target& target) {
  const Eigen::VectorXd y = evenly_spaced(target, 10'000).y;
  return std::sqrt((y.array() - y.mean()).square().mean());
}

/// At uniform draws of x, with Gaussian noise of the standard deviation `noise` (Eq. 5.1).
inline Dataset simulate(const Target& target, Eigen::Index rows, double noise, Random& random) {
  Dataset data{.names = {"x"}, .x = Eigen::MatrixXd(rows, 1)};
  for (Eigen::Index i = 0; i < rows; ++i) data.x(i, 0) = random.uniform(target.low, target.high);
  data.y = values_of(formula_of(target), data.x);
  for (double& y : data.y) y += noise * random.normal();
  return data;
}

}  // namespace pei
