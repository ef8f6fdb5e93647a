// Section 5.6 of Pei's thesis: four engines on Datasets 1 and 4, with the targets kept out of the
// VAE's training. The data are simulated.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <string>
#include <sympost/fit.hpp>
#include <sympost/search/genetic.hpp>
#include <sympost/search/sindy.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

#include "cache.hpp"
#include "pei/results.hpp"
#include "problems/pei.hpp"
#include "timing.hpp"

namespace pei {
namespace comparison {

std::vector<Target> targets() {
  std::vector<Target> all(dataset1.begin(), dataset1.end());
  all.insert(all.end(), dataset4.begin(), dataset4.end());
  return all;
}

/// Finds the formulas whose constants can bring them within 0.1% of a target's standard deviation
/// on its exact values: the targets, their equivalents, their generalisations and near misses.
class Sieve {
 public:
  explicit Sieve(const Vocabulary& vocabulary) {
    for (const Target& target : targets()) {
      scorers_.emplace_back(evenly_spaced(target, rows), vocabulary);
      tolerated_rss_.push_back(rows * std::pow(1e-3 * standard_deviation(target), 2));
    }
  }

  bool catches(const Formula& formula, const Effort& effort) {
    for (std::size_t i = 0; i < scorers_.size(); ++i) {
      Formula fitted = formula;
      if (scorers_[i].score(fitted, effort, random_, workspace_).rss < tolerated_rss_[i])
        return true;
    }
    return false;
  }

 private:
  static constexpr int rows = 32;
  std::deque<Scorer> scorers_;
  std::vector<double> tolerated_rss_;
  Random random_{1};
  ScorerWorkspace workspace_;
};

struct Corpus {
  std::vector<Derivation> draws;
  Exclusion exclusion;

  void serialize(auto& archive) { archive(draws, exclusion); }
};

/// No number of starts finds every way in which a long formula can degenerate into a target, so a
/// sample of the kept draws is fitted again from more.
Corpus sifted_corpus(const Session& session) {
  const Prior prior(Vocabulary({"x"}));
  const auto formula_for = [&](const Derivation& draw) {
    return prior.formula(prior.with_columns(draw, [] { return 0; }));
  };
  Corpus corpus{draw_corpus(PCFGSampler(prior.grammar(), 40),
                            {.size = session.quick ? 200U : 80'000U, .distinct = false})};
  Exclusion& exclusion = corpus.exclusion;
  exclusion.drawn = corpus.draws.size();
  Sieve sieve(prior.vocabulary());
  std::unordered_map<std::uint64_t, bool> caught;
  std::erase_if(corpus.draws, [&](const Derivation& draw) {
    const Formula formula = formula_for(draw);
    const auto [entry, is_new] = caught.try_emplace(formula.key());
    if (is_new) entry->second = sieve.catches(formula, {24, 100, 1e-3});
    return entry->second;
  });
  exclusion.kept = corpus.draws.size();
  exclusion.audited = exclusion.kept / 100;
  for (const Derivation& draw : std::span(corpus.draws).first(exclusion.audited)) {
    exclusion.leaks += sieve.catches(formula_for(draw), {72, 100, 1e-3}) ? 1 : 0;
  }
  return corpus;
}

/// The bytes of a model with the embedded one's shape.
std::string held_out_model(const Corpus& corpus, const Session& session) {
  return save_model(train_model<GrammarVAE>(default_grammar(), corpus.draws,
                                            {.network = embedded_model().options(),
                                             .training = {.steps = session.quick ? 20U : 7000U,
                                                          .batch_size = 192,
                                                          .shards = 2,
                                                          .learning_rate = 6e-3,
                                                          .validation_share = 0,
                                                          .threads = session.threads}}));
}

/// One draw of a problem's data, which all engines share.
struct Trial {
  Dataset training;
  Dataset test;

  Trial(const Target& target, Random random) {
    const double noise = 0.01 * standard_deviation(target);
    training = simulate(target, 200, noise, random);
    test = simulate(target, 10'000, noise, random);
  }

  /// The error is infinite if the formula is undefined on a row.
  [[nodiscard]] Answer answer(const Formula& formula, double seconds = 0) const {
    const auto error = [&](const Dataset& data) {
      const double mean_square = (values_of(formula, data.x) - data.y).array().square().mean();
      return std::isnan(mean_square) ? infinity : std::sqrt(mean_square);
    };
    return {to_text(formula, Vocabulary(training.names), {.digits = 4}), error(training),
            error(test), static_cast<double>(formula.size()), seconds};
  }

  /// The fittest individual if the engine has one, and then the most probable formula.
  [[nodiscard]] std::vector<Answer> run(FitOptions options) const {
    // The thesis's noise is even, and no engine is handed a list that holds the targets.
    options.scoring.likelihood = GaussianNoise();
    options.catalogue.emplace();
    const double began = bench::processor_seconds();
    const auto problem = make_problem(training, options);
    Search search = make_search(problem, options);
    const Posterior posterior =
        make_posterior(*problem, search.run(), {.threads = options.threads});
    const double seconds = bench::processor_seconds() - began;
    std::vector<Answer> answers;
    const Champion fittest = best_individual<GeneticProgramming>(search.engines());
    if (fittest.found()) answers.push_back(answer(fittest.formula, seconds));
    answers.push_back(answer(posterior.best().formula, seconds));
    return answers;
  }
};

/// In the order of `contestants`.
std::vector<FitOptions> entrants(const LatentModel& model) {
  const GeneticOptions genetic{
      .programs = {.functions = {"+", "-", "*", "pdiv", "sin", "cos", "exp", "plog", "psqrt"}}};
  return {{.engine = latent_engine({.model = model})},
          {.engine = auto_engine({.model = model})},
          {.islands = 1, .engine = GeneticProgramming(genetic)},
          {.engine = Sindy({.library = {.degree = 6, .terms = {"sin", "cos", "exp"}}})}};
}

}  // namespace comparison

Comparison compare_engines(const Session& session, std::uint64_t seeds) {
  using namespace comparison;
  const Corpus corpus =
      bench::cached(session.raw("corpus"), [&] { return sifted_corpus(session); });
  const LatentModel model(
      bench::cached(session.raw("model"), [&] { return held_out_model(corpus, session); }),
      "the held-out model");
  Comparison result{corpus.exclusion};
  for (const Target& target : targets()) {
    const std::size_t number = result.contests.size() + 1;
    Contest& contest = result.contests.emplace_back(Contest{target.name});
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
      const Trial trial(target, Random(seed, number));
      std::size_t place = 0;
      contest.answers[place++].push_back(trial.answer(formula_of(target)));
      for (FitOptions& options : entrants(model)) {
        options.evaluations = session.quick ? 1000 : 100'000;
        options.seed = seed;
        options.threads = session.threads;
        const auto file = session.raw(fmt::format("{}_{}_{}", contestants.at(place), number, seed));
        for (const Answer& answer : bench::cached(file, [&] { return trial.run(options); })) {
          contest.answers.at(place++).push_back(answer);
        }
      }
    }
  }
  return result;
}

}  // namespace pei
