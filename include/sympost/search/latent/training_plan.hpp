#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <sympost/model/prior.hpp>
#include <sympost/search/latent/training.hpp>

namespace sympost::detail {

/// A network and a number of steps that suit a language and a budget. The budget is a count of
/// work, so the model depends on neither the clock nor the threads.
struct TrainingPlan {
  LatentModelOptions<> options;
  bool worthwhile = false;

  TrainingPlan(const Prior& prior, double work, std::uint64_t seed) {
    const std::size_t shortest = prior.grammar().min_rules(RuleSet::start());
    const std::size_t cap = std::min(prior.max_rules(), std::max<std::size_t>(40, 2 * shortest));
    const PCFGSampler sampler(prior.grammar(), cap);
    const auto pilot = draw_corpus(sampler, {.size = pilot_size, .distinct = false});
    double length = 0;
    double entropy = sampler.log_mass();
    for (const Derivation& derivation : pilot) {
      length += static_cast<double>(derivation.size()) / pilot_size;
      entropy -= prior.grammar().log_probability(derivation) / pilot_size;
    }
    const auto distinct = static_cast<double>(std::set(pilot.begin(), pilot.end()).size());
    const double enough = 100 + (8 * distinct);

    const bool large = distinct > 100 && work > 2000 * step_work(length, 64);
    const int width = large ? 64 : 32;
    const double steps = std::clamp(work / step_work(length, width), 1.0, enough);
    worthwhile = steps >= std::min(enough, 400.0);
    options.network = {.latent_size = static_cast<int>(std::clamp(std::ceil(entropy), 2.0, 16.0)),
                       .max_length = static_cast<int>(cap),
                       .encoder_width = 3 * width / 2,
                       .decoder_width = width,
                       .seed = seed};
    options.training = {.steps = static_cast<std::uint64_t>(steps),
                        .batch_size = batch_size,
                        .shards = 2,
                        .learning_rate = 0.012,
                        .validation_share = 0,
                        .seed = seed};
    options.corpus.size = std::min(options.corpus.size, options.training.steps * batch_size);
    options.corpus.distinct = false;  // a short training is best spent on the probable formulas
    options.corpus.seed = seed;
  }

 private:
  static constexpr std::size_t pilot_size = 1000;
  static constexpr std::size_t batch_size = 64;

  static double step_work(double length, double width) {
    return 1e5 + (batch_size * length * (800 + (width * width / 3)));
  }
};

}  // namespace sympost::detail
