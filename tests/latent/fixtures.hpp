#pragma once

#include <memory>
#include <support/simulate.hpp>
#include <sympost/search/latent.hpp>
#include <sympost/search/search.hpp>

namespace latent_fixtures {

using namespace sympost;

/// Few enough derivations to enumerate, and data so noisy that many of them stay probable.
inline std::shared_ptr<const Problem> doubtful_problem(std::size_t max_rules = 4) {
  const Dataset data = simulate(
      {.formula = "x + y", .names = {"x", "y"}, .rows = 4, .noise = 2.5, .error_bars = true});
  return problem_of(data,
                    "S -> T [0.5] | S '+' T [0.3] | S '*' T [0.2]\n"
                    "T -> 'var' [0.6] | '2' [0.3] | 'exp' '(' 'var' ')' [0.1]",
                    max_rules);
}

template <class VAE = GrammarVAE>
std::shared_ptr<const LatentSpace> small_space(const Prior& prior, std::uint64_t steps) {
  const LatentModelOptions<VAE> options{
      .network = {.latent_size = 2, .max_length = 10, .encoder_width = 16, .decoder_width = 16},
      .corpus = {.size = 1000, .distinct = false},
      .training = {.steps = steps, .batch_size = 32, .shards = 1, .beta = 0.7, .threads = 1}};
  if (steps == 0)
    return std::make_shared<LatentSpace>(VAE(prior.grammar(), options.network), prior);
  std::vector<Derivation> corpus = draw_corpus(prior.sampler(), options.corpus);
  return std::make_shared<LatentSpace>(train_model(prior.grammar(), corpus, options), prior);
}

/// All that a search found, as bytes to compare.
inline std::string bytes_of(const Findings& findings) {
  Writer writer({"findings"});
  writer(findings.groups, findings.run.evaluations);
  return std::move(writer).finish();
}

inline Ledger merged(const Findings& findings) {
  Ledger all = findings.groups[0];
  all.merge(findings.groups[1]);
  return all;
}

}  // namespace latent_fixtures
