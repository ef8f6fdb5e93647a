#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/search/engine.hpp>
#include <sympost/search/latent/guide.hpp>
#include <sympost/vae/latent_prior.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct LatentChainOptions {
  /// The draws from the prior whose encodings make the latent prior (Eq. 4.4). With 0, it is flat
  /// within `sampler.leapfrog.bounds`.
  std::size_t prior_draws = 256;
  int decodes = 4;      ///< for each estimate of the likelihood (Eq. 4.5)
  bool greedy = false;  ///< takes the one most probable decode instead
  /// Of the iterations, those that propose a draw from the latent prior instead of following a
  /// trajectory. Unless it is 0, so does the first third of the exploration. The thesis has none,
  /// but no trajectory crosses between distant encodings.
  double jump_share = 0.25;
  std::uint64_t exploration = 100;  ///< iterations that build the surrogate
  std::uint64_t burn_in = 20;       ///< iterations after those that are not samples either
  Eigen::VectorXd start;            ///< if empty, a draw from the latent prior
  std::size_t trace_length = 0;     ///< the states of so many first iterations are kept
  /// The seed comes from the island.
  GPHMCOptions sampler{.leapfrog = {.step_size = 0.05, .steps = 10},
                       .surrogate = {.learning = {.evaluations = 12}, .max_points = 96}};
};

/// What a `LatentChain` has done. Derivations have their columns, and an empty one stands for a
/// state without a valid decode.
struct LatentChainRecord {
  /// Past this many distinct derivations, further ones are counted in `samples` alone.
  static constexpr std::size_t max_frequencies = 20'000;

  std::uint64_t iterations = 0;
  std::uint64_t accepted = 0;
  std::uint64_t decodes = 0;
  std::uint64_t invalid_decodes = 0;
  std::uint64_t samples = 0;  ///< the iterations after burn-in
  std::map<Derivation, std::uint64_t> frequencies;
  std::vector<GPHMCState<Derivation>> trace;

  void serialize(auto& archive) {
    archive(iterations, accepted, decodes, invalid_decodes, samples, frequencies, trace);
  }
};

/// Pei's sampler: GP-HMC on g(z) = p(z) Σₑ p(e | z) evidence(e), where p(z) is the mixture of the
/// encodings of draws from the prior, and the columns of e are uniform. The sum is estimated from a
/// few decodes, and a sample is one of them, drawn in proportion to its evidence. The process
/// learns only the sum; p(z) enters the potential exactly.
template <CovarianceKernel Kernel = RBF>
class LatentChain {
 public:
  explicit LatentChain(std::shared_ptr<const LatentSpace> space, LatentChainOptions options = {},
                       Kernel kernel = Kernel(latent_length_scale))
      : space_(detail::required_space(std::move(space))),
        options_(std::move(options)),
        kernel_(std::move(kernel)) {
    using detail::require;
    require(options_.decodes > 0, "decodes must be positive");
    require(options_.jump_share >= 0 && options_.jump_share <= 1, "jump_share must be from 0 to 1");
    require(options_.exploration > 0, "exploration must be positive");
    require(options_.start.size() == 0 || options_.start.size() == space_->dimension(),
            "the start must have the model's latent size");
    const auto& [lower, upper] = options_.sampler.leapfrog.bounds;
    options_.sampler.leapfrog.check_sizes(space_->dimension());
    require(options_.prior_draws > 0 || (lower.size() > 0 && std::isfinite((upper - lower).sum())),
            "a flat latent prior needs finite bounds");
    detail::check_kernel_dimension(kernel_, space_->dimension());
  }

  static std::string name() { return "latent"; }
  [[nodiscard]] const LatentChainRecord& record() const { return record_; }
  /// Null if it is flat.
  [[nodiscard]] const LatentPrior* latent_prior() const { return prior_.get(); }

  /// The most that the next iteration takes; the first also evaluates its start.
  [[nodiscard]] std::uint64_t evaluations_per_step() const {
    return static_cast<std::uint64_t>(decodes()) * (sampler_ ? 1 : 2);
  }

  void prepare(const Problem& problem, const Preparation& run) {
    if (options_.prior_draws == 0) return;
    const auto held = [&](const Derivation& derivation) { return space_->holds(derivation); };
    std::vector<Encoding> encodings;
    for (const Derivation& draw : draw_corpus(
             problem.prior().sampler(),
             {.size = options_.prior_draws, .distinct = false, .keep = held, .seed = run.seed})) {
      encodings.push_back(space_->encode(draw, workspace_));
    }
    detail::require(
        !encodings.empty(),
        "the grammar's formulas are too long for the model, or use rules that it lacks");
    prior_ = std::make_shared<const LatentPrior>(encodings);
    workspace_.work = 0;
  }

  void run(Island& island) {
    while (!island.done()) step(island);
  }

  /// One iteration, even if the island has fewer evaluations left than that takes.
  void step(Island& island) {
    if (!sampler_) begin(island.random());
    const auto likelihood = [&](const Eigen::VectorXd& z, Random& random) {
      return estimate(island, z, random);
    };
    const auto known = [&](const Eigen::VectorXd& z, Eigen::VectorXd& gradient) {
      return prior_potential(z, gradient);
    };
    if (record_.iterations == options_.exploration) {
      workspace_.work += learning_work();
      frozen_.emplace(sampler_->freeze(known));
    }
    const std::uint64_t decodes_before = record_.decodes;
    Transition transition;
    if (!jumps(island.random())) {
      transition =
          frozen_ ? frozen_->step(likelihood, known) : sampler_->explore(likelihood, known);
    } else if (const auto z = draw_from_prior(island.random())) {
      transition = frozen_ ? frozen_->jump(likelihood, *z) : sampler_->jump(likelihood, *z);
    }
    if (record_.decodes == decodes_before) island.count();
    if (!frozen_) workspace_.work += exploring_work();
    note(transition, frozen_ ? frozen_->state() : sampler_->state());
    island.add_work(std::exchange(workspace_.work, 0));
  }

  /// The samplers are made before they are loaded, since a kernel need not store all of itself.
  template <class Archive>
  void serialize(Archive& archive) {
    bool frozen = frozen_.has_value();
    archive(record_, frozen);
    if (record_.iterations == 0) return;
    if constexpr (Archive::loading) {
      Random unused;
      begin(unused);
    }
    archive(sampler_.value());
    if (!frozen) return;
    if constexpr (Archive::loading) frozen_.emplace(Sampler(*sampler_).freeze());
    archive(frozen_.value());
  }

 private:
  using Sampler = GPHMC<Kernel, Derivation>;
  static constexpr int max_start_draws = 10'000;

  [[nodiscard]] int decodes() const { return options_.greedy ? 1 : options_.decodes; }

  /// Until the surrogate has seen the whole space, it has little to steer by.
  bool jumps(Random& random) const {
    if (record_.iterations == 0 || options_.jump_share == 0) return false;
    return record_.iterations < options_.exploration / 3 || random.chance(options_.jump_share);
  }

  void begin(Random& random) {
    GPHMCOptions options = options_.sampler;
    options.seed = random();
    Eigen::VectorXd start = options_.start;
    for (int tries = 0; start.size() == 0; ++tries) {
      detail::require(tries < max_start_draws,
                      "the latent prior has next to no mass within the bounds");
      start = draw_from_prior(random).value_or(Eigen::VectorXd());
    }
    sampler_.emplace(kernel_, start, std::move(options));
  }

  /// Nothing if the draw falls outside the bounds.
  std::optional<Eigen::VectorXd> draw_from_prior(Random& random) const {
    const auto& [lower, upper] = options_.sampler.leapfrog.bounds;
    Eigen::VectorXd z = prior_ ? prior_->sample(random) : lower;
    for (Eigen::Index i = 0; i < lower.size(); ++i) {
      if (!prior_) z[i] = random.uniform(lower[i], upper[i]);
      if (z[i] < lower[i] || z[i] > upper[i]) return std::nullopt;
    }
    return z;
  }

  /// Each call stands for a leapfrog step, and counts the surrogate's work in it too.
  double prior_potential(const Eigen::VectorXd& z, Eigen::VectorXd& gradient) {
    workspace_.work += detail::leapfrog_work(options_.prior_draws + design_size(), z.size());
    if (!prior_) return FlatPotential()(z, gradient);
    const double log_density = prior_->log_density(z, gradient);
    gradient *= -1;
    return -log_density;
  }

  DensityEstimate<Derivation> estimate(Island& island, const Eigen::VectorXd& z, Random& random) {
    const Prior& prior = island.prior();
    const auto column = [&] { return random.below(prior.vocabulary().columns().size()); };
    DensityEstimate<Derivation> result;
    for (int m = 0; m < decodes(); ++m) {
      const Decoded decoded = options_.greedy ? space_->decode_greedy(z, workspace_)
                                              : space_->decode(z, random, workspace_);
      ++record_.decodes;
      if (decoded.sequence.empty()) {
        ++record_.invalid_decodes;
        island.count();
        continue;
      }
      Derivation derivation = prior.with_columns(decoded.sequence, column);
      const double log_evidence = island.log_evidence(derivation);
      result.log_density = log_add(result.log_density, log_evidence);
      // Replacing with this probability leaves each decode chosen in proportion to its evidence.
      if (random.chance(std::exp(log_evidence - result.log_density))) {
        result.payload = std::move(derivation);
      }
    }
    result.log_density -= std::log(decodes());
    return result;
  }

  void note(const Transition& transition, const GPHMCState<Derivation>& state) {
    record_.accepted += transition.accepted ? 1 : 0;
    if (record_.trace.size() < options_.trace_length) record_.trace.push_back(state);
    if (++record_.iterations <= options_.exploration + options_.burn_in) return;
    ++record_.samples;
    if (record_.frequencies.size() < LatentChainRecord::max_frequencies ||
        record_.frequencies.contains(state.payload)) {
      ++record_.frequencies[state.payload];
    }
  }

  [[nodiscard]] std::uint64_t design_size() const { return sampler_->surrogate().process().size(); }

  [[nodiscard]] std::uint64_t learning_work() const {
    const SurrogateOptions& surrogate = options_.sampler.surrogate;
    const std::uint64_t n = design_size();
    return surrogate.learn ? surrogate.learning.evaluations * n * n * (30 + (n / 4)) : 0;
  }

  /// The sd along a trajectory, and a share of the learning that comes with each growth by half.
  [[nodiscard]] std::uint64_t exploring_work() const {
    const std::uint64_t n = design_size();
    return (options_.sampler.leapfrog.steps * n * (10 + (n / 4))) +
           (3 * learning_work() / (record_.iterations + 10));
  }

  std::shared_ptr<const LatentSpace> space_;
  LatentChainOptions options_;
  Kernel kernel_;
  std::shared_ptr<const LatentPrior> prior_;
  std::optional<Sampler> sampler_;
  std::optional<FrozenGPHMC<Kernel, Derivation>> frozen_;
  LatentChainRecord record_;
  LatentSpace::Workspace workspace_;
};

}  // namespace sympost
