#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <sympost/gaussian_process/gaussian_process.hpp>
#include <sympost/mcmc/leapfrog.hpp>
#include <sympost/posterior/ledger.hpp>
#include <sympost/search/latent/space.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The length scale of the default kernel, in units of the latent prior's standard deviation.
inline constexpr double latent_length_scale = 3;

struct LatentGuideOptions {
  std::size_t best = 48;    ///< the ledger's most probable formulas that the process is fitted to
  std::size_t others = 48;  ///< and so many of the rest
  double depth = 3;         ///< of the potential at the best formula, in nats; 0 turns it off
  int steps = 3;            ///< leapfrog steps in a trajectory
};

namespace detail {

/// Two fits whose log evidences differ by less are taken for one curve.
inline constexpr double same_evidence = 1e-6;

/// A factor on a trajectory's duration, against periodic orbits.
inline double duration_jitter(Random& random) { return random.uniform(0.5, 1.5); }

/// About the nanoseconds of a leapfrog step on a potential that sums over so many points.
inline std::uint64_t leapfrog_work(std::uint64_t points, std::uint64_t dimension) {
  return 150 + (points * (dimension + 8) / 4);
}

/// The most probable entries that a space holds, without those that repeat another's curve.
inline std::vector<const LedgerEntry*> distinct_leaders(const Ledger& ledger, const Prior& prior,
                                                        const LatentSpace& space,
                                                        std::size_t count) {
  constexpr std::size_t entries_per_leader = 4;
  std::vector<const LedgerEntry*> leaders;
  for (const LedgerEntry* entry : ledger.best(entries_per_leader * count)) {
    if (leaders.size() == count) break;
    const bool repeats = std::ranges::any_of(leaders, [&](const LedgerEntry* other) {
      return std::abs(other->score.log_evidence - entry->score.log_evidence) < same_evidence;
    });
    if (!repeats && space.holds(prior.without_columns(entry->derived().derivation))) {
      leaders.push_back(entry);
    }
  }
  return leaders;
}

/// A potential over the latent space that is low near the formulas that have done well: ½|z|², for
/// the VAE's own prior, plus a Gaussian process fitted to the encodings of a ledger's entries. The
/// process learns their ranks, since their log posteriors span any number of magnitudes.
template <CovarianceKernel Kernel>
class LatentGuide {
 public:
  LatentGuide(Kernel kernel, const LatentGuideOptions& options, Eigen::Index dimension)
      : options_(options),
        process_(std::move(kernel), {.mean = PriorMean::zero, .noise = Tuning::noise}) {
    require(options.depth >= 0 && std::isfinite(options.depth),
            "the guide's depth must be finite and not negative");
    require(options.steps > 0, "the guide's steps must be positive");
    require(options.best + options.others <= 2000, "the guide takes at most 2000 formulas");
    check_kernel_dimension(process_.kernel(), dimension);
  }

  double operator()(const Eigen::VectorXd& z, Eigen::VectorXd& gradient) const {
    const double mean = process_.mean(z, gradient);
    gradient += z;
    return mean + (z.squaredNorm() / 2);
  }

  struct Arrival {
    Eigen::VectorXd position;
    double kinetic_change = 0;
  };

  /// The end of a trajectory from z with a fresh momentum; nothing if it diverged.
  std::optional<Arrival> travel(const Eigen::VectorXd& z, double duration, Random& random,
                                std::uint64_t& work) const {
    work += (options_.steps + 1) * leapfrog_work(process_.size(), z.size());
    PhasePoint point = phase_point(*this, z);
    draw_momentum(point, random);
    const double before = kinetic_energy(point);
    if (!leapfrog(*this, point,
                  {.step_size = duration / options_.steps, .steps = options_.steps})) {
      return std::nullopt;
    }
    return Arrival{point.position, kinetic_energy(point) - before};
  }

  /// Notes work that used the guide. Refitting waits until it is a small part of the whole.
  void note_use(std::uint64_t work) { owed_ -= std::min(owed_, work); }

  /// Fits to the ledger, if the last fit has been paid for.
  void refresh(const Ledger& ledger, const Prior& prior, const LatentSpace& space,
               LatentSpace::Workspace& workspace) {
    if (owed_ > 0 || ledger.empty() || options_.depth == 0) return;
    const std::uint64_t before = workspace.work;
    auto design = distinct_leaders(ledger, prior, space, options_.best);
    const std::size_t leaders = design.size();
    add_others(design, ledger, prior, space);
    Eigen::MatrixXd points(space.dimension(), std::ssize(design));
    Eigen::VectorXd targets = Eigen::VectorXd::Zero(points.cols());
    std::map<Derivation, Eigen::VectorXd> means;
    for (Eigen::Index i = 0; i < points.cols(); ++i) {
      const Derivation bare = prior.without_columns(design[i]->derived().derivation);
      const auto known = means_.find(bare);
      means[bare] = known != means_.end() ? known->second : space.encode(bare, workspace).mean;
      points.col(i) = means[bare];
      if (std::cmp_less(i, leaders)) {
        targets[i] = options_.depth * ((std::log(1 + i) / std::log(1 + leaders)) - 1);
      }
    }
    means_ = std::move(means);
    process_.fit(std::move(points), std::move(targets));
    workspace.work += (Tuning::entry_work * ledger.size()) + fitting_work(design.size());
    owed_ = Tuning::use_per_fit * (workspace.work - before);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(process_, means_, owed_);
    if constexpr (Archive::loading) {
      for (const auto& [derivation, mean] : means_) {
        archive.check(mean.size() == process_.points().rows(), "an encoding has the wrong size");
      }
    }
  }

 private:
  /// Round numbers that were set with the benchmark laws in view. Work is in about nanoseconds.
  struct Tuning {
    static constexpr double noise = 0.5;  ///< of the process, in nats
    static constexpr std::uint64_t use_per_fit =
        9;  ///< the work of using a fit, over that of making it
    static constexpr std::uint64_t entry_work = 25;  ///< for each entry of the ledger
  };

  /// The kernel's matrix and its Cholesky factor, for n points.
  static std::uint64_t fitting_work(std::uint64_t n) { return n * (800 + (n * (8 + (n / 24)))); }

  /// A sample by hash changes little from one fit to the next, which spares its encodings.
  void add_others(std::vector<const LedgerEntry*>& design, const Ledger& ledger, const Prior& prior,
                  const LatentSpace& space) const {
    const double worst = design.empty() ? infinity : design.back()->log_posterior();
    std::vector<std::pair<std::uint64_t, const LedgerEntry*>> rest;
    for (const LedgerEntry& entry : ledger.entries()) {
      if (entry.log_posterior() >= worst) continue;
      rest.emplace_back(scramble(std::bit_cast<std::uint64_t>(entry.log_posterior())), &entry);
    }
    const auto end = rest.begin() + std::min<std::ptrdiff_t>(std::ssize(rest), options_.others);
    std::partial_sort(rest.begin(), end, rest.end());
    for (auto next = rest.begin(); next != end; ++next) {
      if (space.holds(prior.without_columns(next->second->derived().derivation))) {
        design.push_back(next->second);
      }
    }
  }

  LatentGuideOptions options_;
  GaussianProcess<Kernel> process_;
  std::map<Derivation, Eigen::VectorXd> means_;  ///< the encodings of the design
  std::uint64_t owed_ = 0;                       ///< work to be done before the next fit
};

}  // namespace detail
}  // namespace sympost
