#include <support/catch.hpp>
#include <support/exact_posterior.hpp>

#include "fixtures.hpp"

namespace latent_chain_test {

using namespace sympost;
using namespace latent_fixtures;

/// What the midpoint rule makes of p(z) p(e | z) evidence(e) on a square, summed over every e.
struct Quadrature {
  exact::Distribution derivations;
  Eigen::Vector2d mean = Eigen::Vector2d::Zero();
};

constexpr double half_width = 4;

Quadrature integrate(const Problem& problem, const LatentSpace& space, const LatentPrior* mixture) {
  const Prior& prior = problem.prior();
  const exact::LogEvidence log_evidence = exact::frozen_evidence(problem);
  std::map<Derivation, exact::Distribution> by_rules;  // evidence × the chance of the columns
  exact::for_each_derivation(prior, [&](const Derivation& derivation, double) {
    const auto vars = static_cast<double>(derivation.size() - prior.size(derivation));
    by_rules[prior.without_columns(derivation)][derivation] =
        std::exp(log_evidence(derivation)) * std::pow(0.5, vars);
  });
  constexpr int cells = 64;
  const auto midpoint = [](int i) { return half_width * (((2.0 * i + 1) / cells) - 1); };
  Quadrature result;
  LatentSpace::Workspace workspace;
  double total = 0;
  for (int cell = 0; cell < cells * cells; ++cell) {
    const Eigen::VectorXd z = Eigen::Vector2d(midpoint(cell / cells), midpoint(cell % cells));
    const double log_prior = mixture != nullptr ? mixture->log_density(z) : 0;
    for (const auto& [bare, weights] : by_rules) {
      const double density = std::exp(log_prior + space.log_probability(bare, z, workspace));
      for (const auto& [derivation, weight] : weights) {
        result.derivations[derivation] += density * weight;
        result.mean += density * weight * z;
        total += density * weight;
      }
    }
  }
  result.mean /= total;
  return result;
}

struct Chains {
  std::vector<exact::Visits> visits;
  std::vector<Eigen::Vector2d> means;

  /// In standard errors.
  [[nodiscard]] double error_of_mean(const Eigen::Vector2d& truth) const {
    Eigen::Array2d sum = Eigen::Array2d::Zero();
    Eigen::Array2d squares = sum;
    for (const Eigen::Vector2d& mean : means) {
      sum += (mean - truth).array();
      squares += (mean - truth).array().square();
    }
    const auto n = static_cast<double>(means.size());
    return (sum.abs() / (n * (squares - (sum.square() / n)) / (n - 1)).sqrt()).maxCoeff();
  }
};

TEST_CASE("Pei's chain samples g(z), as a quadrature in two dimensions gives it", "[latent]") {
  const auto problem = doubtful_problem();
  const auto space = small_space(problem->prior(), 200);
  const Eigen::VectorXd corner = Eigen::Vector2d::Constant(half_width);
  LatentChainOptions options{
      .prior_draws = 32, .decodes = 2, .exploration = 20, .trace_length = 9999};
  options.jump_share = GENERATE(0.0, 0.5);
  options.sampler.leapfrog = {.step_size = 0.25, .steps = 5, .bounds = {-corner, corner}};
  options.sampler.adapt_step_size = false;
  Search search(problem, LatentChain(space, options),
                {.evaluations = 80'000, .threads = 1, .islands = 40});
  search.run();

  Chains chains;
  for (const AnyEngine& engine : search.engines()) {
    const LatentChainRecord& record = engine.get<LatentChain<>>()->record();
    chains.visits.push_back(record.frequencies);
    Eigen::Vector2d& mean = chains.means.emplace_back(Eigen::Vector2d::Zero());
    for (const auto& state : std::span(record.trace).last(record.samples)) mean += state.position;
    mean /= static_cast<double>(record.samples);
  }
  const LatentPrior* mixture = search.engines()[0].get<LatentChain<>>()->latent_prior();
  const Quadrature truth = integrate(*problem, *space, mixture);
  CHECK(exact::worst_error(truth.derivations, chains.visits) < exact::tolerance);
  CHECK(chains.error_of_mean(truth.mean) < exact::tolerance);

  const Quadrature without_prior = integrate(*problem, *space, nullptr);
  CHECK(exact::worst_error(without_prior.derivations, chains.visits) > exact::tolerance);
}

TEST_CASE("a Character VAE's invalid decodes are counted, and never scored", "[latent]") {
  const auto problem = doubtful_problem();
  const LatentChain chain(small_space<CharacterVAE>(problem->prior(), 0), {.decodes = 1});
  Search search(problem, chain, {.evaluations = 80, .threads = 1, .islands = 1});
  CHECK(search.run().run.evaluations == 80);
  const LatentChainRecord& record = search.engines()[0].get<LatentChain<>>()->record();
  CHECK(record.invalid_decodes > 40);
  CHECK(search.findings().groups[0].size() <= record.decodes - record.invalid_decodes);
}

TEST_CASE("a greedy chain's formula is a function of its position", "[latent]") {
  const auto problem = doubtful_problem();
  const auto space = small_space(problem->prior(), 100);
  Search search(problem, LatentChain(space, {.greedy = true, .trace_length = 50}),
                {.evaluations = 60, .threads = 1, .islands = 1});
  search.run();
  const LatentChainRecord& record = search.engines()[0].get<LatentChain<>>()->record();
  REQUIRE(record.trace.size() == 50);
  LatentSpace::Workspace workspace;
  for (const auto& state : record.trace) {
    CHECK(problem->prior().without_columns(state.payload) ==
          space->decode_greedy(state.position, workspace).sequence);
  }
}

TEST_CASE("a chain refuses options that make no sense", "[latent]") {
  const auto space = small_space(doubtful_problem()->prior(), 0);
  const auto refused = [&](const LatentChainOptions& options) {
    return refusal([&] { return LatentChain(space, options); });
  };
  CHECK_THAT(refused({.prior_draws = 0}), mentions("finite bounds"));
  CHECK_THAT(refused({.decodes = 0}), mentions("decodes"));
  CHECK_THAT(refused({.start = Eigen::VectorXd::Zero(3)}), mentions("latent size"));
  CHECK_THAT(refusal([] { return LatentChain(nullptr); }), mentions("null"));
}

}  // namespace latent_chain_test
