#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <sympost/search/island.hpp>
#include <sympost/search/latent/columns.hpp>
#include <sympost/search/latent/guide.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct LatentExplorerOptions {
  std::size_t starts = 20;    ///< the leading formulas that trajectories begin at
  double repeat_share = 0.3;  ///< of decodes that bring nothing new, which sets how far they go
  double prior_share = 0.1;   ///< of proposals, drawn from the prior to find other beginnings
  LatentGuideOptions guide;
};

/// An engine that looks for better formulas near the best ones. It encodes one of them, follows a
/// Hamiltonian trajectory on a Gaussian process fitted to the ledger, decodes the end, and fits the
/// result from the first formula's constants. This is exploration: it gives no draws.
template <CovarianceKernel Kernel = RBF>
class LatentExplorer {
 public:
  explicit LatentExplorer(std::shared_ptr<const LatentSpace> space,
                          const LatentExplorerOptions& options = {},
                          Kernel kernel = Kernel(latent_length_scale))
      : space_(detail::required_space(std::move(space))),
        options_(options),
        guide_(std::move(kernel), options.guide, space_->dimension()) {
    detail::require(options.starts > 0, "starts must be positive");
    detail::require(options.repeat_share > 0 && options.repeat_share < 1,
                    "repeat_share must lie between 0 and 1");
    detail::require(options.prior_share >= 0 && options.prior_share <= 1,
                    "prior_share must be from 0 to 1");
  }

  static std::string name() { return "latent"; }

  void run(Island& island) {
    while (!island.done()) step(island);
  }

  /// One proposal.
  void step(Island& island) {
    if (std::exchange(loaded_, false)) check_starts(island.prior());
    if (std::exchange(next_round_, island.round() + 1) != island.round() + 1) read_ledger(island);
    const std::uint64_t before = island.work();
    Random& random = island.random();
    const bool few = 2 * starts_.size() <= options_.starts;
    if (starts_.empty() || random.chance(few ? Tuning::early_prior_share : options_.prior_share)) {
      try_out(island, island.prior().sample(random), nullptr);
    } else {
      // Ranks are log-uniform: the best is chosen most, and none is neglected.
      const double rank = std::pow(static_cast<double>(starts_.size()) + 1, random.uniform()) - 1;
      travel_from(island, std::min(static_cast<std::size_t>(rank), starts_.size() - 1));
    }
    island.add_work(std::exchange(workspace_.work, 0));
    guide_.note_use(island.work() - before);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(guide_, starts_, seen_, next_round_);
    if constexpr (Archive::loading) {
      for (const Start& start : starts_) {
        archive.check(start.encoding.mean.size() == space_->dimension() &&
                          start.encoding.log_sd.size() == space_->dimension(),
                      "an encoding has the wrong size");
      }
      loaded_ = true;
    }
  }

 private:
  /// Round numbers that were set with the benchmark laws in view. Work is in about nanoseconds.
  struct Tuning {
    static constexpr double early_prior_share = 0.7;  ///< while half of the starts are missing
    static constexpr double first_reach = 0.3;
    static constexpr double nearest = 0.02;
    /// A quarter turn under ½|z|², at which the end is independent of the start.
    static constexpr double farthest = 1.57;
    static constexpr double adaptation_rate = 0.1;  ///< of the logarithm of a reach
    static constexpr double probable_within = 10;   ///< nats from the leader
    static constexpr std::uint64_t repeat_work = 1500;
    static constexpr std::uint64_t entry_work =
        10;  ///< for each entry of the ledger, in each round
    static constexpr std::uint64_t round_work = 10'000;
  };

  struct Start {
    Candidate candidate;
    Encoding encoding;
    double reach = Tuning::first_reach;  ///< the duration of its trajectories
    void serialize(auto& archive) { archive(candidate, encoding, reach); }
  };

  /// Only an island brings the prior that stored starts must fit.
  void check_starts(const Prior& prior) const {
    for (const Start& start : starts_) {
      detail::require(derives(prior.rules(), start.candidate.derivation),
                      "the checkpoint is damaged: a derivation is invalid");
    }
  }

  void read_ledger(Island& island) {
    const Ledger& ledger = island.ledger();
    for (const LedgerEntry* entry :
         detail::distinct_leaders(ledger, island.prior(), *space_, options_.starts)) {
      adopt(island.prior(), island.recall(*entry).value());
    }
    guide_.refresh(ledger, island.prior(), *space_, workspace_);
    island.add_work(std::exchange(workspace_.work, 0) + (Tuning::entry_work * ledger.size()) +
                    Tuning::round_work);
  }

  void travel_from(Island& island, std::size_t rank) {
    Start& start = starts_[rank];
    Random& random = island.random();
    const auto end =
        guide_.travel(start.encoding.sample(random), start.reach * detail::duration_jitter(random),
                      random, workspace_.work);
    const Derivation decoded =
        end ? space_->decode(end->position, random, workspace_).sequence : Derivation{};
    if (decoded.empty()) {
      adapt(start, true);
      return island.count();
    }
    const detail::ColumnProposal columns(island.prior(), start.candidate.derivation, decoded);
    try_out(island, columns.sample(random), &start);
  }

  /// As the formulas near a start are used up, its trajectories grow longer.
  void adapt(Start& start, bool shorten) const {
    const double factor =
        std::exp(Tuning::adaptation_rate * ((shorten ? 0 : 1) - options_.repeat_share));
    start.reach = std::clamp(start.reach * factor, Tuning::nearest, Tuning::farthest);
  }

  void try_out(Island& island, Derivation derivation, Start* start) {
    Formula formula = island.prior().formula(derivation);
    const std::uint64_t key = formula.key();
    const LedgerEntry* known = island.ledger().find(key);
    const bool repeat = known != nullptr || seen_.find(key) != nullptr;
    if (start != nullptr) adapt(*start, !repeat);
    if (repeat) return revisit(island, derivation, known);
    seen_.store(key, true);
    if (start != nullptr) inherit_constants(start->candidate.formula, formula);
    adopt(island.prior(), island.explore(std::move(derivation), std::move(formula), {}));
  }

  /// A probable formula gains prior mass from each new derivation. Any other repeat is not scored.
  static void revisit(Island& island, const Derivation& derivation, const LedgerEntry* known) {
    if (known != nullptr &&
        known->log_posterior() > island.ledger().best_log_posterior() - Tuning::probable_within) {
      island.log_evidence(derivation);
    } else {
      island.count(Tuning::repeat_work);
    }
  }

  /// Makes a formula a start if it is good enough, in place of a worse form of its curve.
  void adopt(const Prior& prior, Candidate candidate) {
    const double value = candidate.log_posterior();
    const bool full = starts_.size() >= options_.starts;
    if (value == -infinity || (full && value <= starts_.back().candidate.log_posterior())) return;
    const auto twin = std::ranges::find_if(starts_, [&](const Start& start) {
      return std::abs(start.candidate.score.log_evidence - candidate.score.log_evidence) <
                 detail::same_evidence ||
             start.candidate.derivation == candidate.derivation;
    });
    if (twin != starts_.end() && twin->candidate.log_posterior() + detail::same_evidence >= value)
      return;
    const Derivation bare = prior.without_columns(candidate.derivation);
    if (!space_->holds(bare)) return;
    if (twin != starts_.end()) {
      starts_.erase(twin);
    } else if (full) {
      starts_.pop_back();
    }
    const auto place = std::ranges::find_if(
        starts_, [&](const Start& start) { return start.candidate.log_posterior() < value; });
    starts_.insert(place, {std::move(candidate), space_->encode(bare, workspace_)});
  }

  std::shared_ptr<const LatentSpace> space_;
  LatentExplorerOptions options_;
  detail::LatentGuide<Kernel> guide_;
  std::vector<Start> starts_;  ///< the best first
  detail::Memo<bool> seen_;    ///< the keys of formulas that have been fitted
  std::uint64_t next_round_ = 0;
  bool loaded_ = false;
  LatentSpace::Workspace workspace_;
};

}  // namespace sympost
