// Sections 5.4 and 5.5 of Pei's thesis: the chain in latent spaces of two dimensions.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "cache.hpp"
#include "pei/protocol.hpp"

namespace pei {
namespace sampler {

std::size_t iterations(const Session& session) { return session.quick ? 100 : 1000; }

/// Each cell's greedy decode: one of the formulas, another one, or none.
Regions decoded_regions(const LatentSpace& space, const std::vector<Derivation>& formulas,
                        std::span<const Target> targets, Regions regions, const Session& session) {
  for (const Target& target : targets) regions.names.emplace_back(target.name);
  regions.names.insert(regions.names.end(), {"new formulas", "invalid"});
  LatentSpace::Workspace workspace;
  regions.survey(session.quick ? 20 : 120, [&](const Eigen::VectorXd& z) {
    const Derivation decoded = space.decode_greedy(z, workspace).sequence;
    return std::ranges::find(formulas, decoded) - formulas.begin() + (decoded.empty() ? 1 : 0);
  });
  return regions;
}

Cloud mean_encodings(const LatentSpace& space, const std::vector<Derivation>& formulas) {
  Cloud cloud;
  LatentSpace::Workspace workspace;
  for (const Derivation& formula : formulas) cloud.add(space.encode(formula, workspace).mean);
  return cloud;
}

Cloud positions(const LatentChainRecord& record) {
  Cloud cloud;
  for (const auto& state : record.trace) cloud.add(state.position);
  return cloud;
}

/// `LatentChain` keeps its process to itself, so this drives the same sampler by hand.
Surface surface(const Stage& stage, const Session& session, Surface result) {
  const auto chain = protocol(iterations(session), {.adapt = true, .jump = false});
  GPHMCOptions options = chain.sampler;
  options.surrogate.learn = false;
  options.surrogate.process.mean = result.zero_mean ? PriorMean::zero : PriorMean::average;
  LatentSpace::Workspace decoding;
  ScorerWorkspace scoring;
  const auto density = [&](const Eigen::VectorXd& z, Random& /*random*/) {
    DensityEstimate<Derivation> estimate{.payload =
                                             stage.space->decode_greedy(z, decoding).sequence};
    if (estimate.payload.empty()) return estimate;
    Formula formula = stage.problem->prior().formula(estimate.payload);
    estimate.log_density =
        stage.problem->scorer().frozen_score(formula, stage.seed, scoring).log_evidence;
    return estimate;
  };
  GPHMC<RBF, Derivation> explorer(RBF(result.length), chain.start, options);
  result.exploration.add(chain.start);
  for (std::uint64_t i = 0; i < chain.exploration; ++i) {
    if (explorer.explore(density).accepted) result.exploration.add(explorer.state().position);
  }
  auto frozen = explorer.freeze();
  const Derivation truth = derivations(dataset1)[1];
  const std::size_t samples = chain.trace_length - chain.exploration;
  for (std::size_t i = 0; i < samples; ++i) {
    frozen.step(density);
    result.samples.add(frozen.state().position);
    if (frozen.state().payload == truth) result.truth_share += 1 / static_cast<double>(samples);
  }

  const auto& process = frozen.surrogate().process();
  const double lowest = process.targets().minCoeff();
  const double prior_sd = process.predict(Eigen::Vector2d(1e3, 1e3)).sd;
  constexpr std::array levels{10.0, 50.0, 100.0, 200.0, 400.0};
  result.heights = {{-5, -5}, {15, 8}, {fmt::format("below {}", levels[0])}};
  for (const double level : levels) result.heights.names.push_back(fmt::format("above {}", level));
  const int side = session.quick ? 20 : 80;
  result.heights.survey(side, [&](const Eigen::VectorXd& z) {
    const auto prediction = process.predict(z);
    if (prediction.sd < prior_sd / 2) result.known_share += 1.0 / (side * side);
    return std::ranges::lower_bound(levels, prediction.mean - lowest) - levels.begin();
  });
  return result;
}

LawShares normalised(LawShares weights) {
  const double total = weights[0] + weights[1] + weights[2];
  for (double& weight : weights) weight /= total;
  return weights;
}

/// Dataset 3 in the latent space, under the mixture prior and under a flat one on [−5, 5]².
class Langmuir {
 public:
  Langmuir(const Session& session, std::uint64_t seed)
      : session_(session),
        seed_(seed),
        laws_(draw_corpus(prior_.sampler(), {.size = 3})),
        space_(std::make_shared<const LatentSpace>(
            plane_model(prior_.grammar(), langmuir_corpus(), 48, session, seed), prior_)) {
    std::ranges::sort(laws_, {},
                      [&](const auto& law) { return spell(prior_.grammar(), law).size(); });
  }

  [[nodiscard]] LangmuirStudy study() const {
    const LatentPrior mixture = exact_mixture();
    LangmuirStudy result{.inferences = {priors(mixture)},
                         .density = density_bands(mixture),
                         .decodes = decoded_regions(*space_, laws_, dataset3, box(), session_),
                         .encodings = mean_encodings(*space_, laws_)};
    Random random(seed_, 99);
    for (const Target& truth : dataset3) {
      constexpr double noise = 0.1;
      Dataset data = evenly_spaced(truth, 12);
      for (double& y : data.y) y += noise * random.normal();
      data.sigma.setConstant(data.y.size(), noise);
      const Stage stage{std::make_shared<const Problem>(data, prior_), space_, seed_};
      const auto informed = stage.sample(chain(LatentChainOptions().prior_draws));
      const auto flat = stage.sample(chain(0));
      result.inferences.push_back(
          {truth.name, exact(*stage.problem), frequencies(informed), frequencies(flat)});
      if (&truth != dataset3.data()) continue;
      result.mixture_states = positions(informed);
      result.flat_states = positions(flat);
    }
    return result;
  }

 private:
  static constexpr double reach = 5;
  static Regions box() { return {{-reach, -reach}, {reach, reach}}; }

  [[nodiscard]] LatentChainOptions chain(std::size_t prior_draws) const {
    LatentChainOptions options{.prior_draws = prior_draws,
                               .trace_length = session_.quick ? 200U : 2000U};
    options.sampler.leapfrog.bounds = {Eigen::Vector2d(-reach, -reach),
                                       Eigen::Vector2d(reach, reach)};
    return options;
  }

  [[nodiscard]] LawShares grammar_shares() const {
    LawShares shares{};
    for (std::size_t i = 0; i < 3; ++i) shares[i] = std::exp(prior_.log_probability(laws_[i]));
    return shares;
  }

  /// Eq. 4.4 in the limit of many draws.
  [[nodiscard]] LatentPrior exact_mixture() const {
    LatentSpace::Workspace workspace;
    std::vector<Encoding> encodings;
    encodings.reserve(laws_.size());
    for (const Derivation& law : laws_) encodings.push_back(space_->encode(law, workspace));
    return LatentPrior(encodings, grammar_shares());
  }

  /// What each latent prior says about the laws: ∫ p(z) p(law | z) dz, by the midpoint rule.
  [[nodiscard]] LawInference priors(const LatentPrior& mixture) const {
    LawInference result{"none", grammar_shares()};
    LatentSpace::Workspace workspace;
    box().survey(session_.quick ? 8 : 40, [&](const Eigen::VectorXd& z) {
      for (std::size_t i = 0; i < 3; ++i) {
        const double decoding = std::exp(space_->log_probability(laws_[i], z, workspace));
        result.flat[i] += decoding;
        result.mixture[i] += decoding * std::exp(mixture.log_density(z));
      }
      return 0;
    });
    result.flat = normalised(result.flat);
    result.mixture = normalised(result.mixture);
    return result;
  }

  static Regions density_bands(const LatentPrior& mixture) {
    constexpr std::array levels{0.001, 0.01, 0.03, 0.1};
    Regions bands = box();
    bands.names = {fmt::format("below {}", levels[0])};
    for (const double level : levels) bands.names.push_back(fmt::format("above {}", level));
    bands.survey(160, [&](const Eigen::VectorXd& z) {
      return std::ranges::lower_bound(levels, std::exp(mixture.log_density(z))) - levels.begin();
    });
    return bands;
  }

  [[nodiscard]] Derivation with_column(const Derivation& law) const {
    return prior_.with_columns(law, [] { return 0; });
  }

  /// With the evidence that the chains use.
  [[nodiscard]] LawShares exact(const Problem& problem) const {
    LawShares weights = grammar_shares();
    ScorerWorkspace workspace;
    for (std::size_t i = 0; i < 3; ++i) {
      Formula formula = prior_.formula(with_column(laws_[i]));
      weights[i] *= std::exp(problem.scorer().frozen_score(formula, seed_, workspace).log_evidence);
    }
    return normalised(weights);
  }

  [[nodiscard]] LawShares frequencies(LatentChainRecord record) const {
    LawShares shares{};
    for (std::size_t i = 0; i < 3; ++i) {
      shares[i] = static_cast<double>(record.frequencies[with_column(laws_[i])]) /
                  static_cast<double>(record.samples);
    }
    return shares;
  }

  Session session_;
  std::uint64_t seed_;
  Prior prior_{Vocabulary({"x"}), langmuir_grammar()};
  std::vector<Derivation> laws_;
  std::shared_ptr<const LatentSpace> space_;
};

}  // namespace sampler

LatentMap map_space(const Session& session) {
  using namespace sampler;
  return bench::cached(session.raw("map"), [&] {
    const Stage stage = dataset1_stage(session, 1);
    const auto formulas = derivations(dataset1);
    return LatentMap{
        decoded_regions(*stage.space, formulas, dataset1, {{-5, -5}, {15, 8}}, session),
        decoded_regions(*stage.space, formulas, dataset1, {{-3, -3}, {3, 3}}, session),
        positions(stage.sample(protocol(iterations(session), {.adapt = true, .jump = false}))),
        mean_encodings(*stage.space, formulas)};
  });
}

std::vector<ProcessSetting> vary_process(const Session& session) {
  return bench::cached(session.raw("process"), [&] {
    std::vector<ProcessSetting> settings{{true, 0.5}};
    for (const double length : {0.3, 0.5, 1.0, 1.5, 3.0, 5.0, 0.0}) {
      settings.push_back({false, length});
    }
    for (std::uint64_t seed = 1; seed <= (session.quick ? 1U : 10U); ++seed) {
      const Stage stage = dataset1_stage(session, seed);
      for (ProcessSetting& setting : settings) {
        for (const bool jump : {false, true}) {
          auto options = protocol(sampler::iterations(session), {.adapt = true, .jump = jump});
          SurrogateOptions& surrogate = options.sampler.surrogate;
          surrogate.learn = setting.length == 0;
          surrogate.process.mean = setting.zero_mean ? PriorMean::zero : PriorMean::average;
          judge(stage.sample(options, surrogate.learn ? latent_length_scale : setting.length),
                jump ? setting.with_jumps : setting.without_jumps);
        }
      }
    }
    return settings;
  });
}

Surfaces survey_surfaces(const Session& session) {
  using namespace sampler;
  return bench::cached(session.raw("surfaces"), [&] {
    const Stage stage = dataset1_stage(session, 1);
    Surfaces result{decoded_regions(*stage.space, derivations(dataset1), dataset1,
                                    {{-5, -5}, {15, 8}}, session)};
    for (const double length : {0.5, 3.0}) {
      result.surfaces.push_back(surface(stage, session, {true, length}));
    }
    for (const double length : {0.3, 0.5, 1.0, 1.5, 3.0, 5.0}) {
      result.surfaces.push_back(surface(stage, session, {false, length}));
    }
    return result;
  });
}

std::vector<LangmuirStudy> study_langmuir(const Session& session) {
  std::vector<LangmuirStudy> studies;
  for (std::uint64_t seed = 1; seed <= (session.quick ? 1U : 5U); ++seed) {
    studies.push_back(bench::cached(session.raw(fmt::format("langmuir_{}", seed)),
                                    [&] { return sampler::Langmuir(session, seed).study(); }));
  }
  return studies;
}

}  // namespace pei
