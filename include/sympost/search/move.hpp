#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <sympost/core/cloned.hpp>
#include <sympost/search/engine.hpp>
#include <utility>

namespace sympost {

struct Proposal {
  Derivation derivation;  ///< of `prior.rules()`; beyond the cap it is simply rejected
  double log_ratio = 0;   ///< log q(back) − log q(forth), without the prior or the evidence
};

/// A Metropolis–Hastings proposal on derivations. Proposing nothing leaves the chain where it is.
/// All chains of an island share one copy, so a move may keep scratch space, but nothing that
/// depends on the states that it has seen.
///
/// Optional members:
/// - `prepare(const Problem&, const Preparation&)`, called once, before the copies are made;
/// - `adapt(Island&)`, called in each round before any proposal, to learn from the ledger;
/// - `bool available()`, asked after that: false rests the move for the round;
/// - `std::uint64_t work()`, about the nanoseconds that a proposal takes, never from a clock;
/// - `serialize(auto& archive)`, for all that it needs to resume from a checkpoint.
template <class M>
concept Move = std::copy_constructible<M> &&
               requires(M& move, const Prior& prior, const Derivation& state, Random& random) {
                 { move.name() } -> std::convertible_to<std::string>;
                 {
                   move.propose(prior, state, random)
                 } -> std::convertible_to<std::optional<Proposal>>;
               };

/// Holds any move.
class AnyMove {
 public:
  template <class M>
    requires(!std::same_as<M, AnyMove>) && Move<M>
  AnyMove(M move) : held_(std::make_unique<Holder<M>>(std::move(move))) {}

  /// Has the compiler say what an unfinished move lacks.
  template <class M>
    requires(!std::same_as<M, AnyMove> && !Move<M> &&
             (requires { &M::name; } || requires { &M::propose; }))
  AnyMove(const M& /*move*/) : held_(nullptr) {
    static_assert(Move<M>);
  }

  [[nodiscard]] std::string name() const { return held_->name(); }
  [[nodiscard]] bool available() const { return held_->available(); }
  [[nodiscard]] std::uint64_t work() const { return held_->work(); }
  void prepare(const Problem& problem, const Preparation& run) { held_->prepare(problem, run); }
  void adapt(Island& island) { held_->adapt(island); }
  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    return held_->propose(prior, state, random);
  }
  void serialize(auto& archive) { held_->serialize(archive); }

 private:
  static constexpr std::uint64_t usual_work = 400;

  struct Base {
    virtual ~Base() = default;
    [[nodiscard]] virtual std::unique_ptr<Base> clone() const = 0;
    virtual std::string name() = 0;
    virtual bool available() = 0;
    virtual std::uint64_t work() = 0;
    virtual void prepare(const Problem&, const Preparation&) = 0;
    virtual void adapt(Island&) = 0;
    virtual std::optional<Proposal> propose(const Prior&, const Derivation&, Random&) = 0;
    virtual void serialize(Writer&) = 0;
    virtual void serialize(Reader&) = 0;
  };

  template <class M>
  struct Holder final : Base {
    explicit Holder(M held) : move(std::move(held)) {}
    [[nodiscard]] std::unique_ptr<Base> clone() const override {
      return std::make_unique<Holder>(move);
    }
    std::string name() override { return move.name(); }
    bool available() override {
      if constexpr (requires { move.available(); }) return move.available();
      return true;
    }
    std::uint64_t work() override {
      if constexpr (requires { move.work(); }) return move.work();
      return usual_work;
    }
    void prepare(const Problem& problem, const Preparation& run) override {
      if constexpr (requires { move.prepare(problem, run); }) move.prepare(problem, run);
    }
    void adapt(Island& island) override {
      if constexpr (requires { move.adapt(island); }) move.adapt(island);
    }
    std::optional<Proposal> propose(const Prior& prior, const Derivation& state,
                                    Random& random) override {
      return move.propose(prior, state, random);
    }
    void serialize(Writer& archive) override { transfer(archive); }
    void serialize(Reader& archive) override { transfer(archive); }
    void transfer(auto& archive) {
      if constexpr (requires { move.serialize(archive); }) move.serialize(archive);
    }
    M move;
  };

  detail::Cloned<Base> held_;
};

struct WeightedMove {
  AnyMove move;
  double weight = 1;   ///< in proportion to how often it is tried
  std::string engine;  ///< the name that its evaluations count under, if not that of the chains
};

namespace detail {

/// Proposes by a move that may be a user's, whose mistake must not reach the grammar's tables.
inline std::optional<Proposal> checked_proposal(AnyMove& move, const Prior& prior,
                                                const Derivation& state, Random& random) {
  std::optional<Proposal> proposal = move.propose(prior, state, random);
  if (proposal && !derives(prior.rules(), proposal->derivation)) {
    throw InputError("the move " + in_quotes(move.name()) +
                     " proposed rules that are not a derivation of the prior's grammar");
  }
  return proposal;
}

}  // namespace detail
}  // namespace sympost
