// Schreurs' experiments with grammatical evolution on BBOB functions, and `auto` on the same data.

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <sympost/fit.hpp>
#include <sympost/io/svg.hpp>
#include <vector>

#include "registry.hpp"
#include "schreurs/contours.hpp"
#include "schreurs/runs.hpp"

namespace schreurs {

/// One function's runs, each list from the lowest training error to the highest.
struct Study {
  Landscape landscape;
  std::vector<Run> evolved;
  std::vector<Run> fitted;  ///< by `auto`
};

/// The tenth of twenty, as in the thesis.
template <class T>
const T& middle(const std::vector<T>& ranked) {
  return ranked[(ranked.size() - 1) / 2];
}

double median_seconds(std::vector<Run> runs) {
  std::ranges::sort(runs, {}, &Run::seconds);
  return middle(runs).seconds;
}

Run fit_once(const Landscape& landscape, double seconds, std::uint64_t seed) {
  const double began = processor_seconds();
  // `seconds` of `fit` would count the time of other programs too. The last fifth is left for
  // refitting on all rows and for the posterior.
  const auto in_time = [&](const Progress&) { return processor_seconds() - began < 0.8 * seconds; };
  FitOptions options{.seconds = 1000 * seconds, .seed = seed, .threads = 1};
  options.scoring.likelihood = GaussianNoise();
  options.progress = in_time;
  options.catalogue.emplace();
  const Posterior posterior = fit(landscape.train, options);
  const FittedFormula& best = posterior.best();
  return {.best = {best.formula, best.rmse * best.rmse, best.formula.size()},
          .seconds = processor_seconds() - began};
}

/// Runs are kept in the folder, so that an interrupted study goes on where it stopped.
Study study(int function, const Scale& scale, const std::filesystem::path& folder) {
  Study result{Landscape(function, scale.points)};
  const Landscape& landscape = result.landscape;
  const auto runs = [&](const char* engine, std::size_t count, const auto& make) {
    std::vector<Run> ranked;
    for (std::size_t seed = 1; seed <= count; ++seed) {
      const auto name = fmt::format("{}_{}_{}.run", landscape.name(), engine, seed);
      ranked.push_back(cached(folder / "runs" / name, [&] {
        fmt::print(stderr, "{}: {}, run {} of {}\n", landscape.name(), engine, seed, count);
        return make(seed);
      }));
    }
    std::ranges::sort(ranked, {}, [](const Run& run) { return run.best.error; });
    return ranked;
  };
  result.evolved =
      runs("ge", scale.runs, [&](auto seed) { return evolve_once(landscape, Setup(scale), seed); });
  const double seconds = median_seconds(result.evolved);
  result.fitted =
      runs("auto", scale.auto_runs, [&](auto seed) { return fit_once(landscape, seconds, seed); });
  return result;
}

struct Spread {
  double mean = 0;
  double sd = 0;
};

using Figure = double (*)(const GenerationStatistics&);
double mean_depth(const GenerationStatistics& row) { return row.depth.mean; }
double feasible_percent(const GenerationStatistics& row) { return 100 * row.feasible_share; }

Spread over_runs(const std::vector<Run>& runs, std::size_t generation, Figure figure) {
  const auto count = static_cast<double>(runs.size());
  Spread spread;
  for (const Run& run : runs) spread.mean += figure(run.history.at(generation)) / count;
  for (const Run& run : runs) {
    spread.sd += std::pow(figure(run.history[generation]) - spread.mean, 2) / (count - 1);
  }
  spread.sd = std::sqrt(spread.sd);
  return spread;
}

std::string tables(const std::vector<Study>& studies) {
  std::string last =
      "| function | mean depth | sd | feasible best | % feasible | sd "
      "|\n|---|---|---|---|---|---|\n";
  std::string errors =
      "\n| function | variance | GE: best | median | worst | seconds | auto: median | worst | "
      "seconds | auto/GE |\n|---|---|---|---|---|---|---|---|---|---|\n";
  std::string formulas = "\n";
  for (const auto& [landscape, evolved, fitted] : studies) {
    const std::size_t end = evolved[0].history.size() - 1;
    const Spread depth = over_runs(evolved, end, mean_depth);
    const Spread feasible = over_runs(evolved, end, feasible_percent);
    last += fmt::format("| {} | {:.2f} | {:.2f} | {} | {:.1f} | {:.1f} |\n", landscape.name(),
                        depth.mean, depth.sd, std::ranges::count_if(evolved, &Run::feasible),
                        feasible.mean, feasible.sd);
    const auto sorted_errors = [](const Landscape& target, const std::vector<Run>& runs) {
      std::vector<double> values;
      values.reserve(runs.size());
      for (const Run& run : runs) values.push_back(target.test_mse(run.best.formula));
      std::ranges::sort(values);
      return values;
    };
    const auto ge = sorted_errors(landscape, evolved);
    const auto ours = sorted_errors(landscape, fitted);
    errors += fmt::format(
        "| {} | {:.1e} | {:.1e} | {:.1e} | {:.1e} | {:.1f} | {:.1e} | {:.1e} | {:.1f} | {:.2g} |\n",
        landscape.name(), landscape.test_mse(Formula({Node::number(landscape.test.y.mean())})),
        ge.front(), middle(ge), ge.back(), median_seconds(evolved), middle(ours), ours.back(),
        median_seconds(fitted), middle(ours) / middle(ge));
    const Vocabulary names(landscape.train.names);
    formulas += fmt::format("- {0}, median of GE: `{1}`\n- {0}, median of auto: `{2}`\n",
                            landscape.name(), to_text(middle(evolved).best.formula, names),
                            to_text(middle(fitted).best.formula, names, {.digits = 4}));
  }
  return "The last generation, over the runs:\n\n" + last +
         "\nMean squared error on the test rows, and median processor time of a run:\n" + errors +
         formulas;
}

std::string by_generation(const std::vector<Study>& studies, Figure figure, const char* label) {
  Plot plot({.x = {"generation"}, .y = {label}, .width = 440});
  std::vector<PlotSeries> curves;
  for (const Study& one : studies) {
    PlotSeries series{.colour = plot_colours.at(curves.size()), .opacity = 0.12};
    for (std::size_t generation = 0; generation < one.evolved[0].history.size(); ++generation) {
      const auto [mean, sd] = over_runs(one.evolved, generation, figure);
      series.x.push_back(static_cast<double>(generation));
      series.y.push_back(mean);
      series.lower.push_back(mean - sd);
      series.upper.push_back(mean + sd);
    }
    plot.band(series);
    curves.push_back(
        {.x = series.x, .y = series.y, .label = one.landscape.name(), .colour = series.colour});
  }
  for (std::size_t i = curves.size(); i-- > 0;) plot.line(curves[i]);
  return plot.svg();
}

std::string landscapes(const Study& one) {
  constexpr Eigen::Index side = 120;  // even, so that no point lies on an axis, where 1/x fails
  const Landscape& landscape = one.landscape;
  Eigen::MatrixXd points(side * side, 2);
  Eigen::MatrixXd target(side, side);
  for (Eigen::Index k = 0; k < target.size(); ++k) {
    const auto [row, column] = std::div(k, side);
    points(k, 0) = -5 + (10.0 * static_cast<double>(column) / (side - 1));
    points(k, 1) = 5 - (10.0 * static_cast<double>(row) / (side - 1));
    target(k) = landscape(points(k, 0), points(k, 1));
  }
  std::vector<Panel> panels{{0, 0, landscape.name(), "scaled to [0, 1]", target}};
  const auto add = [&](int row, int column, const std::string& title, const Run& run) {
    const OperatorTable operators;
    const Eigen::VectorXd values =
        Evaluator(operators).values(run.best.formula, Columns<double>(points));
    panels.push_back({row, column, title,
                      fmt::format("test MSE {:.1e}", landscape.test_mse(run.best.formula)),
                      values.reshaped(side, side)});
  };
  const auto add_ranks = [&](int row, const std::string& kind, const std::vector<Run>& runs) {
    const auto title = [&](auto rank) {
      return fmt::format("GE: {} of {}{}", rank, runs.size(), kind);
    };
    add(row, 1, title("best"), runs.front());
    add(row, 2, title("median"), middle(runs));
    add(row, 3, title("worst"), runs.back());
  };
  add_ranks(0, "", one.evolved);
  add(1, 0, fmt::format("auto: median of {}", one.fitted.size()), middle(one.fitted));
  std::vector<Run> feasible = one.evolved;
  std::erase_if(feasible, [](const Run& run) { return !run.feasible(); });
  if (!feasible.empty()) add_ranks(1, " feasible", feasible);
  return contour_figure(panels);
}

void run(const bench::Settings& settings) {
  const Scale scale = settings.quick ? Scale{2500, 3, 10, 100, 1} : Scale{};
  std::filesystem::path folder =
      settings.arguments.empty() ? "build/schreurs" : settings.arguments[0];
  if (settings.quick) folder /= "quick";
  std::vector<Study> studies;
  for (const int function : {2, 3, 10, 16}) {
    studies.push_back(study(function, scale, folder));
    write_file(folder / ("schreurs_" + studies.back().landscape.name() + ".svg"),
               landscapes(studies.back()));
  }
  write_file(folder / "schreurs_depth.svg", by_generation(studies, mean_depth, "mean depth"));
  write_file(folder / "schreurs_feasible.svg",
             by_generation(studies, feasible_percent, "feasible individuals (%)"));
  const std::string text = tables(studies);
  write_file(folder / "schreurs.md", text);
  fmt::print("{}\nTables and figures are in {}; delete its folder runs to measure again.\n", text,
             folder.string());
}

const bench::Registration registration{
    "schreurs", "Schreurs' grammatical evolution on BBOB functions, beside auto [FOLDER]", run};

}  // namespace schreurs
