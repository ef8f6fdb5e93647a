#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <sympost/model/prior.hpp>
#include <sympost/search/latent/training.hpp>

namespace sympost::detail {

/// Round numbers that were set with the example grammars in view. Work is in about nanoseconds.
struct TrainingPlanTuning {
  static constexpr std::size_t pilot_size = 1000;  ///< draws that measure the language
  static constexpr std::size_t usual_length = 40;  ///< in rules, unless the grammar needs more
  /// The steps that are enough: these, and so many for each distinct formula of the pilot.
  static constexpr double base_steps = 100;
  static constexpr double steps_per_formula = 8;
  static constexpr double useful_steps =
      400;  ///< fewer are not worth taking, unless they are enough
  /// The wide network takes so many distinct formulas in the pilot, and the work for so many steps.
  static constexpr double large_language = 100;
  static constexpr double large_steps = 2000;
  static constexpr int large_width = 64;
  static constexpr int small_width = 32;
  static constexpr double min_latent_size = 2;
  static constexpr double max_latent_size = 16;
  static constexpr std::size_t batch_size = 64;
  static constexpr std::size_t shards = 2;
  static constexpr double learning_rate = 0.012;
  static constexpr double step_work = 1e5;
  static constexpr double rule_work = 800;  ///< beside the recurrent layer's
};

/// A network and a number of steps that suit a language and a budget. The budget is a count of
/// work, so the model depends on neither the clock nor the threads.
struct TrainingPlan {
  LatentModelOptions<> options;
  bool worthwhile = false;

  TrainingPlan(const Prior& prior, double work, std::uint64_t seed) {
    const std::size_t shortest = prior.grammar().min_rules(RuleSet::start());
    const std::size_t cap =
        std::min(prior.max_rules(), std::max<std::size_t>(Tuning::usual_length, 2 * shortest));
    const PCFGSampler sampler(prior.grammar(), cap);
    const auto pilot = draw_corpus(sampler, {.size = Tuning::pilot_size, .distinct = false});
    double length = 0;
    double entropy = sampler.log_mass();
    for (const Derivation& derivation : pilot) {
      length += static_cast<double>(derivation.size()) / Tuning::pilot_size;
      entropy -= prior.grammar().log_probability(derivation) / Tuning::pilot_size;
    }
    const auto distinct = static_cast<double>(std::set(pilot.begin(), pilot.end()).size());
    const double enough = Tuning::base_steps + (Tuning::steps_per_formula * distinct);

    const bool large = distinct > Tuning::large_language &&
                       work > Tuning::large_steps * step_work(length, Tuning::large_width);
    const int width = large ? Tuning::large_width : Tuning::small_width;
    const double steps = std::clamp(work / step_work(length, width), 1.0, enough);
    worthwhile = steps >= std::min(enough, Tuning::useful_steps);
    options.network = {.latent_size = static_cast<int>(std::clamp(
                           std::ceil(entropy), Tuning::min_latent_size, Tuning::max_latent_size)),
                       .max_length = static_cast<int>(cap),
                       .encoder_width = 3 * width / 2,
                       .decoder_width = width,
                       .seed = seed};
    options.training = {.steps = static_cast<std::uint64_t>(steps),
                        .batch_size = Tuning::batch_size,
                        .shards = Tuning::shards,
                        .learning_rate = Tuning::learning_rate,
                        .validation_share = 0,
                        .seed = seed};
    options.corpus.size =
        std::min(options.corpus.size, options.training.steps * Tuning::batch_size);
    options.corpus.distinct = false;  // a short training is best spent on the probable formulas
    options.corpus.seed = seed;
  }

 private:
  using Tuning = TrainingPlanTuning;

  static double step_work(double length, double width) {
    return Tuning::step_work +
           (Tuning::batch_size * length * (Tuning::rule_work + (width * width / 3)));
  }
};

}  // namespace sympost::detail
