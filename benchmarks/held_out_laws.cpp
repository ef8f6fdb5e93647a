// How often the latent engine meets laws that its VAE has never seen, beside the tree engine, under
// the default grammar and without the catalogue. The data are simulated.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/search/engines.hpp>
#include <sympost/search/search.hpp>
#include <vector>

#include "embedded_recipe.hpp"
#include "problems/laws.hpp"
#include "registry.hpp"
#include "timing.hpp"

namespace held_out_laws {

using namespace sympost;
namespace algebra = detail::algebra;

constexpr int rows = 200;
constexpr double noise = 0.01;

/// A hash that is blind to columns, to the values of constants, and to the order of terms and
/// factors.
std::uint64_t shape_of(const algebra::Sum& sum) {
  const auto of_scalar = [](const algebra::Scalar& scalar) {
    return scalar.free ? 1 : std::bit_cast<std::uint64_t>(scalar.value());
  };
  std::uint64_t terms = 0;
  for (const algebra::Term& term : sum) {
    std::uint64_t factors = 0;
    for (const algebra::Factor& factor : term.factors) {
      std::uint64_t hash = detail::hash_combine(static_cast<std::uint64_t>(factor.node.op),
                                                of_scalar(factor.exponent));
      for (const auto& argument : factor.arguments)
        hash = detail::hash_combine(hash, shape_of(argument));
      factors += detail::scramble(hash);
    }
    terms += detail::scramble(detail::hash_combine(factors, of_scalar(term.coefficient)));
  }
  return terms;
}

std::uint64_t shape_of(const Formula& formula, const Prior& prior) {
  return shape_of(algebra::grammar_form(formula, prior.skeletons()[0]));
}

/// Of the law, and of each leading formula of a search that can fit it exactly.
void add_equivalents(const bench::Law& law, std::uint64_t evaluations,
                     std::set<std::uint64_t>& shapes) {
  constexpr std::size_t leaders = 100;
  const auto problem =
      std::make_shared<const Problem>(law.simulate(rows, noise, 0), Prior(Vocabulary(law.inputs)));
  shapes.insert(shape_of(read_formula(law.formula, problem->vocabulary()), problem->prior()));
  const Dataset clean = law.simulate(rows, 0, 0);
  const Scorer scorer(clean, problem->vocabulary());
  Random random;
  ScorerWorkspace space;
  const Findings findings =
      Search(problem, tree_engine(), {.evaluations = evaluations, .threads = 1}).run();
  for (const Ledger& ledger : findings.groups) {
    for (const LedgerEntry* entry : ledger.best(leaders)) {
      Formula formula = entry->formula;
      const Score fit = scorer.score(formula, {.iterations = 30, .tolerance = 1e-6}, random, space);
      if (fit.rss < 1e-14 * clean.y.squaredNorm())
        shapes.insert(shape_of(formula, problem->prior()));
    }
  }
}

/// The embedded model's recipe, without the draws that take one of the laws' shapes when their
/// `var`s are all different, all the same, or drawn from two or three columns.
std::string train_without(const std::vector<bench::Law>& laws, const bench::Settings& settings) {
  std::set<std::uint64_t> shapes;
  for (const bench::Law& law : laws) add_equivalents(law, settings.quick ? 500 : 10'000, shapes);
  const Prior prior(Vocabulary({"x"}));
  Random random;
  std::size_t removed = 0;
  LatentModelOptions<> options = bench::embedded_recipe(settings);
  options.corpus.keep = [&](const Derivation& draw) {
    for (const std::size_t columns : {0, 1, 2, 3}) {
      const Formula formula = detail::formula_with_columns(
          prior, draw, [&](std::size_t k) { return columns == 0 ? k : random.below(columns); });
      if (!shapes.contains(shape_of(formula, prior))) continue;
      ++removed;
      return false;
    }
    return true;
  };
  const GrammarVAE model = train_model(prior.grammar(), options);
  fmt::print("{} shapes were kept out of training, which removed {} draws.\n", shapes.size(),
             removed);
  return save_model(model, WeightPrecision::half);
}

/// Whether a search meets a formula as probable as the law.
bool meets(const std::shared_ptr<const Problem>& problem, double goal, const AnyEngine& engine,
           SearchOptions options, std::uint64_t& evaluations) {
  const Search* running = nullptr;
  const auto met = [&] {
    return running != nullptr && std::ranges::any_of(running->findings().groups, [&](auto& ledger) {
             return ledger.best_log_posterior() >= goal;
           });
  };
  options.progress = [&](const Progress&) { return !met(); };
  Search search(problem, engine, options);
  running = &search;
  evaluations += search.run().run.evaluations;
  return met();
}

/// Arguments: a file of laws in place of the standard ones, and a file for the model, which is
/// trained unless that exists.
void run(const bench::Settings& settings) {
  const auto& arguments = settings.arguments;
  auto laws = bench::read_laws(
      arguments.empty() ? SYMPOST_SOURCE_DIR "/benchmarks/problems/standard.tsv" : arguments[0]);
  if (settings.quick && laws.size() > 2) laws.resize(2);
  const bool stored = arguments.size() > 1 && std::filesystem::exists(arguments[1]);
  const std::string bytes = stored ? read_file(arguments[1]) : train_without(laws, settings);
  if (arguments.size() > 1 && !stored) write_file(arguments[1], bytes);
  const LatentModel model(bytes, "the model");

  const std::uint64_t budget = settings.quick ? 500 : 20'000;
  const std::uint64_t seeds = settings.quick ? 1 : 3;
  fmt::print("Laws met within {} proposals, on {} simulated rows with 1% noise, in {} seeds:\n",
             budget, rows, seeds);
  const auto report = [&](const char* name, const AnyEngine& engine) {
    int runs = 0;
    int met = 0;
    std::uint64_t evaluations = 0;
    const double began = bench::processor_seconds();
    for (const bench::Law& law : laws) {
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const auto problem = std::make_shared<const Problem>(law.simulate(rows, noise, seed),
                                                             Prior(Vocabulary(law.inputs)));
        const double goal = bench::log_posterior_of(law, *problem) - 1;
        if (!std::isfinite(goal)) continue;
        ++runs;
        met += meets(problem, goal, engine, {.evaluations = budget, .seed = seed, .threads = 1},
                     evaluations)
                   ? 1
                   : 0;
      }
    }
    fmt::print("  {:<34}{:>4} of {}{:>6.0f} us a proposal\n", name, met, runs,
               1e6 * (bench::processor_seconds() - began) / static_cast<double>(evaluations));
    std::fflush(stdout);
  };
  report("tree", tree_engine());
  report("latent", latent_engine({.model = model}));
  report("latent, decoding whole formulas", latent_engine({.model = model, .by_terms = false}));
}

const bench::Registration registration("held_out_laws",
                                       "the latent engine on laws kept out of training", run);

}  // namespace held_out_laws
