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
      island.limit_work(turn, [&] {
        part.engine.run(island);
        idle = island.remaining() == remaining && !island.done();
      });
      const auto spent = static_cast<double>(island.work() - work);
      part.gain = (part.gain * memory) + island.gain() - gain;
      part.work = (part.work * memory) + spent;
      part.proposed =
          (part.proposed * memory) + static_cast<double>(remaining - island.remaining());
      part.scored = (part.scored * memory) + static_cast<double>(island.scored() - scored);
      const double share = std::pow(share_of(part), island.hurried() ? hurried_power : 1);
      part.clock = idle ? infinity : part.clock + (spent / (share * part.freshness()));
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
      return std::pow(std::clamp((scored + 1) / (proposed + 1) / fresh_share, stalest, 1.0),
                      steepness);
    }

    /// A little gain is granted to all, so that shares return to the stated ones when none finds
    /// more.
    [[nodiscard]] double yield() const {
      return share * (granted_gain + (gain * turn / (work + turn)));
    }
  };

  // Set for the most laws found on the benchmark problems, and the least distance from the exact
  // posterior on small grammars.
  static constexpr std::uint64_t turn = 1'000'000;  ///< the work of one turn
  static constexpr double memory = 0.95;            ///< the weight that a turn keeps in the next
  static constexpr double earned = 0.4;             ///< the share of the work that follows the gain
  static constexpr double granted_gain = 0.01;
  /// Below this share of scored proposals, a part's work falls as a power of it, down to a limit.
  static constexpr double fresh_share = 0.45;
  static constexpr double steepness = 4;
  static constexpr double stalest = 0.25;
  static constexpr double hurried_power =
      3;  ///< of the shares, so that the largest gets nearly all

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
