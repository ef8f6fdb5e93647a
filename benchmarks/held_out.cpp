// How often the latent engine finds formulas that its VAE has never seen, beside sampling from the
// prior. The data are simulated. `./run bench held_out tuning` uses the other set of targets, on
// which the engine's defaults were chosen.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/search/engines.hpp>
#include <sympost/search/prior_sampling.hpp>
#include <sympost/search/search.hpp>
#include <vector>

#include "registry.hpp"

namespace held_out {

using namespace sympost;

constexpr int rows = 30;
constexpr std::uint64_t evaluations = 5000;

/// Formulas of one input as their values on the rows, by which equivalents are known.
class Curves {
 public:
  explicit Curves(const Prior& prior) : evaluator_(prior.vocabulary().operators()) {}

  static Eigen::MatrixXd inputs() { return Eigen::VectorXd::LinSpaced(rows, 0.3, 4.7); }
  Eigen::VectorXd of(const Formula& formula) { return evaluator_.values(formula, columns_); }

  static bool same(const Eigen::VectorXd& curve, const Eigen::VectorXd& target) {
    return (curve - target).norm() <= 1e-9 * target.norm();
  }
  static bool among(const Eigen::VectorXd& curve, const std::vector<Eigen::VectorXd>& targets) {
    return std::ranges::any_of(targets, [&](const auto& target) { return same(curve, target); });
  }
  static double sd(const Eigen::VectorXd& curve) {
    return std::sqrt((curve.array() - curve.mean()).square().mean());
  }

 private:
  Evaluator<double> evaluator_;
  Columns<double> columns_{inputs()};
};

/// The first draws from the prior that have 7 to 14 symbols, are finite and not flat, and differ.
std::vector<Eigen::VectorXd> draw_targets(const Prior& prior, std::size_t count) {
  Curves curves(prior);
  Random random(2024);
  std::vector<Eigen::VectorXd> targets;
  while (targets.size() < count) {
    const Derivation derivation = prior.sample(random);
    const std::size_t symbols = spell(prior.grammar(), derivation).size();
    if (symbols < 7 || symbols > 14) continue;
    const Eigen::VectorXd curve = curves.of(prior.formula(derivation));
    const bool varies = Curves::sd(curve) > 1e-6 * curve.norm();
    if (std::isfinite(curve.norm()) && varies && !Curves::among(curve, targets)) {
      targets.push_back(curve);
    }
  }
  return targets;
}

GrammarVAE train_without(const Prior& prior, const std::vector<Eigen::VectorXd>& targets,
                         const bench::Settings& settings) {
  Curves curves(prior);
  LatentModelOptions<> options;
  options.corpus.keep = [&](const Derivation& derivation) {
    return !Curves::among(curves.of(prior.formula(derivation)), targets);
  };
  options.training.beta = 0.15;
  options.training.threads = settings.threads;
  if (settings.quick) options.corpus.size = options.training.steps = 100;
  return train_model(prior.grammar(), options);
}

/// Whether a search scores the target or an equivalent, on data with 1% of noise.
bool finds(const AnyEngine& engine, const Prior& prior, const Eigen::VectorXd& target,
           std::uint64_t seed, int threads) {
  Dataset data{.names = {"x"}, .x = Curves::inputs(), .y = target};
  Random random(seed, 99);
  for (double& y : data.y) y += 0.01 * Curves::sd(target) * random.normal();
  Search search(std::make_shared<const Problem>(data, prior), engine,
                {.evaluations = evaluations, .seed = seed, .threads = threads});
  Curves curves(prior);
  return std::ranges::any_of(search.run().groups, [&](const Ledger& ledger) {
    return std::ranges::any_of(ledger.entries(), [&](const LedgerEntry& entry) {
      return Curves::same(curves.of(entry.formula), target);
    });
  });
}

void run(const bench::Settings& settings) {
  const bool tuning = settings.arguments == std::vector<std::string>{"tuning"};
  detail::require(tuning || settings.arguments.empty(), "the only argument is 'tuning'");
  const Prior prior(Vocabulary({"x"}),
                    read_nltk(read_file(SYMPOST_SOURCE_DIR "/examples/grammars/pei.grammar")));
  const std::size_t count = settings.quick ? 2 : 50;
  const std::uint64_t seeds = settings.quick ? 1 : 3;
  // The two sets take turns, since later draws are the rarer curves.
  const auto targets = draw_targets(prior, 2 * count);
  const LatentModel model(train_without(prior, targets, settings));

  fmt::print("{} simulated targets of 7 to 14 symbols, kept out of training; {} seeds each.\n",
             count, seeds);
  fmt::print("Runs that scored the target or an equivalent within {} proposals:\n", evaluations);
  double baseline = 0;
  const auto report = [&](const char* name, const AnyEngine& engine) {
    double found = 0;
    for (std::size_t i = tuning ? 0 : 1; i < targets.size(); i += 2) {
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        found += finds(engine, prior, targets[i], (i * seeds) + seed, settings.threads) ? 1 : 0;
      }
    }
    if (baseline == 0) baseline = std::max(found, 1.0);
    fmt::print("  {:<44}{:>4} of {}{:>7.2f} times\n", name, found, count * seeds, found / baseline);
  };
  report("sampling from the prior", PriorSampling());
  report("latent", latent_engine({.model = model}));
  report("latent, without the explorer's process",
         latent_engine({.model = model, .explorer = {.guide = {.depth = 0}}}));
  report("latent, Pei's chain alone", latent_engine({.model = model, .chain_share = 1}));
  report("tree", tree_engine());
  report("auto, given the model", auto_engine({.model = model}));
}

const bench::Registration registration("held_out",
                                       "the latent engine on targets kept out of training", run);

}  // namespace held_out
