#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <sympost/search/engine.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// Runs several engines on one ledger. Each is sure of most of its stated share of the counted
/// work, and the rest goes to those that lately found the most new posterior mass for their work.
/// One that mostly repeats itself, as climbing does on a small grammar, gives way to the others.
class Mixture {
 public:
  explicit Mixture(std::string name = "mixture") : name_(std::move(name)) {}

  Mixture& add(AnyEngine engine, double share = 1) {
    detail::require(share > 0 && std::isfinite(share), "an engine's share must be positive");
    leaves_grammar = leaves_grammar || engine.leaves_grammar();
    uses_all_rows = uses_all_rows || engine.uses_all_rows();
    parts_.push_back({std::move(engine), share});
    return *this;
  }

  [[nodiscard]] std::string name() const { return name_; }

  /// The first part of a type, or null.
  template <Engine E>
  [[nodiscard]] const E* part() const {
    for (const Part& part : parts_) {
      if (const E* engine = part.engine.get<E>()) return engine;
    }
    return nullptr;
  }

  void prepare(const Problem& problem, const Preparation& run) {
    detail::require(!parts_.empty(), "a mixture needs at least one engine");
    for (Part& part : parts_) part.engine.prepare(problem, run);
  }

  /// Returns after the first turn that proposes anything, so that threads can trade islands.
  void run(Island& island) {
    const std::uint64_t remaining = island.remaining();
    while (!island.done() && island.remaining() == remaining) {
      Part& part = *std::ranges::min_element(parts_, {}, &Part::clock);
      if (part.clock == infinity) return;
      const std::uint64_t work = island.work();
      const std::uint64_t scored = island.scored();
      const double gain = island.gain();
      bool idle = false;
      island.lend(turn, [&] {
        part.engine.run(island);
        idle = island.remaining() == remaining && !island.done();
      });
      const auto spent = static_cast<double>(island.work() - work);
      part.gain = (part.gain * memory) + island.gain() - gain;
      part.work = (part.work * memory) + spent;
      part.proposed =
          (part.proposed * memory) + static_cast<double>(remaining - island.remaining());
      part.scored = (part.scored * memory) + static_cast<double>(island.scored() - scored);
      part.clock = idle ? infinity : part.clock + (spent / (share_of(part) * part.freshness()));
    }
  }

  void serialize(auto& archive) {
    for (Part& part : parts_) {
      archive(part.engine, part.clock, part.gain, part.work, part.proposed, part.scored);
    }
  }

  bool leaves_grammar = false;  ///< if any part does
  bool uses_all_rows = false;   ///< if any part does

 private:
  struct Part {
    AnyEngine engine;
    double share = 1;
    double clock = 0;  ///< work done, over share: the part that is furthest behind goes next
    double gain = 0;
    double work = 0;
    double proposed = 0;
    double scored = 0;

    /// 1 unless most of its recent proposals were not worth scoring.
    [[nodiscard]] double freshness() const {
      return std::pow(std::clamp((scored + 1) / (proposed + 1) / 0.45, 0.25, 1.0), 4);
    }

    /// A little gain is granted to all, so that shares return to the stated ones when none finds
    /// more.
    [[nodiscard]] double yield() const { return share * (0.01 + (gain * turn / (work + turn))); }
  };

  static constexpr std::uint64_t turn = 1'000'000;
  static constexpr double memory = 0.95;
  static constexpr double earned = 0.4;

  [[nodiscard]] double share_of(const Part& part) const {
    double shares = 0;
    double yields = 0;
    for (const Part& other : parts_) {
      shares += other.share;
      yields += other.yield();
    }
    return ((1 - earned) * part.share / shares) + (earned * part.yield() / yields);
  }

  std::string name_;
  std::vector<Part> parts_;
};

}  // namespace sympost
