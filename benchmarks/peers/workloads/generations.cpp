// Generations of grammatical evolution with Schreurs' grammar and settings.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/evolution/ponyge.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/io/csv.hpp>
#include <sympost/model/prior.hpp>
#include <sympost/search/baselines/error_meter.hpp>
#include <vector>

#include "../../registry.hpp"
#include "../../timing.hpp"

namespace generation_workload {

using namespace sympost;

/// The time covers breeding, mapping, reading and scoring. The phenotypes that were new in every
/// tenth generation, which are the ones timed, go to a file for the peer.
template <class T>
void run(const bench::Settings& settings) {
  const Dataset data = read_csv(settings.arguments.at(0));
  const std::filesystem::path folder = SYMPOST_SOURCE_DIR "/examples/grammars";
  const Prior prior(Vocabulary(data.names), read_bnf(read_file(folder / "schreurs.bnf")));
  const ErrorMeter<T> meter(data, prior.vocabulary().operators());
  Population population(
      prior.rules(),
      read_ponyge_parameters(read_file(folder / "schreurs.txt")).evolution.population);
  std::string phenotypes;
  std::vector<double> seconds;
  std::vector<double> errors;
  for (int generation = 0; generation <= 50; ++generation) {
    const double began = bench::processor_seconds();
    Brood brood = population.conceive();
    std::vector<Formula> formulas;
    formulas.reserve(brood.unscored_count());
    for (std::size_t i = 0; i < brood.unscored_count(); ++i) {
      formulas.push_back(prior.literal_formula(brood.unscored(i)));
    }
    const auto measured = meter(formulas);
    for (std::size_t i = 0; i < measured.size(); ++i) {
      brood.set_fitness(i, measured[i].by(ErrorMetric::mse));
    }
    population.admit(brood);
    if (generation % 10 != 0) continue;
    seconds.push_back(bench::processor_seconds() - began);
    for (std::size_t i = 0; i < measured.size(); ++i) {
      phenotypes += prior.token_grammar().text(brood.unscored(i)) + '\n';
      errors.push_back(measured[i].squared);
    }
  }
  write_file(settings.arguments.at(1), phenotypes);
  fmt::print("seconds {}\nerrors {}\n", fmt::join(seconds, " "), fmt::join(errors, " "));
}

const bench::Registration doubles("generations", "seconds a generation: DATA OUTPUT", run<double>);
const bench::Registration floats("float_generations", "the same in single precision", run<float>);

}  // namespace generation_workload
