// Section 5.6 of Pei's thesis in its own configuration: GP-HMC in the plane of a Character VAE,
// with greedy decodes and no fitted constants. The data are simulated.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "cache.hpp"
#include "pei/protocol.hpp"
#include "pei/report.hpp"

namespace pei::original {

constexpr int max_length = 48;  ///< in symbols and in rules; Nguyen-4 has 41 and 42
constexpr double noise = 0.3;

CharacterVAE model_of(std::vector<Derivation> corpus, const Session& session) {
  return train_model<CharacterVAE>(extended_grammar(), std::move(corpus),
                                   {.network = {.latent_size = 2,
                                                .max_length = max_length,
                                                .embedding_size = 32,
                                                .encoder_layers = 3,
                                                .decoder_layers = 3},
                                    .training = {.steps = session.quick ? 10U : 1500U,
                                                 .batch_size = 32,
                                                 .shards = 1,
                                                 .learning_rate = 2e-3,
                                                 .validation_share = 0,
                                                 .threads = session.threads}});
}

/// Infinite if the formula is undefined on a row.
double rmse(const Formula& formula, const Dataset& data) {
  const double mean_square = (values_of(formula, data.x) - data.y).array().square().mean();
  return std::isnan(mean_square) ? infinity : std::sqrt(mean_square);
}

/// Draws from the grammar, less any within 0.1% of a target's standard deviation from it.
std::vector<Derivation> corpus_without_targets(const Prior& prior, const Session& session) {
  std::vector<std::pair<Dataset, double>> targets;
  for (const auto set : std::array<std::span<const Target>, 2>{dataset1, dataset4}) {
    for (const Target& target : set) {
      targets.emplace_back(evenly_spaced(target, 32), 1e-3 * standard_deviation(target));
    }
  }
  const auto keep = [&](const Derivation& draw) {
    const Formula formula = prior.formula(draw);
    return spell(prior.grammar(), draw).size() <= max_length &&
           std::ranges::none_of(targets, [&](const auto& target) {
             return rmse(formula, target.first) < target.second;
           });
  };
  return draw_corpus(PCFGSampler(prior.grammar(), 32),
                     {.size = session.quick ? 100 : corpus_size, .distinct = false, .keep = keep});
}

/// 100 evenly spaced rows, split 80:20 at random.
struct Trial {
  Dataset training;
  Dataset test;

  Trial(const Target& target, Random random) {
    Dataset all = evenly_spaced(target, 100);
    for (double& y : all.y) y += noise * random.normal();
    std::vector<Eigen::Index> order(all.y.size());
    std::iota(order.begin(), order.end(), 0);
    random.shuffle(order);
    all.sigma.setConstant(all.y.size(), noise);
    training = all.subset(std::span(order).first(80));
    test = all.subset(std::span(order).subspan(80));
  }
};

/// The lower one, of an even number; infinite of none.
double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.empty() ? infinity : values[(values.size() - 1) / 2];
}

/// For each seed, the medians over a chain's valid samples.
struct Medians {
  std::vector<double> training_rmse, test_rmse, length;
  int found = 0;  ///< the seeds whose test error is within 10% of the true formula's

  void add(const LatentChainRecord& record, const Prior& prior, const Trial& trial,
           const Target& target) {
    Medians samples;
    for (const auto& [derivation, count] : record.frequencies) {
      if (derivation.empty()) continue;
      const Formula formula = prior.formula(derivation);
      const auto symbols = prior.grammar().yield(derivation);
      const auto nodes = std::ssize(symbols) - (2 * std::ranges::count(symbols, "("));
      samples.training_rmse.insert(samples.training_rmse.end(), count,
                                   rmse(formula, trial.training));
      samples.test_rmse.insert(samples.test_rmse.end(), count, rmse(formula, trial.test));
      samples.length.insert(samples.length.end(), count, static_cast<double>(nodes));
    }
    training_rmse.push_back(median(samples.training_rmse));
    test_rmse.push_back(median(samples.test_rmse));
    length.push_back(median(samples.length));
    found += test_rmse.back() <= 1.1 * rmse(formula_of(target), trial.test) ? 1 : 0;
  }
  void serialize(auto& archive) { archive(training_rmse, test_rmse, length, found); }
};

Medians sample(const Target& target, std::size_t number, const Prior& prior,
               const std::shared_ptr<const LatentSpace>& space, bool plain,
               const Session& session) {
  auto chain = protocol(session.quick ? 20 : 1000, {.adapt = !plain, .jump = !plain});
  chain.sampler.leapfrog.steps = 100;
  Medians result;
  for (std::uint64_t seed = 1; seed <= (session.quick ? 1U : 5U); ++seed) {
    const Trial trial(target, Random(seed, number));
    const Stage stage{std::make_shared<const Problem>(trial.training, prior), space, seed};
    result.add(stage.sample(chain), prior, trial, target);
  }
  return result;
}

reports::Report report(const Session& session, const reports::Arguments& /*unused*/) {
  const Prior prior(Vocabulary({"x"}), extended_grammar(), max_length);
  const auto space_of = [&](const std::string& name, const auto& corpus) {
    const std::string bytes = bench::cached(
        session.raw("original_" + name), [&] { return save_model(model_of(corpus(), session)); });
    return std::make_shared<const LatentSpace>(load_model<CharacterVAE>(bytes, name), prior);
  };
  const auto held_out =
      space_of("held_out", [&] { return corpus_without_targets(prior, session); });
  std::string table =
      "Median RMSE in training / in testing (median length), and the seeds that found the "
      "truth:\n" +
      reports::heading({"problem", "its encoding decodes to it", "trained on the targets",
                        "and with jumps", "targets kept out", "and with jumps"});
  std::size_t number = 0;
  for (const auto set : std::array<std::span<const Target>, 2>{dataset1, dataset4}) {
    const auto formulas = derivations(set, prior.grammar());
    const auto taught =
        space_of(fmt::format("from_{}", number + 1), [&] { return std::vector(formulas); });
    LatentSpace::Workspace workspace;
    for (std::size_t i = 0; i < set.size(); ++i) {
      ++number;
      const Eigen::VectorXd z = taught->encode(formulas[i], workspace).mean;
      const bool held = taught->decode_greedy(z, workspace).sequence == formulas[i];
      std::vector<std::string> cells{set[i].name, held ? "yes" : "no"};
      for (const auto& space : {taught, held_out}) {
        for (const bool plain : {true, false}) {
          const Medians runs =
              bench::cached(session.raw(fmt::format("original_{}_{}", number, cells.size())),
                            [&] { return sample(set[i], number, prior, space, plain, session); });
          cells.push_back(fmt::format("{:.4g} / {:.4g} ({}), {}", median(runs.training_rmse),
                                      median(runs.test_rmse), median(runs.length), runs.found));
        }
      }
      table += reports::row(cells);
    }
  }
  return {table};
}

const bench::Registration registration = reports::experiment(
    "pei_original", "Pei's comparison in its own configuration [FOLDER]", report);

}  // namespace pei::original
