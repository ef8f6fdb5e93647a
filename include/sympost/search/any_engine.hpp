#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <string>
#include <sympost/core/cloned.hpp>
#include <sympost/core/progress.hpp>
#include <sympost/core/storage.hpp>
#include <utility>

namespace sympost {

class Island;
class Problem;

/// What an engine may know before the first round.
struct Preparation {
  std::uint64_t seed = 1;
  double seconds = 0;             ///< the whole run's, or 0 if it is bounded by evaluations alone
  std::uint64_t evaluations = 0;  ///< or 0; if given, the preparation must not depend on the clock
  int threads = 0;
  bool resuming = false;  ///< each island's copy is about to load its state
  ProgressCallback progress;
};

/// Proposes formulas to an island until `island.done()`. Every island has a copy of its own, so
/// keep large, unchanging parts behind a `shared_ptr`. An engine that returns without proposing is
/// finished; any other is called again, perhaps on another thread.
///
/// Optional members:
/// - `prepare(const Problem&, const Preparation&)`, called once, before the copies are made;
/// - `serialize(auto& archive)`, for all that it needs to resume from a checkpoint;
/// - `static constexpr bool leaves_grammar = true`, which puts the run under a prior on size;
/// - `static constexpr bool divides_work = true`, if its islands share one task out by their
/// numbers;
/// - `static constexpr bool uses_all_rows = true`, to search large data whole and not on subsets.
template <class E>
concept Engine = std::copy_constructible<E> && requires(E& engine, Island& island) {
  { engine.name() } -> std::convertible_to<std::string>;
  engine.run(island);
};

/// Holds any engine.
class AnyEngine {
 public:
  template <class E>
    requires(!std::same_as<E, AnyEngine>) && Engine<E>
  AnyEngine(E engine) : held_(std::make_unique<Holder<E>>(std::move(engine))) {}

  /// Has the compiler say what an unfinished engine lacks.
  template <class E>
    requires(!std::same_as<E, AnyEngine> && !Engine<E> &&
             (requires { &E::name; } || requires { &E::run; }))
  AnyEngine(const E& /*engine*/) : held_(nullptr) {
    static_assert(Engine<E>);
  }

  [[nodiscard]] std::string name() const { return held_->name(); }
  [[nodiscard]] bool leaves_grammar() const { return held_->leaves_grammar(); }
  [[nodiscard]] bool divides_work() const { return held_->divides_work(); }
  [[nodiscard]] bool uses_all_rows() const { return held_->uses_all_rows(); }
  void prepare(const Problem& problem, const Preparation& run) { held_->prepare(problem, run); }
  /// A template, so that holding an engine does not need the whole of `Island`.
  void run(std::same_as<Island> auto& island) {
    island.attribute(name(), [&] { held_->run(island); });
  }
  void serialize(auto& archive) { held_->serialize(archive); }

  /// The engine inside, or null if it is of another type.
  template <Engine E>
  [[nodiscard]] const E* get() const {
    const auto* holder = dynamic_cast<const Holder<E>*>(held_.get());
    return holder == nullptr ? nullptr : &holder->engine;
  }

 private:
  struct Base {
    virtual ~Base() = default;
    [[nodiscard]] virtual std::unique_ptr<Base> clone() const = 0;
    virtual std::string name() = 0;
    virtual bool leaves_grammar() = 0;
    virtual bool divides_work() = 0;
    virtual bool uses_all_rows() = 0;
    virtual void prepare(const Problem&, const Preparation&) = 0;
    virtual void run(Island&) = 0;
    virtual void serialize(Writer&) = 0;
    virtual void serialize(Reader&) = 0;
  };

  template <class E>
  struct Holder final : Base {
    explicit Holder(E held) : engine(std::move(held)) {}
    [[nodiscard]] std::unique_ptr<Base> clone() const override {
      return std::make_unique<Holder>(engine);
    }
    std::string name() override { return engine.name(); }
    bool leaves_grammar() override {
      if constexpr (requires { bool{engine.leaves_grammar}; }) return engine.leaves_grammar;
      return false;
    }
    bool divides_work() override {
      if constexpr (requires { bool{engine.divides_work}; }) return engine.divides_work;
      return false;
    }
    bool uses_all_rows() override {
      if constexpr (requires { bool{engine.uses_all_rows}; }) return engine.uses_all_rows;
      return false;
    }
    void prepare(const Problem& problem, const Preparation& run) override {
      if constexpr (requires { engine.prepare(problem, run); }) engine.prepare(problem, run);
    }
    void run(Island& island) override { engine.run(island); }
    void serialize(Writer& archive) override { transfer(archive); }
    void serialize(Reader& archive) override { transfer(archive); }
    void transfer(auto& archive) {
      if constexpr (requires { engine.serialize(archive); }) engine.serialize(archive);
    }
    E engine;
  };

  detail::Cloned<Base> held_;
};

}  // namespace sympost
