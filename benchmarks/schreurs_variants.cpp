// The future work of Schreurs' thesis (Section 6.2): rule probabilities, tighter limits on size, a
// balanced grammar, and settings tuned by expected improvement. The data are simulated.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <string>
#include <sympost/gaussian_process/expected_improvement.hpp>
#include <vector>

#include "pei/figures.hpp"
#include "registry.hpp"
#include "schreurs/runs.hpp"

namespace schreurs::variants {

constexpr std::array functions{2, 3, 10, 16};

struct Variant {
  std::string name;
  Setup setup;
};

/// A function of one argument gets a quarter of the weight of any other alternative.
Setup with_rule_probabilities(Setup setup) {
  constexpr double function_weight = 0.25;
  std::vector<double> weights;
  for (const Rule& rule : setup.grammar.rules()) {
    const bool function = rule.children == std::vector{RuleSet::start()};
    weights.push_back(function ? function_weight : 1);
  }
  setup.grammar = setup.grammar.reweighted(weights);
  setup.options.population.mapping = ProbabilisticMapping{};
  return setup;
}

Setup with_depth(Setup setup, std::size_t depth) {
  setup.options.population.limits.max_depth = depth;
  return setup;
}

/// A point of the box that is tuned over.
struct Settings {
  std::size_t population;
  std::size_t tournament;
  double crossover;
  double mutations;
  double elite_share;

  /// All but the probability of crossover are searched as logarithms.
  static Eigen::VectorXd point(double population, double tournament, double crossover,
                               double mutations, double elite_share) {
    return Eigen::VectorXd{{std::log(population), std::log(tournament), crossover,
                            std::log(mutations), std::log(elite_share)}};
  }

  explicit Settings(const Eigen::VectorXd& x)
      : population(std::lround(std::exp(x[0]))),
        tournament(std::lround(std::exp(x[1]))),
        crossover(x[2]),
        mutations(std::exp(x[3])),
        elite_share(std::exp(x[4])) {}

  [[nodiscard]] std::size_t elites() const {
    return static_cast<std::size_t>(std::ceil(elite_share * static_cast<double>(population)));
  }

  /// With no more individuals in all than before.
  [[nodiscard]] Setup applied_to(Setup setup) const {
    setup.options.generations = (setup.individuals() / population) - 1;
    PopulationOptions& options = setup.options.population;
    options.size = population;
    options.selection = Tournament{tournament};
    options.crossover_probability = crossover;
    options.mutation = IntegerFlip{mutations};
    options.replacement = Generational{elites()};
    return setup;
  }
};

struct Tuning {
  std::vector<double> values;
  Eigen::VectorXd best;

  void serialize(auto& archive) { archive(values, best); }
};

/// Minimises the mean logarithm of the training error, with one run on each function. The instances
/// and the seeds are not those of the results.
Tuning tune(const Scale& scale, int evaluations) {
  constexpr int instance = 1;
  std::uint64_t seed = 1000;
  const auto objective = [&](const Eigen::VectorXd& x) {
    const Setup setup = Settings(x).applied_to(Setup(scale));
    double sum = 0;
    for (const int function : functions) {
      const Landscape landscape(function, scale.points, instance);
      sum += std::log(evolve_once(landscape, setup, ++seed).best.error);
    }
    return sum / functions.size();
  };
  const auto population = static_cast<double>(scale.population);
  const auto result = minimize_by_expected_improvement(
      objective, {.lower = Settings::point(population / 10, 2, 0, 0.25, 0.002),
                  .upper = Settings::point(population * 5, 20, 1, 8, 0.3),
                  .evaluations = evaluations});
  return {result.values, result.best};
}

/// A variant's runs on one function.
struct Outcome {
  std::vector<Run> runs;
  std::vector<double> errors;  ///< on the test rows
};

/// The lower one, of an even number.
double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

/// The share of pairs in which the first's error is lower; a tie counts half.
double wins(const Outcome& first, const Outcome& second) {
  double count = 0;
  for (const double a : first.errors) {
    for (const double b : second.errors) count += a == b ? 0.5 : static_cast<double>(a < b);
  }
  return count / static_cast<double>(first.errors.size() * second.errors.size());
}

std::string table_row(const std::string& name, const std::vector<Outcome>& outcomes,
                      const std::vector<Outcome>& baseline) {
  std::string text = "| " + name;
  pei::Column better;
  pei::Column nodes;
  pei::Column depth;
  pei::Column feasible;
  pei::Column seconds;
  for (std::size_t f = 0; f < outcomes.size(); ++f) {
    text += fmt::format(" | {:.1f}", 1000 * median(outcomes[f].errors));
    better.values.push_back(100 * wins(outcomes[f], baseline[f]));
    for (const Run& run : outcomes[f].runs) {
      nodes.values.push_back(static_cast<double>(run.best.formula.size()));
      depth.values.push_back(run.history.back().depth.mean);
      feasible.values.push_back(100 * run.history.back().feasible_share);
      seconds.values.push_back(run.seconds);
    }
  }
  return text + fmt::format(" | {:.0f} | {:.0f} | {:.1f} | {:.0f} | {:.2f} |\n", better.mean(),
                            median(nodes.values), depth.mean(), feasible.mean(), seconds.mean());
}

/// The median over the runs of the best training error so far, at up to 100 generations.
PlotSeries error_curve(const std::vector<Run>& runs) {
  PlotSeries curve;
  const std::size_t generations = runs[0].history.size();
  for (std::size_t g = 0; g < generations; g += (generations + 99) / 100) {
    std::vector<double> errors;
    errors.reserve(runs.size());
    for (const Run& run : runs) errors.push_back(run.history.at(g).best_fitness);
    curve.x.push_back(static_cast<double>(runs[0].history[g].totals.individuals) / 1000);
    curve.y.push_back(1000 * median(errors));
  }
  return curve;
}

std::string figure(const std::vector<Variant>& variants,
                   const std::vector<std::vector<Outcome>>& outcomes) {
  std::vector<pei::TitledPlot> plots;
  for (std::size_t f = 0; f < functions.size(); ++f) {
    Plot plot({.x = {"individuals, in thousands"},
               .y = {"1,000 × training MSE", true},
               .width = 440,
               .height = 280});
    for (std::size_t v = variants.size(); v-- > 0;) {
      PlotSeries curve = error_curve(outcomes[v][f].runs);
      if (v > 0) curve.colour = plot_colours.at(v - 1);
      if (f == 0) curve.label = variants[v].name;
      plot.line(curve);
    }
    plots.push_back({fmt::format("f{}", functions[f]), plot});
  }
  return pei::panels(plots, 2);
}

void run(const bench::Settings& settings) {
  const Scale scale = settings.quick ? Scale{500, 2, 10, 100} : Scale{.points = 2500};
  std::filesystem::path folder =
      settings.arguments.empty() ? "build/schreurs" : settings.arguments[0];
  if (settings.quick) folder /= "quick";
  const Tuning tuning =
      cached(folder / "runs" / "tuning.run", [&] { return tune(scale, settings.quick ? 16 : 60); });
  const Settings tuned(tuning.best);
  const Setup thesis(scale);
  const std::vector<Variant> variants{{"the thesis's", thesis},
                                      {"rule probabilities", with_rule_probabilities(thesis)},
                                      {"depth 10", with_depth(thesis, 10)},
                                      {"depth 6", with_depth(thesis, 6)},
                                      {"balanced grammar", Setup(scale, "schreurs_balanced.bnf")},
                                      {"tuned", tuned.applied_to(thesis)}};

  std::string text = fmt::format(
      "Tuned in {} evaluations: population {}, tournament {}, crossover {:.2f}, mutations {:.2f}, "
      "elite {}.\n\nThe median test MSE times 1,000, and then figures over all functions:\n\n"
      "| settings | f2 | f3 | f10 | f16 | % of pairs won | winner's nodes | mean depth | "
      "% feasible | seconds |\n|---|---|---|---|---|---|---|---|---|---|\n",
      tuning.values.size(), tuned.population, tuned.tournament, tuned.crossover, tuned.mutations,
      tuned.elites());
  std::vector<std::vector<Outcome>> outcomes;
  for (const auto& variant : variants) {
    fmt::print(stderr, "{}\n", variant.name);
    outcomes.emplace_back();
    for (const int function : functions) {
      const Landscape landscape(function, scale.points);
      Outcome& outcome = outcomes.back().emplace_back();
      for (std::uint64_t seed = 1; seed <= scale.runs; ++seed) {
        const auto name = fmt::format("f{}_variant{}_{}.run", function, outcomes.size(), seed);
        outcome.runs.push_back(cached(folder / "runs" / name,
                                      [&] { return evolve_once(landscape, variant.setup, seed); }));
        outcome.errors.push_back(landscape.test_mse(outcome.runs.back().best.formula));
      }
    }
    text += table_row(variant.name, outcomes.back(), outcomes[0]);
  }
  write_file(folder / "schreurs_variants.svg", figure(variants, outcomes));
  write_file(folder / "schreurs_variants.md", text);
  fmt::print("{}\nTables and figures are in {}; delete its folder runs to measure again.\n", text,
             folder.string());
}

const bench::Registration registration{
    "schreurs_variants", "Schreurs' future work: other grammars, limits and settings [FOLDER]",
    run};

}  // namespace schreurs::variants
