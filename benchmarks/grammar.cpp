#include <fmt/format.h>

#include <ctime>
#include <sympost/core/file.hpp>
#include <sympost/evolution/population.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/grammar/parser.hpp>
#include <sympost/grammar/sampler.hpp>

#include "registry.hpp"

namespace grammar_benchmark {
using namespace sympost;

std::string example(const std::string& name) {
  return read_file(SYMPOST_SOURCE_DIR "/examples/grammars/" + name);
}

/// Prints the processor time of one call, and the mean of the sizes that the calls return.
template <class Work>
void report(const char* name, const char* unit, std::size_t calls, Work work) {
  const std::clock_t start = std::clock();
  double size = 0;
  for (std::size_t i = 0; i < calls; ++i) size += static_cast<double>(work(i));
  const double microseconds = 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  const auto count = static_cast<double>(calls);
  fmt::print("{:<52}{:>10.2f} us{:>10.1f} {}\n", name, microseconds / count, size / count, unit);
}

std::string mutually_recursive_rules(int symbols) {
  std::string text;
  for (int i = 0; i < symbols; ++i) {
    text += fmt::format("N{} -> N{} | '(' N{} N{} ')'\n", i, (i + 1) % symbols, 7 * i % symbols,
                        (i + 13) % symbols);
  }
  return text + "N0 -> 'x'\n";
}

void time_grammars(std::size_t scale) {
  const auto pei = read_nltk(example("pei.grammar"));
  const PCFGSampler sampler(pei, 32);
  Random random(1);
  report("Pei's grammar: sample, cap 8", "rules", 1000 * scale,
         [&](std::size_t) { return sampler.sample(0, 8, random).size(); });
  report("Pei's grammar: sample, cap 32", "rules", 1000 * scale,
         [&](std::size_t) { return sampler.sample(random).size(); });
  report("Pei's grammar: build a sampler, cap 300", "cap", scale,
         [&](std::size_t) { return PCFGSampler(pei, 300).max_rules(); });

  std::vector<std::vector<std::uint32_t>> texts;
  while (texts.size() < 100) {
    std::vector<std::uint32_t> text;
    for_each_terminal(pei, sampler.sample(random), [&](std::uint32_t i) { text.push_back(i); });
    if (text.size() == 30) texts.push_back(text);
  }
  const Parser parser(pei);
  report("Pei's grammar: parse 30 tokens", "rules", 100 * scale, [&](std::size_t i) {
    return parser.parse(texts[i % texts.size()]).value_or(Parse{}).derivation.size();
  });

  const std::string large = mutually_recursive_rules(5000);
  report("mutually recursive rules: read, build a parser", "rules", 1 + (scale / 20),
         [&](std::size_t) {
           const auto grammar = read_nltk(large);
           return Parser(grammar).parse({}) ? 0 : grammar.rules().size();
         });
}

/// A fitness that costs nothing and holds the trees near 50 rules leaves the method's own time.
void time_evolution(std::size_t scale) {
  Population population(read_bnf(example("schreurs.bnf")),
                        {.limits = {.max_depth = 17, .max_length = 500}});
  report("Schreurs' settings: a generation, without fitness", "rules", 2 * scale, [&](std::size_t) {
    population.step(
        [](const Derivation& d) { return std::abs(static_cast<double>(d.size()) - 50); });
    return population.statistics().used_codons.mean;
  });
}

const bench::Registration registration(
    "grammar", "processor time of sampling, parsing and grammatical evolution",
    [](const bench::Settings& settings) {
      time_grammars(settings.quick ? 2 : 200);
      time_evolution(settings.quick ? 2 : 200);
    });

}  // namespace grammar_benchmark
