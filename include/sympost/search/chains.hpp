#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <sympost/search/chains/ladder.hpp>
#include <sympost/search/chains/neighbours.hpp>
#include <sympost/search/tree_moves.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct ChainOptions {
  std::vector<WeightedMove> moves = tree_moves();
  std::vector<double> temperatures;  ///< rising from 1; by default, `default_temperatures(data)`
  std::string name = "tree";
  bool restarts = true;  ///< whether a cold chain far behind the ledger may jump to its leaders
  bool record_visits = false;
  /// The share of steps that score an unseen neighbour of the ledger's entries, by tree moves,
  /// instead of moving a chain. They complete the ledger faster and leave the chains as they are.
  double exploration = 0;
};

/// Parallel tempering (Geyer, 1991): the chain at temperature T samples derivations in proportion
/// to prior × evidence^(1/T), and neighbouring chains exchange their states. A step draws a chain
/// and a move whatever the states are, so a turn can end after any of them.
class TemperedChains {
 public:
  explicit TemperedChains(ChainOptions options = {}) : options_(std::move(options)) {
    detail::require(!options_.moves.empty(), "chains need at least one move");
    for (const WeightedMove& move : options_.moves) {
      detail::require(move.weight > 0 && std::isfinite(move.weight),
                      "a move's weight must be positive");
    }
    detail::require(options_.exploration >= 0 && options_.exploration < 1,
                    "exploration must be at least 0 and below 1");
    const std::vector<double>& ladder = options_.temperatures;
    const auto finite = [](double value) { return std::isfinite(value); };
    detail::require(ladder.empty() || (ladder[0] == 1 && std::ranges::all_of(ladder, finite) &&
                                       std::ranges::is_sorted(ladder)),
                    "temperatures must be finite and rise from 1");
  }

  [[nodiscard]] std::string name() const { return options_.name; }

  /// The steps that the cold chain spent at each derivation since its last restart, if
  /// `record_visits` is set.
  [[nodiscard]] const std::map<Derivation, std::uint64_t>& visits() const { return visits_; }

  void prepare(const Problem& problem, const Preparation& run) {
    prior_ = &problem.prior();
    ladder_ = options_.temperatures.empty() ? default_temperatures(problem.data())
                                            : options_.temperatures;
    shares_ = detail::ladder_shares(ladder_.size());
    chains_.assign(ladder_.size(), {});
    neighbours_.prepare(problem, run);
    for (WeightedMove& move : options_.moves) move.move.prepare(problem, run);
  }

  void run(Island& island) {
    detail::require(prior_ != nullptr, "chains must be prepared before they run");
    if (!island.done() && round_ != island.round()) begin_round(island);
    if (std::ranges::none_of(weights_, [](double weight) { return weight > 0; })) return;
    while (!island.done()) step(island);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    auto settings = this->settings();
    archive(settings);
    if constexpr (Archive::loading) {
      if (settings != this->settings()) {
        archive.fail("was saved by chains with other settings, so this run cannot continue it");
      }
    }
    archive(chains_, visits_, idle_work_, neighbours_, variant_changes_);
    for (WeightedMove& move : options_.moves) archive(move.move);
    if constexpr (Archive::loading) {
      archive.check(chains_.size() == ladder_.size() &&
                        std::ranges::all_of(chains_, [&](const State& s) { return valid(s); }),
                    "a chain's state is invalid");
      round_.reset();
    }
  }

 private:
  /// Empty until the chain has met a formula whose evidence is not zero.
  struct State {
    Derivation derivation;
    double log_prior = -infinity;
    double log_evidence = -infinity;

    [[nodiscard]] double log_posterior() const { return log_prior + log_evidence; }
    void serialize(auto& archive) { archive(derivation, log_prior, log_evidence); }
  };

  /// How many nats the cold chain may be behind the ledger's best before it restarts.
  static constexpr double restart_gap = 8;
  static constexpr std::uint64_t work_per_entry = 10;  ///< of the ledger, in a restart
  /// Proposals that change nothing are free, until in a row they have cost about as much as a fit.
  static constexpr std::uint64_t idle_work_per_evaluation = 20'000;

  using Settings = std::pair<std::vector<double>, std::vector<std::pair<std::string, double>>>;

  [[nodiscard]] Settings settings() const {
    Settings::second_type result{{"restarts", options_.restarts},
                                 {"exploration", options_.exploration}};
    for (const WeightedMove& move : options_.moves)
      result.emplace_back(move.move.name(), move.weight);
    return {ladder_, result};
  }

  [[nodiscard]] bool valid(const State& state) const {
    if (state.derivation.empty()) return state.log_evidence == -infinity;
    return derives(prior_->rules(), state.derivation) && std::isfinite(state.log_posterior()) &&
           std::isfinite(prior_->log_probability(state.derivation));
  }

  template <class Body>
  static void attribute(Island& island, const WeightedMove& move, const Body& body) {
    if (move.engine.empty()) return body();
    island.attribute(move.engine, body);
  }

  void begin_round(Island& island) {
    round_ = island.round();
    if (std::exchange(variant_changes_, island.variant_changes()) != island.variant_changes()) {
      chains_.assign(ladder_.size(), {});  // they sampled another target
      visits_.clear();
    }
    weights_.clear();
    for (WeightedMove& move : options_.moves) {
      attribute(island, move, [&] { move.move.adapt(island); });
      weights_.push_back(move.move.available() ? move.weight : 0);
    }
    if (options_.exploration > 0) neighbours_.begin_round(island);
    if (options_.restarts && island.remaining() > 0) restart(island);
  }

  /// Exploration: it breaks the chain, so the visits start afresh.
  void restart(Island& island) {
    const Ledger& ledger = island.ledger();
    if (ledger.best_log_posterior() <= chains_[0].log_posterior() + restart_gap) return;
    std::vector<double> masses;
    for (const LedgerEntry& entry : ledger.entries()) {
      masses.push_back(std::exp(entry.log_posterior() - ledger.best_log_posterior()));
    }
    island.add_work(work_per_entry * masses.size());
    const LedgerEntry& entry = ledger.entries()[island.random().categorical(masses)];
    const Derivation& derivation = island.random().pick(entry.origins).derivation;
    if (derivation.empty()) return;
    State state = evaluate(island, derivation);
    if (state.log_posterior() <= chains_[0].log_posterior()) return;
    chains_[0] = std::move(state);
    visits_.clear();
  }

  State evaluate(Island& island, Derivation derivation) {
    idle_work_ = 0;
    const auto [log_prior, log_evidence] = island.weigh(derivation);
    if (log_evidence == -infinity) return {};
    return {std::move(derivation), log_prior, log_evidence};
  }

  void step(Island& island) {
    Random& random = island.random();
    if (random.chance(options_.exploration)) return neighbours_.step(island);
    const std::size_t rung = random.categorical(shares_);
    if (chains_[rung].derivation.empty()) {
      chains_[rung] = evaluate(island, prior_->sample(random));
      return;
    }
    WeightedMove& move = options_.moves[random.categorical(weights_)];
    attribute(island, move, [&] { try_move(island, move.move, rung); });
    if (rung + 1 < chains_.size()) try_exchange(rung, random);
    if (rung == 0 && options_.record_visits) ++visits_[chains_[0].derivation];
  }

  void try_move(Island& island, AnyMove& move, std::size_t rung) {
    State& state = chains_[rung];
    auto proposal = detail::checked_proposal(move, *prior_, state.derivation, island.random());
    const std::uint64_t work = std::max<std::uint64_t>(move.work(), 1);
    island.add_work(work);
    if (!proposal || proposal->derivation == state.derivation ||
        prior_->log_probability(proposal->derivation) == -infinity) {
      idle_work_ += work;
      if (idle_work_ < idle_work_per_evaluation) return;
      idle_work_ = 0;
      island.count();
      return;
    }
    State next = evaluate(island, std::move(proposal->derivation));
    const double log_acceptance = next.log_prior - state.log_prior + proposal->log_ratio +
                                  ((next.log_evidence - state.log_evidence) / ladder_[rung]);
    if (std::log(island.random().uniform()) < log_acceptance) state = std::move(next);
  }

  void try_exchange(std::size_t rung, Random& random) {
    State& cold = chains_[rung];
    State& hot = chains_[rung + 1];
    if (hot.derivation.empty()) return;
    const double cooling = (1 / ladder_[rung]) - (1 / ladder_[rung + 1]);
    if (std::log(random.uniform()) < cooling * (hot.log_evidence - cold.log_evidence)) {
      std::swap(cold, hot);
    }
  }

  ChainOptions options_;
  const Prior* prior_ = nullptr;
  std::vector<double> ladder_;
  std::vector<double> shares_;   ///< of the steps, by chain
  std::vector<double> weights_;  ///< of the moves, in this round
  std::optional<std::uint64_t> round_;
  std::vector<State> chains_;
  std::map<Derivation, std::uint64_t> visits_;
  std::uint64_t idle_work_ = 0;
  std::uint64_t variant_changes_ = 0;
  detail::Neighbours neighbours_;
};

}  // namespace sympost
