#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <sympost/posterior/systems/system_ledger.hpp>
#include <sympost/search/systems/subsets.hpp>
#include <sympost/search/systems/term_source.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark systems in view.
struct WalkTuning {
  static constexpr int patience = 3;  ///< steps without progress that end a climb
  static constexpr double progress = 1;
  static constexpr double from_pilot = 0.35;  ///< of the climbs
  static constexpr double mean_rank = 6;      ///< of the leader that any other begins from
  static constexpr double whole_climb = 0.5;  ///< heeds no cut fit
  static constexpr double feedback = 0.7;     ///< of the steps
  static constexpr std::size_t fits = 6;      ///< in a step
  static constexpr double reach = 10;   ///< nats below the parent, to which children are fitted
  static constexpr double descent = 4;  ///< nats that a climb may go down in a step
  /// A system is fitted again, now and then, if the screen promises so much more than it has.
  static constexpr double underrated = 4;
  static constexpr double refit = 0.3;
  static constexpr double price = 5;  ///< of a constant in the screen, in nats
  /// Without feedback the path's own errors look like evidence, so constants may cost more.
  static constexpr std::array tempers{1.0, 1.0, 2.0, 4.0};
  /// The least knee without feedback, as a share of a state's size.
  static constexpr std::array soft_knees{0.03, 0.1, 0.3, 1.0};
  static constexpr double lost = 30;  ///< nats by which joining pieces has failed
  static constexpr int cut_iterations = 6;
};

/// Where an island's climb stands between rounds.
struct Climber {
  std::optional<SystemFit> at;
  double height = -infinity;  ///< the greatest so far
  int stale = 0;
  bool whole = false;

  void serialize(auto& archive) { archive(at, height, stale, whole); }
};

/// Takes a climb's steps. In each, a linear model around the present trajectories screens thousands
/// of systems, and the best few are integrated and fitted. Give each thread its own.
class Walker {
 public:
  /// What all islands see in a round.
  struct View {
    const SystemLedger* ledger;
    std::array<std::vector<const SystemFit*>, 2> leaders;  ///< of any kind, and whole
    std::function<bool()> overdue;
  };

  struct Report {
    std::vector<SystemFit> fits;  ///< failures too
    std::uint64_t evaluations = 0;
    void serialize(auto& archive) { archive(fits, evaluations); }
  };

  /// Both must outlive it.
  Walker(const RateProblem& problem, const TermSource& terms)
      : problem_(&problem), terms_(&terms), shooting_(problem), lineariser_(problem) {}

  /// `turn` counts the steps of all islands. The first for each scheme takes the user's starts.
  void step(Climber& climber, std::uint64_t turn, const View& view, Random& random,
            Report& report) {
    view_ = &view;
    random_ = &random;
    report_ = &report;
    first_ = turn < problem_->schemes.size();
    if (climber.at && climber.stale < Tuning::patience) return expand(climber);
    climber = {.whole = random.chance(Tuning::whole_climb)};
    const auto& leaders = view.leaders[climber.whole ? 1 : 0];
    const auto rank = static_cast<std::size_t>(-Tuning::mean_rank * std::log(random.uniform()));
    if (rank >= leaders.size() || random.chance(Tuning::from_pilot) ||
        problem_->scheme_of(leaders[rank]->system).holes.empty()) {
      return open(climber, turn);
    }
    climber.at = *leaders[rank];
    climber.height = climber.at->log_posterior();
    expand(climber);
  }

 private:
  using Tuning = WalkTuning;

  void open(Climber& climber, std::uint64_t turn) {
    const bool plain = turn < problem_->schemes.size();
    const Pilot& pilot = plain ? problem_->pilots[0] : random_->pick(problem_->pilots);
    const std::size_t scheme = plain ? turn : random_->below(problem_->schemes.size());
    const SystemFit guess = FirstGuess(*problem_, *random_, space_)(scheme, pilot, plain);
    best_.reset();
    whole_ = false;
    if (problem_->schemes[scheme].holes.empty() || !problem_->all_measured()) {
      fit_by_joining(guess, pilot.path, -infinity);
    } else {
      const auto proposals = screen(guess, loose(guess, pilot.path), nullptr);
      for (const SubsetSearch::Proposal& proposal : proposals) {
        if (best_ && view_->overdue()) break;
        fit_by_joining(child_of(guess, proposal.system, pilot.path, pilot.level), pilot.path,
                       goal());
      }
    }
    if (problem_->schemes[scheme].holes.empty()) return;
    climber.at = std::move(best_);
    climber.whole = climber.whole && climber.at && climber.at->whole();
    if (climber.at) climber.height = climber.at->log_posterior();
  }

  void expand(Climber& climber) {
    const SystemFit parent = *climber.at;
    ++climber.stale;
    if (!shooting_.integrate(parent)) return;
    const Path path = shooting_.path();
    const bool feedback = !problem_->all_measured() || random_->chance(Tuning::feedback);
    best_.reset();
    whole_ = climber.whole;
    const auto around =
        feedback ? Lineariser::Around{path, parent.level, parent.noise, true} : loose(parent, path);
    const std::size_t fine = problem_->all_measured()
                                 ? std::max<std::size_t>(problem_->pilots[0].level, parent.level)
                                 : 0;
    for (const SubsetSearch::Proposal& proposal : screen(parent, around, &parent)) {
      if (view_->overdue()) break;
      const double least = std::max(goal(), parent.log_posterior() - Tuning::reach);
      const double reached =
          feedback
              ? fit_by_joining(child_of(parent, proposal.system, path, parent.level), path, least)
              : -infinity;
      const bool promising = proposal.gain > 0 && reached < parent.log_posterior() - Tuning::lost;
      if (!feedback || (promising && fine > parent.level))
        fit_by_joining(child_of(parent, proposal.system, path, fine), path, least);
    }
    if (!best_ || best_->log_posterior() < parent.log_posterior() - Tuning::descent) return;
    if (best_->log_posterior() > climber.height + Tuning::progress) climber.stale = 0;
    climber.height = std::max(climber.height, best_->log_posterior());
    climber.at = std::move(best_);
  }

  /// A view without feedback, which trusts the path less and may cut it anywhere.
  Lineariser::Around loose(const SystemFit& fit, const Path& path) {
    Lineariser::Around around{path, random_->below(problem_->pilots[0].level + 1), fit.noise,
                              false};
    const double share = random_->pick(Tuning::soft_knees);
    for (std::size_t s = 0; s < around.noise.size(); ++s) {
      StateNoise& noise = around.noise[s];
      noise.link.knee = std::max(noise.link.knee, share * problem_->sizes[s]);
      const double typical = std::sqrt(problem_->series.states[s].y.square().mean());
      noise.level = std::max(noise.rmse, SeriesErrorTuning::finest * problem_->sizes[s]) *
                    noise.link.slope(typical);
      noise.correlation = 0;
    }
    return around;
  }

  /// With a `parent`, a better neighbour that the ledger knows is a candidate without a fit.
  std::vector<SubsetSearch::Proposal> screen(const SystemFit& fit, const Lineariser::Around& around,
                                             const SystemFit* parent) {
    if (!lineariser_(fit.system, terms_->offer(fit.system, around.path, *random_, space_), around,
                     model_))
      return {};
    const double price = Tuning::price * (around.feedback ? 1 : random_->pick(Tuning::tempers));
    const auto wanted = [&](std::uint64_t key, double gain) {
      if (around.feedback && gain < -Tuning::reach) return false;
      const double known = view_->ledger->tried(key, whole_);
      if (std::isnan(known)) return true;
      if (parent == nullptr) return random_->chance(Tuning::refit);
      const SystemFit* kept =
          known > parent->log_posterior() ? view_->ledger->find(key, whole_) : nullptr;
      if (kept != nullptr) consider(*kept);
      return parent->log_posterior() + gain > known + Tuning::underrated &&
             random_->chance(Tuning::refit);
    };
    return SubsetSearch(*problem_, fit.system, model_, price, *random_).run(Tuning::fits, wanted);
  }

  [[nodiscard]] SystemFit child_of(const SystemFit& parent, System system, const Path& path,
                                   std::size_t level) const {
    return {std::move(system), static_cast<std::uint32_t>(level), problem_->starts_on(path, level),
            parent.noise};
  }

  [[nodiscard]] double goal() const {
    return best_ ? best_->log_posterior() - Tuning::reach : -infinity;
  }

  void consider(const SystemFit& fit) {
    if (fit.finite() && (fit.whole() || !whole_) &&
        (!best_ || fit.log_posterior() > best_->log_posterior()))
      best_ = fit;
  }

  /// Multiple shooting: fits at the level that the fit has, and then from ever fewer starts.
  /// Returns the greatest log posterior.
  double fit_by_joining(SystemFit fit, const Path& path, double least) {
    ++report_->evaluations;
    fit.log_prior = problem_->prior(fit.system, problem_->scheme_of(fit.system));
    const bool given = problem_->scheme_of(fit.system).holes.empty();
    const auto descend = [&](SystemFit& trial) {
      ShootingEffort effort{.goal = least - fit.log_prior};
      if (!first_) effort.overdue = view_->overdue;
      if (given) effort.iterations = ShootingEffort::thorough().iterations;
      if (!given && !trial.whole()) effort.iterations = Tuning::cut_iterations;
      return shooting_.descend(trial, effort);
    };
    // Few rows may not bear so many starts.
    if (!descend(fit) && !fit.whole() && given) descend(fit = child_of(fit, fit.system, path, 0));
    fit.log_prior = problem_->prior(fit.system, problem_->scheme_of(fit.system));
    SystemFit cut = fit;
    while (fit.finite() && !fit.whole() && !shooting_.hopeless()) {
      const Path before = shooting_.path();
      const auto joined = [&](std::uint32_t level) {
        SystemFit trial = child_of(fit, fit.system, before, level);
        trial.log_prior = fit.log_prior;
        descend(trial);
        return trial;
      };
      const auto failed = [&](const SystemFit& trial) {
        return !(trial.log_evidence > cut.log_evidence - Tuning::lost);
      };
      SystemFit next = joined(fit.level - std::min<std::uint32_t>(fit.level, 2));
      if (failed(next) && next.whole()) keep(next);
      if (failed(next) && fit.level > 1) next = joined(fit.level - 1);
      if (failed(next) && !next.whole() && !whole_ && !given) break;
      fit = std::move(next);
      if (!fit.whole() && fit.log_evidence > cut.log_evidence) cut = fit;
    }
    if (!cut.whole()) keep(cut);
    if (fit.whole()) keep(fit);
    return std::max(cut.log_posterior(), fit.log_posterior());
  }

  void keep(const SystemFit& fit) {
    consider(fit);
    report_->fits.push_back(fit);
  }

  const RateProblem* problem_;
  const TermSource* terms_;
  Shooting shooting_;
  Lineariser lineariser_;
  LinearModel model_;
  ScorerWorkspace space_;

  const View* view_ = nullptr;
  Random* random_ = nullptr;
  Report* report_ = nullptr;
  std::optional<SystemFit> best_;  ///< of this step
  bool whole_ = false;
  bool first_ = false;  ///< a scheme's first fit is finished, whatever the time
};

}  // namespace sympost::detail
