#include "baselines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sympost/search/ge.hpp>
#include <sympost/search/genetic.hpp>
#include <sympost/search/search.hpp>
#include <sympost/search/sindy.hpp>
#include <utility>

#include "results.hpp"

namespace cli {
namespace {

sympost::GrammaticalOptions ge_options(const Options& options) {
  auto result = options.ponyge ? sympost::GrammaticalOptions::from(*options.ponyge)
                               : sympost::GrammaticalOptions{};
  result.grammar_prior = options.max_rules > 0;
  return result;
}

/// What one island's population did.
struct PopulationRecord {
  sympost::Champion champion;
  std::vector<sympost::GenerationStatistics> history;
  void serialize(auto& archive) { archive(champion, history); }
};

std::vector<PopulationRecord> population_records(std::span<const sympost::AnyEngine> engines,
                                                 const sympost::Cluster& cluster) {
  std::vector<PopulationRecord> records;
  for (const sympost::AnyEngine& engine : engines) {
    if (const auto* ge = engine.get<sympost::GrammaticalEvolution>()) {
      records.push_back({ge->champion(), ge->history()});
    } else if (const auto* genetic = engine.get<sympost::GeneticProgramming>()) {
      records.push_back({genetic->champion()});
    }
  }
  if (cluster.size == 1 || records.empty()) return records;
  constexpr sympost::StorageFormat format{"populations"};
  sympost::Writer writer(format);
  writer(records);
  const auto messages = cluster.all_gather(std::move(writer).finish());
  for (std::size_t rank = 0; rank < messages.size(); ++rank) {
    std::vector<PopulationRecord> theirs;
    sympost::Reader(messages[rank], format, "a message from another process")(theirs);
    for (std::size_t i = rank; i < records.size(); i += messages.size()) records[i] = theirs.at(i);
  }
  return records;
}

/// With several runs, their tables follow each other and a last column tells them apart.
std::string statistics_table(const std::vector<PopulationRecord>& records) {
  if (records.size() == 1) return sympost::to_stats_tsv(records[0].history);
  std::string text = sympost::to_stats_tsv({});
  const std::size_t heading = text.size();
  text.insert(heading - 1, "\trun");
  for (std::size_t run = 0; run < records.size(); ++run) {
    for (const char c : sympost::to_stats_tsv(records[run].history).substr(heading)) {
      if (c == '\n') text += fmt::format("\t{}", run + 1);
      text += c;
    }
  }
  return text;
}

}  // namespace

sympost::AnyEngine ge_engine(const Options& options) {
  return sympost::GrammaticalEvolution(ge_options(options));
}

sympost::AnyEngine genetic_engine(const Options& options) {
  sympost::GeneticOptions genetic;
  if (!options.operators.empty()) genetic.programs.functions = options.operators;
  return sympost::GeneticProgramming(genetic);
}

sympost::AnyEngine sindy_engine(const Options& options) {
  const std::size_t degree = options.library.empty() ? sympost::TermLibrary{}.degree : 0;
  return sympost::Sindy({.library = {options.library_degree.value_or(degree), options.library}});
}

Evolution gather_evolution(const Options& options, std::span<const sympost::AnyEngine> engines,
                           const sympost::Cluster& cluster) {
  const auto records = population_records(engines, cluster);
  sympost::Champion best;
  for (const PopulationRecord& record : records) {
    if (best.beaten_by(record.champion.error)) best = record.champion;
  }
  Evolution result;
  const auto metric =
      options.engine == "ge" ? ge_options(options).metric : sympost::GeneticOptions{}.metric;
  if (best.found()) result.best = {best.formula, metric, best.error, best.length};
  if (!options.stats.empty()) result.statistics = statistics_table(records);
  return result;
}

std::string metric_name(sympost::ErrorMetric metric) {
  if (metric == sympost::ErrorMetric::mae) return "MAE";
  return metric == sympost::ErrorMetric::mse ? "MSE" : "RMSE";
}

double best_individual_test_error(const Results& results) {
  const BestIndividual& best = results.evolution.best.value();
  const sympost::ErrorMeter meter(results.test.value(), results.posterior.vocabulary().operators());
  return meter(std::span(&best.formula, 1))[0].by(best.metric);
}

std::vector<std::string> best_individual_lines(const Results& results) {
  if (!results.evolution.best) return {};
  const BestIndividual& best = *results.evolution.best;
  std::string figures = fmt::format("{} {:.4g}", metric_name(best.metric), best.error);
  if (results.test) {
    figures += fmt::format(", {:.4g} on the test rows", best_individual_test_error(results));
  }
  figures +=
      fmt::format("; {} {}", best.length, results.options.engine == "ge" ? "codons" : "nodes");
  return {sympost::to_text(best.formula, results.posterior.vocabulary(), {.digits = 6}), figures};
}

}  // namespace cli
