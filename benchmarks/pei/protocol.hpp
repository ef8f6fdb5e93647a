#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <sympost/search/latent.hpp>
#include <sympost/search/search.hpp>
#include <utility>

#include "../problems/pei.hpp"
#include "results.hpp"

// The experiment of Section 5.4 of Pei's thesis. The truth is one of the VAE's five formulas.
namespace pei {

struct ChainVariant {
  const char* name;
  bool adapt;  ///< the step size and the kernel, from the thesis's values
  bool jump;
};

inline LatentChainOptions protocol(std::size_t iterations, const ChainVariant& variant) {
  const Box box{.lower = Eigen::Vector2d(-5, -5), .upper = Eigen::Vector2d(15, 8)};
  LatentChainOptions chain{.prior_draws = 0,
                           .greedy = true,
                           .exploration = iterations * 3 / 10,
                           .burn_in = 0,
                           .start = Eigen::Vector2d(5, 8),
                           .trace_length = iterations};
  chain.sampler.leapfrog = {.step_size = 0.015, .steps = 10, .bounds = box};
  chain.sampler.adapt_step_size = variant.adapt;
  if (!variant.jump) chain.jump_share = 0;
  if (!variant.adapt) {
    chain.sampler.temperature = 1;
    chain.sampler.jitter = 0;
    chain.sampler.surrogate.learn = false;
  }
  return chain;
}

/// Stops a chain after a number of iterations, where a search would count evaluations.
struct Iterations {
  LatentChain<> chain;
  std::uint64_t count = 0;

  static std::string name() { return "latent"; }
  void prepare(const Problem& problem, const Preparation& run) { chain.prepare(problem, run); }
  void run(Island& island) {
    while (!island.done() && chain.record().iterations < count) chain.step(island);
  }
};

/// A problem, and a Character VAE of its formulas with two latent dimensions.
struct Stage {
  std::shared_ptr<const Problem> problem;
  std::shared_ptr<const LatentSpace> space;
  std::uint64_t seed = 1;

  /// Of a chain that runs for as long as its trace.
  [[nodiscard]] LatentChainRecord sample(const LatentChainOptions& options,
                                         double length = latent_length_scale) const {
    const std::uint64_t iterations = options.trace_length;
    const LatentChain chain(space, options, RBF(length));
    Search search(problem, Iterations{chain, iterations},
                  {.evaluations = 2 * iterations * (options.greedy ? 1 : options.decodes),
                   .seed = seed,
                   .threads = 1,
                   .islands = 1});
    search.run();
    return search.engines()[0].get<Iterations>()->chain.record();
  }
};

inline CharacterVAE plane_model(const Grammar<std::string>& grammar, std::vector<Derivation> corpus,
                                int max_length, const Session& session, std::uint64_t seed) {
  return train_model<CharacterVAE>(
      grammar, std::move(corpus),
      {.network = {.latent_size = 2, .max_length = max_length, .seed = seed},
       .training = {.steps = session.quick ? 100U : 600U,
                    .batch_size = 40,
                    .shards = 2,
                    .seed = seed,
                    .threads = session.threads}});
}

/// Ten simulated rows of 2*2*x+2, and a model of Dataset 1.
inline Stage dataset1_stage(const Session& session, std::uint64_t seed) {
  constexpr int rows = 10;
  Dataset data{.names = {"x"}, .x = Eigen::VectorXd::LinSpaced(rows, 0.1, 10)};
  data.y = (4 * data.x.array()) + 2;
  data.sigma.setOnes(rows);
  Random random(seed, 99);
  for (double& y : data.y) y += random.normal();
  const Prior prior(Vocabulary({"x"}), expression_grammar());
  const auto vae = plane_model(prior.grammar(), derivations(dataset1), 32, session, seed);
  return {std::make_shared<const Problem>(data, prior),
          std::make_shared<const LatentSpace>(vae, prior), seed};
}

/// Adds a run on `dataset1_stage`.
inline void judge(const LatentChainRecord& record, Criteria& criteria) {
  const Derivation truth = derivations(dataset1)[1];
  const auto holds = [&](const Derivation& derivation) {
    return static_cast<double>(
        std::ranges::count(record.trace, derivation, &GPHMCState<Derivation>::payload));
  };
  const auto hit = std::ranges::find(record.trace, truth, &GPHMCState<Derivation>::payload);
  const auto length = static_cast<double>(record.trace.size());
  const double valid = length - holds({});
  criteria.misses += hit == record.trace.end() ? 1 : 0;
  criteria.first_hit.values.push_back(
      std::min(length, static_cast<double>(hit - record.trace.begin() + 1)));
  criteria.truth_share.values.push_back(100 * holds(truth) / std::max(valid, 1.0));
  criteria.valid_share.values.push_back(100 * valid / length);
  criteria.evaluations.values.push_back(static_cast<double>(record.decodes));
}

}  // namespace pei
