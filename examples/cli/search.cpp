#include "search.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <sympost/api.hpp>
#include <sympost/fit.hpp>
#include <sympost/model/data/repeats.hpp>
#include <sympost/search/enumeration.hpp>
#include <sympost/search/latent.hpp>
#include <utility>
#include <vector>

#ifdef SYMPOST_PROGRAM_MPI
#include <sympost/search/mpi.hpp>
#endif

#include "commands.hpp"
#include "inputs.hpp"
#include "models.hpp"
#include "processes.hpp"

namespace cli {
namespace {

using sympost::AnyEngine;

struct EngineChoice {
  std::string_view name;
  bool takes_model;
  AnyEngine (*make)(const Options&);
};

constexpr auto engine_choices = std::to_array<EngineChoice>({
    {"auto", true, [](const Options& o) { return sympost::auto_engine({.model = read_model(o)}); }},
    {"latent", true,
     [](const Options& o) { return sympost::latent_engine({.model = read_model(o)}); }},
    {"tree", false, [](const Options&) { return AnyEngine(sympost::tree_engine()); }},
    {"ge", false, ge_engine},
    {"genetic", false, genetic_engine},
    {"sindy", false, sindy_engine},
    {"enumerate", false, [](const Options&) { return AnyEngine(sympost::Enumeration()); }},
});

AnyEngine make_engine(const Options& options) {
  const auto& choice = *std::ranges::find(engine_choices, options.engine, &EngineChoice::name);
  if (!options.model.empty() && !choice.takes_model) {
    throw sympost::InputError({"--model"}, "--engine " + options.engine + " has no use for one");
  }
  return choice.make(options);
}

sympost::LikelihoodMixture noise_of(const Options& options, const sympost::Dataset& data) {
  if (options.noise == "gaussian") return sympost::GaussianNoise();
  if (options.noise == "student") return sympost::StudentNoise();
  if (options.noise == "relative") return sympost::RelativeNoise();
  if (options.noise == "lognormal") return sympost::LognormalNoise();
  if (options.noise == "correlated") return sympost::correlated_noise(data);
  if (options.noise == "poisson") return sympost::poisson_noise();
  if (options.noise == "binomial" || !options.trials.empty()) return sympost::binomial_noise(data);
  if (options.noise == "auto") return sympost::auto_noise(data);
  return {};
}

/// What `fit` and `score` have in common.
sympost::FitOptions model_options(const Options& options, const sympost::Dataset& data) {
  sympost::FitOptions fit{.grammar = read_grammar(options, data.names.size()),
                          .max_rules = options.max_rules,
                          .operators = options.operators};
  fit.seed = options.seed;
  fit.threads = options.threads;
  fit.count_copies = options.count_copies;
  fit.linearise = options.linearise;
  fit.guesses = options.guesses;
  fit.catalogue = read_catalogue(options);
  fit.scoring.likelihood = noise_of(options, data);
  if (options.flat_constants) fit.scoring.scales.reset();
  fit.scoring.constants = options.constants;
  fit.scoring.sharing = options.sharing;
  fit.units = options.units;
  fit.heading_units = options.heading_units;
  try {
    fit.scoring.constraints = sympost::read_shapes(options.shapes, data);
  } catch (const sympost::InputError& error) {
    throw sympost::InputError({"--shape"}, error.what());
  }
  if (!options.formula_template.empty()) fit.formula_template = {options.formula_template};
  return fit;
}

Outcome outcome(const std::shared_ptr<const sympost::Problem>& problem,
                sympost::Posterior posterior, Evolution evolution = {}) {
  return {{problem, &problem->data()},
          {problem, &problem->prior()},
          std::move(posterior),
          std::move(evolution)};
}

}  // namespace

std::vector<std::string> engine_names() {
  std::vector<std::string> names(engine_choices.size());
  std::ranges::transform(engine_choices, names.begin(), &EngineChoice::name);
  return names;
}

sympost::Cluster process_cluster() {
#ifdef SYMPOST_PROGRAM_MPI
  if (process_count() > 1) return sympost::mpi_cluster(MPI_COMM_WORLD);
#endif
  return {};
}

std::optional<Outcome> search(sympost::Dataset data, const Options& options,
                              sympost::ProgressCallback progress) {
  const sympost::Stopwatch clock;
  sympost::FitOptions fit = model_options(options, data);
  fit.evaluations = options.evaluations;
  fit.islands = options.islands;
  fit.engine = make_engine(options);
  fit.progress = std::move(progress);
  fit.checkpoint = options.checkpoint;
  fit.checkpoint_seconds = options.checkpoint_seconds;
  fit.resume = options.resume;
  fit.cluster = process_cluster();
  const auto problem = sympost::make_problem(std::move(data), fit);
  if (options.evaluations == 0) {
    const double seconds = options.seconds > 0 ? options.seconds : sympost::default_seconds;
    constexpr double least_share = 0.1;  // that is left for the search, however slow the start
    fit.seconds = std::max(seconds - clock.seconds(), least_share * seconds);
  }
  sympost::Search rounds = sympost::make_search(problem, fit);
  const sympost::Findings& findings = rounds.run();
  Evolution evolution = gather_evolution(options, rounds.engines(), fit.cluster);
  if (fit.cluster.rank != 0) return std::nullopt;
  return outcome(problem, sympost::make_posterior(*problem, findings, {fit.threads, fit.linearise}),
                 std::move(evolution));
}

Outcome score(sympost::Dataset data, const Options& options) {
  if (!options.count_copies) data = sympost::without_copied_rows(std::move(data));
  const auto rows = std::make_shared<const sympost::Dataset>(std::move(data));
  const sympost::FitOptions fit = model_options(options, *rows);
  sympost::Posterior posterior = sympost::score(*rows, options.formulas, fit, options.start);
  auto prior =
      std::make_shared<const sympost::Prior>(sympost::make_prior(posterior.vocabulary(), fit));
  return {rows, std::move(prior), std::move(posterior)};
}

}  // namespace cli
