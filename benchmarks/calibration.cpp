#include "problems/calibration.hpp"

#include <fmt/format.h>

#include <map>
#include <string>
#include <sympost/posterior/score.hpp>

#include "registry.hpp"

namespace calibration_benchmark {

using namespace sympost;
using bench::calibration::Outcome;
using bench::calibration::Tally;

void report(const std::string& title, const bench::calibration::Plan& plan) {
  const Outcome outcome = bench::calibration::run(plan);
  fmt::print("\n{}: {} simulated data sets of {} rows\n", title, plan.data_sets, plan.rows);
  fmt::print("  probability   formulas   claimed      true   standard errors\n");
  for (std::size_t b = 0; b < outcome.bins.size(); ++b) {
    const Tally& bin = outcome.bins[b];
    fmt::print("  {:.2f} - {:.2f} {:10.0f} {:9.4f} {:9.4f} {:+10.1f}\n", Outcome::edges[b],
               Outcome::edges[b + 1], bin.events, bin.expected / bin.events, bin.share(),
               bin.error());
  }
  fmt::print("  95% intervals on constants cover {:.1f}% ({:.1f}% where the truth ranks first)\n",
             100 * outcome.constants.share(), 100 * outcome.leading_constants.share());
  fmt::print("  90% intervals for a new measurement cover {:.1f}%\n",
             100 * outcome.measurements.share());
  fmt::print("  {:.0f} data sets drew a warning about their residuals\n", outcome.alarms.observed);
}

/// Fits the right form, from no start, to data with Gaussian noise of 5% of the curve's spread.
double coverage(const std::string& text, const std::map<std::string, double>& values, int rows,
                int data_sets) {
  Vocabulary vocabulary({"x"});
  const Formula truth = read_formulas({text}, vocabulary, values)[0];
  const auto forms = read_formulas({text}, vocabulary);
  const Prior prior(vocabulary);
  Tally tally;
  for (int set = 0; set < data_sets; ++set) {
    Random random(2, set);
    Dataset data{.names = {"x"}, .x = Eigen::MatrixXd(rows, 1)};
    for (double& x : data.x.reshaped()) x = random.uniform(0.2, 5);
    data.y = Evaluator(vocabulary.operators()).values(truth, Columns<double>(data.x));
    const double spread = std::sqrt((data.y.array() - data.y.mean()).square().mean());
    for (double& y : data.y) y += 0.05 * spread * random.normal();
    const Posterior posterior = score(Problem(data, prior), forms, {.threads = 1});
    for (const FittedConstant& constant : posterior.best().constants) {
      const double value = values.at(constant.name);
      tally.add(0.95, constant.sd && constant.lower <= value && constant.upper >= value);
    }
  }
  return tally.share();
}

void run(const bench::Settings& settings) {
  const int sets = settings.quick ? 50 : 2000;
  report("Constants from the g-prior (g = 100), scored by FixedGPrior{100}", {.data_sets = sets});
  report("The same data, scored by the default evidence", {.scoring = {}, .data_sets = sets});
  report("Standard normal constants, scored by the default evidence",
         {.scoring = {}, .g_prior = false, .data_sets = sets});
  fmt::print("\n95% intervals on the constants of the right form, over {} simulated data sets\n",
             sets / 2);
  const std::map<std::string, std::map<std::string, double>> laws{
      {"a*x/(b + x)", {{"a", 3}, {"b", 1.5}}},
      {"a*x**b", {{"a", 2}, {"b", 0.7}}},
      {"a*exp(-b*x) + c", {{"a", 4}, {"b", 0.8}, {"c", 1}}}};
  for (const auto& [text, values] : laws) {
    fmt::print("  {:18} 8 rows {:.1f}%   20 rows {:.1f}%   200 rows {:.1f}%\n", text,
               100 * coverage(text, values, 8, sets / 2),
               100 * coverage(text, values, 20, sets / 2),
               100 * coverage(text, values, 200, sets / 2));
  }
}

const bench::Registration registration("calibration",
                                       "whether probabilities and intervals hold on simulated data",
                                       run);

}  // namespace calibration_benchmark
