#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/file.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/posterior/findings.hpp>
#include <sympost/search/cluster.hpp>
#include <sympost/search/engine.hpp>
#include <sympost/search/rounds/checkpoint_1.hpp>
#include <sympost/search/rounds/opening.hpp>
#include <sympost/search/rounds/processes.hpp>
#include <sympost/search/rounds/rescore.hpp>
#include <sympost/search/rounds/screening.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct SearchOptions {
  double seconds = 0;             ///< 10 if neither this nor `evaluations` is given
  std::uint64_t evaluations = 0;  ///< proposals, repeats included
  std::uint64_t seed = 1;
  int threads = 0;  ///< 0 for all cores
  std::size_t islands =
      8;  ///< the most threads or ranks that can be kept busy; it changes the result
  ProgressCallback progress;
  std::filesystem::path checkpoint;  ///< saved to regularly, and at the end
  double checkpoint_seconds = 30;
  bool resume = false;  ///< from `checkpoint`, if it exists
  Cluster cluster;
};

/// Runs an engine in rounds over a fixed number of islands. Each island has its own random stream,
/// and a group's findings merge between rounds in a fixed order. So the result depends on the seed
/// and the number of evaluations, and not on threads, ranks or interruptions.
class Search {
 public:
  SYMPOST_API Search(std::shared_ptr<const Problem> problem, AnyEngine engine,
                     SearchOptions options = {});

  /// Runs rounds until the budget is spent, the engine has finished or the callback says to stop.
  SYMPOST_API const Findings& run() &;

  Findings run() && { return run(); }

  [[nodiscard]] const Findings& findings() const { return findings_; }
  /// Each island's copy of the engine, for what it keeps besides the ledger.
  [[nodiscard]] const std::vector<AnyEngine>& engines() const { return engines_; }

 private:
  /// What a process tells the others after a round. Whatever hangs on a clock is agreed on this
  /// way.
  struct Message {
    std::vector<std::pair<std::size_t, detail::IslandReport>> reports;
    bool stop = false;
    bool interrupted = false;
    bool save = false;
    void serialize(auto& archive) { archive(reports, stop, interrupted, save); }
  };

  // Work is in about nanoseconds.
  /// Long enough to make merging cheap, and short enough to stop on time.
  static constexpr double work_per_island = 12e6;
  static constexpr double least_round_share = 0.06;  ///< of that, in a short run
  /// A shorter run does less before and after its rounds, by the square of its share of this.
  static constexpr double thorough_seconds = 0.4;
  static constexpr std::uint64_t first_quota = 4;  ///< it may double in each round
  static constexpr double overrun_seconds = 0.1;   ///< after which a round is cut short
  /// What a step from one level of screening to the next may cost: a share of the work so far, up
  /// to a limit, for which the same share of the time is kept free.
  static constexpr double screening_share = 0.05;
  static constexpr double most_screening_work = 2e9;
  static constexpr double most_screening_seconds = 1.5;

  static SearchOptions validated(SearchOptions options) {
    detail::check_run(options);
    if (options.seconds == 0 && options.evaluations == 0) options.seconds = default_seconds;
    return options;
  }

  void enter_level(std::size_t level) {
    level_ = level;
    searched_ = &screening_.problem(level);
    engines_.assign(options_.islands, prepared_);
    workspaces_.clear();
    islands_.clear();
    for (std::size_t i = 0; i < options_.islands; ++i)
      islands_.emplace_back(options_.seed + level, i, options_.islands);
  }

  void promote(std::size_t level) {
    screening_.promote(findings_.groups, level_, level,
                       std::min(work_ * screening_share, most_screening_work), options_.threads);
    level_ = level;
  }

  /// When the rounds must end, so that there is time to take the ledgers up to the whole data.
  [[nodiscard]] double deadline() const {
    const auto steps = static_cast<double>(screening_.last_level() - level_);
    return options_.seconds -
           (steps * std::min(screening_share * options_.seconds, most_screening_seconds));
  }

  bool tell(const Progress& progress) {
    if (options_.progress && !options_.progress(progress)) findings_.run.interrupted = true;
    return !findings_.run.interrupted;
  }

  void report_progress() {
    if (!options_.progress) return;
    Progress progress{.stage = "searching", .done = findings_.run.evaluations};
    if (options_.seconds > 0) progress.fraction = clock_.seconds() / options_.seconds;
    if (options_.evaluations > 0) {
      progress.fraction =
          std::max(progress.fraction,
                   static_cast<double>(progress.done) / static_cast<double>(options_.evaluations));
    }
    progress.fraction = std::min(progress.fraction, 1.0);
    const Ledger& ahead = std::max(findings_.groups[0], findings_.groups[1], [](auto& a, auto& b) {
      return a.best_log_posterior() < b.best_log_posterior();
    });
    for (const LedgerEntry* best : ahead.best(1)) {
      progress.note = to_text(best->formula, problem_->vocabulary(), {.digits = 4});
    }
    tell(progress);
  }

  [[nodiscard]] detail::FormulaPrior formula_prior() const {
    return detail::FormulaPrior::of_search(*problem_, findings_.run.prior_by_size);
  }

  [[nodiscard]] double round_share() const {
    return std::max(findings_.run.thoroughness, least_round_share);
  }

  [[nodiscard]] detail::IslandOrders orders_for(std::size_t island) const {
    detail::IslandOrders orders{searched_, &findings_.groups[island % 2], round_, quota_,
                                formula_prior()};
    if (options_.evaluations > 0) {
      const std::uint64_t left = options_.evaluations - findings_.run.evaluations;
      // The islands that are still at work change, so the remainder goes round.
      const std::size_t place = (island + round_) % islands_.size();
      orders.quota = std::min(quota_, (left + islands_.size() - 1 - place) / islands_.size());
    }
    // Shorter rounds take as many refits for their work, and each group begins with one.
    const auto period = static_cast<std::uint64_t>(1 / round_share());
    orders.hurried = findings_.run.thoroughness < 1;
    orders.refits = (round_ + (island / 2)) % period == 0;
    // Rounds normally end by themselves. A round that is cut short cannot be repeated by count.
    if (options_.seconds > 0 && round_ > 0) {
      orders.overdue = [this] {
        return clock_.seconds() > deadline() + (overrun_seconds * findings_.run.thoroughness);
      };
    }
    return orders;
  }

  /// Returns whether the processes agree to save a checkpoint.
  bool run_round(bool save) {
    const double began = clock_.seconds();
    Message own{.save = save};
    std::vector<char> begun(own_.size());
    workspaces_.resize(std::min<std::size_t>(thread_count(options_.threads), own_.size()));
    detail::parallel_pieces(own_.size(), options_.threads, [&](std::size_t k) {
      const std::size_t i = own_[k];
      return islands_[i].working_in(workspaces_[thread_number()], [&] {
        if (std::exchange(begun[k], 1) == 0) islands_[i].begin_round(orders_for(i));
        return islands_[i].advance(engines_[i]);
      });
    });
    for (const std::size_t i : own_) own.reports.emplace_back(i, islands_[i].end_round());
    report_progress();
    own.interrupted = findings_.run.interrupted;
    own.stop = options_.seconds > 0 && (2 * clock_.seconds()) - began > deadline();

    std::vector<detail::IslandReport> reports(islands_.size());
    for (Message& message : detail::gather(options_.cluster, std::move(own))) {
      for (auto& [island, report] : message.reports) reports.at(island) = std::move(report);
      findings_.run.interrupted = findings_.run.interrupted || message.interrupted;
      stop_ = stop_ || message.stop || message.interrupted;
      save = save || message.save;
    }
    // The slowest islands start first next time, for engines that take a round in one piece.
    std::ranges::sort(own_, std::greater(), [&](std::size_t i) { return reports[i].work; });
    merge(reports);
    return save;
  }

  void merge(const std::vector<detail::IslandReport>& reports) {
    parallel_for(2, options_.threads, [&](std::size_t group) {
      for (std::size_t i = group; i < reports.size(); i += 2)
        findings_.groups[group].merge(reports[i].found);
      findings_.groups[group].prune();
    });
    RunRecord& run = findings_.run;
    const std::uint64_t before = run.evaluations;
    double work = 1;
    for (const detail::IslandReport& report : reports) {
      for (const auto& [name, count] : report.by_engine) {
        run.by_engine[name] += count;
        run.evaluations += count;
      }
      work += static_cast<double>(report.work);
    }
    run.exhausted = std::ranges::all_of(reports, &detail::IslandReport::finished);
    const double affordable =
        work_per_island * round_share() * static_cast<double>(run.evaluations - before) / work;
    quota_ = std::clamp<std::uint64_t>(static_cast<std::uint64_t>(affordable), 1, 2 * quota_);
    work_ += work;
    if (const std::size_t level = screening_.level_of(++round_); level > level_) {
      promote(level);
      enter_level(level);
      quota_ = std::max<std::uint64_t>(quota_ / detail::Screening::growth, 1);
    }
  }

  [[nodiscard]] detail::Fingerprint fingerprint() const {
    return detail::Fingerprint::of(*problem_, prepared_, options_.seed, options_.islands);
  }

  void save() {
    constexpr StorageFormat state_format = detail::Checkpoint::state_format;
    std::vector<std::pair<std::size_t, std::string>> own;
    for (const std::size_t i : own_) {
      Writer writer(state_format);
      writer(islands_[i], engines_[i]);
      own.emplace_back(i, std::move(writer).finish());
    }
    std::vector<std::string> states(islands_.size());
    for (auto& part : detail::gather(options_.cluster, std::move(own))) {
      for (auto& [island, bytes] : part) states.at(island) = std::move(bytes);
    }
    if (options_.cluster.rank != 0) return;
    const auto& [groups, run] = findings_;
    Writer state(state_format);
    state(quota_, work_, groups, run.rescored, states);
    Writer writer(detail::Checkpoint::format);
    writer(detail::Checkpoint{.fingerprint = fingerprint(),
                              .grammar = problem_->prior().grammar(),
                              .round = round_,
                              .evaluations = run.evaluations,
                              .by_engine = run.by_engine,
                              .exhausted = run.exhausted,
                              .met = {detail::met_formulas(groups[0], formula_prior()),
                                      detail::met_formulas(groups[1], formula_prior())},
                              .state = std::move(state).finish()});
    try {
      write_file(options_.checkpoint, std::move(writer).finish());
      findings_.run.checkpoint_error.clear();
    } catch (const InputError& error) {
      findings_.run.checkpoint_error = error.what();  // the search is worth more than its copy
    }
  }

  /// Every process compares all, so that all throw and none is left waiting.
  void check_processes(const std::optional<detail::Checkpoint>& stored) const {
    if (options_.cluster.size == 1) return;
    using detail::Fingerprint;
    Fingerprint own = fingerprint();
    own.parts.push_back({"another number of evaluations", options_.evaluations});
    own.parts.push_back({"another checkpoint", Fingerprint::digest(options_.checkpoint.empty(),
                                                                   stored ? stored->evaluations : 0,
                                                                   stored ? stored->state : "")});
    for (Fingerprint::Part& part : own.parts) part.by_default.clear();
    const std::vector<Fingerprint> all = detail::gather(options_.cluster, std::move(own));
    for (std::size_t rank = 1; rank < all.size(); ++rank) {
      if (const auto difference = all[0].difference(all[rank]))
        throw InputError("rank " + std::to_string(rank) + " has " + *difference + " than rank 0");
    }
  }

  /// Nothing if the run starts afresh. Throws if the checkpoint is that of another run.
  [[nodiscard]] std::optional<detail::Checkpoint> read_checkpoint() const {
    if (!options_.resume || !std::filesystem::exists(options_.checkpoint)) return std::nullopt;
    const std::string bytes = read_file(options_.checkpoint);
    Reader reader(bytes, detail::Checkpoint::format, options_.checkpoint.string());
    detail::Checkpoint stored{.grammar = problem_->prior().grammar()};
    if (reader.version() == 1) {
      stored = detail::checkpoint_1::read(reader, problem_->prior(), fingerprint());
    } else {
      reader(stored);
    }
    if (const auto difference = fingerprint().difference(stored.fingerprint)) {
      reader.fail("was saved by a run with " + *difference + ", so this run cannot continue it");
    }
    for (const auto& group : stored.met) {
      for (const detail::MetFormula& met : group) {
        reader.check(problem_->vocabulary().covers(met.formula), "a formula is invalid");
      }
    }
    return stored;
  }

  void load(const detail::Checkpoint& stored, bool continuing) {
    RunRecord& run = findings_.run;
    round_ = stored.round;
    run.resumed_from = run.evaluations = stored.evaluations;
    run.by_engine = stored.by_engine;
    enter_level(screening_.level_of(round_));
    if (!continuing) {
      run.rescored = true;
      run.exhausted = stored.exhausted && same_rules(stored.grammar, problem_->prior().grammar());
      findings_.groups = detail::rescore(stored, *searched_, formula_prior(), options_.threads);
      work_ = work_per_island * static_cast<double>(round_ * islands_.size());
      return;
    }
    run.exhausted = stored.exhausted;
    const auto open = [&](const std::string& bytes) {
      return Reader(bytes, detail::Checkpoint::state_format, options_.checkpoint.string());
    };
    Reader reader = open(stored.state);
    std::vector<std::string> states;
    reader(quota_, work_, findings_.groups, run.rescored, states);
    reader.check(states.size() == islands_.size() && quota_ > 0, "its islands are missing");
    for (const Ledger& ledger : findings_.groups) {
      reader.check(detail::belongs_to(ledger, *searched_), "a formula is invalid");
    }
    for (const std::size_t i : own_) {
      open(states[i])(islands_[i], engines_[i]);
      reader.check(searched_->scorer().has(islands_[i].variant()), "an island is invalid");
    }
  }

  Stopwatch clock_;
  std::shared_ptr<const Problem> problem_;
  SearchOptions options_;
  AnyEngine prepared_;
  detail::Screening screening_;
  std::size_t level_ = 0;
  const Problem* searched_ = nullptr;  ///< the rows of that level
  std::vector<Island> islands_;
  std::vector<AnyEngine> engines_;
  std::vector<ScorerWorkspace> workspaces_;  ///< one for each thread
  std::vector<std::size_t> own_;             ///< the islands that this process runs
  Findings findings_;
  std::uint64_t round_ = 0;
  std::uint64_t quota_ = first_quota;  ///< evaluations for each island in the next round
  double work_ = 0;
  bool stop_ = false;
};

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_SEARCH)

SYMPOST_API Search::Search(std::shared_ptr<const Problem> problem, AnyEngine engine,
                           SearchOptions options)
    : problem_(std::move(problem)),
      options_(validated(std::move(options))),
      prepared_(std::move(engine)),
      screening_(problem_, !prepared_.uses_all_rows() && !prepared_.divides_work() &&
                               !prepared_.leaves_grammar()) {
  const std::optional<detail::Checkpoint> stored = read_checkpoint();
  check_processes(stored);
  const bool continuing = stored && stored->current(fingerprint());
  // Every level of screening starts from the prepared engine, so a checkpoint cannot stand in for
  // it.
  prepared_.prepare(screening_.problem(0),
                    {options_.seed, options_.seconds, options_.evaluations, options_.threads,
                     continuing && screening_.last_level() == 0,
                     [this](const Progress& progress) { return tell(progress); }});
  for (std::size_t i = 0; i < options_.islands; ++i) {
    if (std::cmp_equal(i % options_.cluster.size, options_.cluster.rank)) own_.push_back(i);
  }
  enter_level(0);
  RunRecord& run = findings_.run;
  run.seed = options_.seed;
  run.ranks = options_.cluster.size;
  // What a checkpoint holds may be continued for any time, and must not lack the full opening.
  if (options_.evaluations == 0 && options_.checkpoint.empty())
    run.thoroughness = std::min(1.0, std::pow(options_.seconds / thorough_seconds, 2));
  run.prior_by_size = prepared_.leaves_grammar();
  run.groups_independent = !prepared_.divides_work();
  if (stored) load(*stored, continuing);
  if (continuing) return;
  const Ledger opening =
      detail::Opening(*searched_, formula_prior(), options_.threads, run.thoroughness).run();
  for (Ledger& group : findings_.groups) group.merge(opening);
}

SYMPOST_API const Findings& Search::run() & {
  RunRecord& record = findings_.run;
  double saved = clock_.seconds();
  // A checkpoint would keep a model whose training was cut short, and change the resumed result.
  if (round_ == 0 && !options_.checkpoint.empty() &&
      std::ranges::any_of(
          detail::gather(options_.cluster, Message{.interrupted = record.interrupted}),
          &Message::interrupted)) {
    options_.checkpoint.clear();
  }
  while (!stop_ && !record.exhausted &&
         (options_.evaluations == 0 || record.evaluations < options_.evaluations)) {
    const bool save_after =
        !options_.checkpoint.empty() && clock_.seconds() - saved >= options_.checkpoint_seconds;
    if (run_round(save_after)) {
      save();
      saved = clock_.seconds();
    }
  }
  if (!options_.checkpoint.empty()) save();
  promote(screening_.last_level());
  stop_ = true;
  options_.checkpoint.clear();
  record.seconds = clock_.seconds();
  return findings_;
}

#endif

}  // namespace sympost
