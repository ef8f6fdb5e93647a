#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/posterior/run_record.hpp>
#include <sympost/posterior/systems/system_checks.hpp>
#include <sympost/search/rounds/processes.hpp>
#include <sympost/search/systems/choices.hpp>
#include <sympost/search/systems/walker.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Runs climbs in rounds. Each step has a random stream of its own, and sees only the ledger of the
/// round before. So the result depends on the seed and the number of evaluations, and not on
/// threads, ranks or interruptions.
class SystemSearch {
 public:
  /// The problem and the options must outlive it. It stops when the clock shows `seconds`, unless
  /// that is 0.
  SystemSearch(const RateProblem& problem, const DynamicsOptions& options, DynamicsChoices choices,
               Stopwatch clock, double seconds)
      : problem_(&problem),
        options_(&options),
        choices_(std::move(choices)),
        clock_(clock),
        seconds_(seconds),
        terms_(problem),
        walkers_(thread_count(options.threads)) {
    state_.climbers.resize(options.islands);
    if (options.resume && std::filesystem::exists(options.checkpoint)) load();
    check_processes();
    record_ = {
        .seed = options.seed, .resumed_from = state_.evaluations, .ranks = options.cluster.size};
  }

  void run() {
    const bool saves = !options_->checkpoint.empty();
    double saved = clock_.seconds();
    for (bool stop = false; !stop && !finished();) {
      const Message agreed =
          run_round(saves && clock_.seconds() - saved >= options_->checkpoint_seconds);
      stop = agreed.stop || agreed.interrupted || agreed.cut;
      record_.interrupted = agreed.interrupted;
      if (!agreed.save) continue;
      save();
      saved = clock_.seconds();
    }
    save();
    record_.evaluations = record_.by_engine["dynamics"] = state_.evaluations;
    record_.exhausted = exhausted();
    record_.equal_priors = !problem_->has_holes();
    record_.groups_independent = false;
  }

  [[nodiscard]] const SystemLedger& ledger() const { return state_.ledger; }
  [[nodiscard]] const RunRecord& record() const { return record_; }
  [[nodiscard]] SearchEnd end() const {
    return {static_cast<double>(state_.last_progress) / static_cast<double>(state_.round), cut_};
  }

 private:
  static constexpr StorageFormat format{"checkpoint of dynamics", 1};
  static constexpr std::uint64_t steps_per_round = 3;
  /// Given equations are done after so many starts for each without progress, or without any fit.
  static constexpr std::uint64_t quiet_starts = 100;
  static constexpr std::uint64_t quiet_unobserved_starts = 400;
  static constexpr double clear_rise = 3;  ///< in nats
  static constexpr double any_rise = 0.3;
  static constexpr double overrun_seconds = 0.1;

  struct State {
    SystemLedger ledger;
    std::vector<Climber> climbers;
    std::uint64_t round = 0;
    std::uint64_t evaluations = 0;
    std::uint64_t last_progress = 0;  ///< a round
    std::array<double, 2> heights{-infinity, -infinity};
    void serialize(auto& archive) {
      archive(ledger, climbers, round, evaluations, last_progress, heights);
    }
  };

  struct Message {
    std::map<std::uint64_t, std::pair<Climber, Walker::Report>> islands;
    bool stop = false;
    bool interrupted = false;
    bool save = false;
    bool cut = false;  ///< by the clock, so that no count of evaluations repeats the round
    void serialize(auto& archive) { archive(islands, stop, interrupted, save, cut); }
  };

  [[nodiscard]] bool exhausted() const {
    const std::uint64_t quiet =
        (state_.round - state_.last_progress) * options_->islands * steps_per_round;
    return !problem_->has_holes() &&
           quiet >= problem_->schemes.size() *
                        (problem_->all_measured() ? quiet_starts : quiet_unobserved_starts);
  }

  [[nodiscard]] bool finished() const {
    return exhausted() ||
           (options_->evaluations > 0 && state_.evaluations >= options_->evaluations);
  }

  Message run_round(bool saving) {
    const double began = clock_.seconds();
    const Walker::View view{
        &state_.ledger, {state_.ledger.ranked(false), state_.ledger.ranked(true)}, [this] {
          return seconds_ > 0 && clock_.seconds() > seconds_ + overrun_seconds;
        }};
    Message own{.save = saving};
    std::vector<std::uint64_t> islands;
    for (std::uint64_t i = options_->cluster.rank; i < options_->islands;
         i += options_->cluster.size) {
      islands.push_back(i);
      own.islands[i].first = state_.climbers[i];
    }
    parallel_for(islands.size(), options_->threads, [&](std::size_t k) {
      std::unique_ptr<Walker>& walker = walkers_[thread_number()];
      if (!walker) walker = std::make_unique<Walker>(*problem_, terms_);
      auto& [climber, report] = own.islands.at(islands[k]);
      for (std::uint64_t step = 0; step < steps_per_round; ++step) {
        const std::uint64_t turn =
            (((state_.round * steps_per_round) + step) * options_->islands) + islands[k];
        if (turn >= problem_->schemes.size() && view.overdue()) break;
        Random random(options_->seed, turn);
        const std::uint64_t before = report.evaluations;
        walker->step(climber, turn, view, random, report);
        report.evaluations = std::max(report.evaluations, before + 1);  // so that a budget ends
      }
    });
    own.cut = view.overdue();
    own.interrupted = !tell(view.leaders[0]);
    own.stop = seconds_ > 0 && (2 * clock_.seconds()) - began > seconds_;

    Message all;
    for (Message& message : gather(options_->cluster, std::move(own))) {
      all.islands.merge(message.islands);
      all.stop = all.stop || message.stop;
      all.interrupted = all.interrupted || message.interrupted;
      all.save = all.save || message.save;
      all.cut = all.cut || message.cut;
    }
    if (all.cut) save();
    cut_ = all.cut;
    merge(all);
    return all;
  }

  void merge(Message& all) {
    ++state_.round;
    for (auto& [island, outcome] : all.islands) {
      state_.climbers.at(island) = std::move(outcome.first);
      state_.evaluations += outcome.second.evaluations;
      for (const SystemFit& fit : outcome.second.fits) {
        const double rise = state_.ledger.record(fit);
        double& height = state_.heights[fit.whole() ? 1 : 0];
        const bool progress =
            problem_->has_holes()
                ? fit.log_posterior() > std::ranges::max(state_.heights) + clear_rise
                : rise > any_rise && fit.whole();
        if (progress) state_.last_progress = state_.round;
        height = std::max(height, fit.log_posterior());
      }
    }
    state_.ledger.prune();
  }

  [[nodiscard]] bool tell(const std::vector<const SystemFit*>& leaders) const {
    if (!options_->progress) return true;
    Progress progress{.stage = "searching", .done = state_.evaluations};
    if (seconds_ > 0) progress.fraction = clock_.seconds() / seconds_;
    if (options_->evaluations > 0) {
      progress.fraction =
          std::max(progress.fraction,
                   static_cast<double>(progress.done) / static_cast<double>(options_->evaluations));
    }
    progress.fraction = std::min(progress.fraction, 1.0);
    if (leaders.empty()) return options_->progress(progress);
    System best = leaders[0]->system;
    put_in_order(best);
    const std::vector<double> constants = best.constants();
    for (std::vector<Node>& code : equations_of(best, problem_->scheme_of(best))) {
      for (Node& node : code) {
        if (node.op == Op::constant) node = Node::constant(constants[node.index]);
      }
      progress.note += (progress.note.empty() ? "" : "; ") +
                       to_text(Formula(std::move(code)), problem_->vocabulary(), {.digits = 3});
    }
    return options_->progress(progress);
  }

  /// Only whole rounds.
  void save() {
    if (options_->cluster.rank != 0 || options_->checkpoint.empty() || cut_) return;
    Writer writer(format);
    writer(choices_, state_);
    try {
      write_file(options_->checkpoint, std::move(writer).finish());
      record_.checkpoint_error.clear();
    } catch (const InputError& error) {
      record_.checkpoint_error = error.what();  // the search is worth more than its copy
    }
  }

  [[nodiscard]] bool valid(const SystemFit& fit) const {
    if (fit.system.scheme >= problem_->schemes.size() ||
        fit.level >= problem_->series.levels.size())
      return false;
    const Scheme& scheme = problem_->scheme_of(fit.system);
    const auto valid_flow = [&](const Flow& flow) {
      const auto holes = std::ssize(scheme.holes);
      return problem_->vocabulary().covers(flow.term) && flow.term.constant_count() > 0 &&
             std::count(flow.signs.begin(), flow.signs.begin() + holes, 0) < holes;
    };
    const auto valid_noise = [](const StateNoise& noise, const Series::Measurements& state) {
      return std::ranges::all_of(noise.strays,
                                 [&](auto i) { return i < state.observations.size(); });
    };
    return fit.system.given.size() == scheme.constants.size() &&
           std::ranges::equal(fit.noise, problem_->series.states, valid_noise) &&
           std::cmp_equal(fit.starts.rows(), problem_->states()) &&
           std::cmp_equal(fit.starts.cols(), problem_->series.levels[fit.level].pieces.size()) &&
           std::ranges::all_of(fit.system.flows, valid_flow);
  }

  void load() {
    const std::string bytes = read_file(options_->checkpoint);
    Reader reader(bytes, format, options_->checkpoint.string());
    DynamicsChoices stored;
    reader(stored);
    for (const auto& [difference, digest] : choices_) {
      if (stored[difference] != digest)
        reader.fail("was saved by a run with " + difference + ", so this run cannot continue it");
    }
    reader(state_);
    reader.check(state_.climbers.size() == options_->islands &&
                     state_.ledger.all_of([&](const SystemFit& fit) { return valid(fit); }) &&
                     std::ranges::all_of(state_.climbers,
                                         [&](const Climber& c) { return !c.at || valid(*c.at); }),
                 "a system is invalid");
  }

  /// Every process compares all, so that all throw and none is left waiting.
  void check_processes() const {
    DynamicsChoices own = choices_;
    own["another number of evaluations"] = options_->evaluations;
    own["another checkpoint"] =
        hash_combine(state_.evaluations, options_->checkpoint.empty() ? 0 : 1);
    std::vector<DynamicsChoices> all = gather(options_->cluster, std::move(own));
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
      for (const auto& [difference, digest] : all[0]) {
        if (all[rank][difference] != digest)
          throw InputError("rank " + std::to_string(rank) + " has " + difference + " than rank 0");
      }
    }
  }

  const RateProblem* problem_;
  const DynamicsOptions* options_;
  DynamicsChoices choices_;
  Stopwatch clock_;
  double seconds_;
  TermSource terms_;
  std::vector<std::unique_ptr<Walker>> walkers_;  ///< one for each thread
  State state_;
  RunRecord record_;
  bool cut_ = false;
};

}  // namespace sympost::detail
