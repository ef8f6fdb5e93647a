#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sympost/search/island.hpp>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct ArchiveTuning {
  static constexpr std::size_t cell_size = 6;
  static constexpr double last_cell = 200;
  static constexpr double nats_per_cell = 4;
  static constexpr double nats_per_constant = 4;
  static constexpr double same_curve = 3e-4;  ///< the relative difference of two twins' RSS
  static constexpr double better_twin = 0.1;  ///< the nats by which one must beat the other
  /// Factors on a parent's chance, for each cell below its own and each since the last that set a
  /// record.
  static constexpr double per_cell = 0.93;
  static constexpr double per_dominated_cell = 0.4;
  static constexpr std::uint32_t initial_tries = 10;  ///< the chance falls as 1/(this + tries)
};

/// The best few formulas at each level of complexity (after MAP-Elites: Mouret and Clune, 2015). A
/// large formula that merely approximates the data therefore never crowds out a small one that is a
/// step from the law.
class Archive {
 public:
  struct Member {
    Candidate candidate;
    std::uint64_t key = 0;
    std::uint32_t tries = 0;  ///< how often it has been a parent
    /// Those of the derivation's literal formula, once an edit of a hole has needed them.
    std::vector<double> literal_constants;
    void serialize(auto& archive) { archive(candidate, key, tries); }
  };

  [[nodiscard]] bool empty() const { return cells_.empty(); }
  void clear() { cells_.clear(); }

  /// Complexity is the prior's price in nats, and a typical one for each constant.
  static std::size_t cell_of(double log_prior, const Formula& formula) {
    const double price =
        (Tuning::nats_per_constant * static_cast<double>(formula.constant_count())) - log_prior;
    return static_cast<std::size_t>(
        std::clamp(price / Tuning::nats_per_cell, 0.0, Tuning::last_cell));
  }

  /// The member that a newcomer to the cell has to beat; null if there is room.
  [[nodiscard]] const Candidate* rival(std::size_t cell) const {
    const bool full = cell < cells_.size() && cells_[cell].size() >= Tuning::cell_size;
    return full ? &cells_[cell].back().candidate : nullptr;
  }

  [[nodiscard]] bool contains(std::size_t cell, std::uint64_t key) const {
    return cell < cells_.size() &&
           std::ranges::find(cells_[cell], key, &Member::key) != cells_[cell].end();
  }

  /// Returns by how many nats the candidate beats everything that is no more complex, or 0.
  double offer(const Candidate& candidate) {
    if (!candidate.score.finite()) return 0;
    const double merit = candidate.log_posterior();
    const std::size_t index = cell_of(candidate.log_prior, candidate.formula);
    if (const Candidate* last = rival(index); last != nullptr && merit <= last->log_posterior())
      return 0;
    if (cells_.size() <= index) cells_.resize(index + 1);
    double record = -infinity;
    for (std::size_t i = 0; i <= index; ++i) record = std::max(record, best_in(i));

    // Another form of the same curve takes no second place.
    auto& cell = cells_[index];
    const std::uint64_t key = candidate.formula.key();
    const auto twin = std::ranges::find_if(cell, [&](const Member& member) {
      return member.key == key ||
             std::abs((member.candidate.score.rss / candidate.score.rss) - 1) < Tuning::same_curve;
    });
    if (twin != cell.end()) {
      if (merit <= twin->candidate.log_posterior() + Tuning::better_twin) return 0;
      cell.erase(twin);
    }
    const auto place =
        std::ranges::find_if(cell, [&](auto& m) { return m.candidate.log_posterior() < merit; });
    cell.insert(place, {candidate, key});
    if (cell.size() > Tuning::cell_size) cell.pop_back();
    return std::max(0.0, merit - record);
  }

  /// A parent: likelier the simpler it is, the better for its complexity, and the less it was
  /// tried. Of a `tournament` of such draws, the most probable wins.
  Member& draw(Random& random, int tournament = 1) {
    weights_.clear();
    double record = -infinity;
    double simplicity = 1;
    double behind = 1;
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      behind = best_in(i) > record ? 1 : behind * Tuning::per_dominated_cell;
      record = std::max(record, best_in(i));
      simplicity *= Tuning::per_cell;
      for (std::size_t rank = 0; rank < Tuning::cell_size; ++rank) {
        const bool present = rank < cells_[i].size();
        const double discount = present ? static_cast<double>(1 + rank) *
                                              (Tuning::initial_tries + cells_[i][rank].tries)
                                        : infinity;
        weights_.push_back(simplicity * behind / discount);
      }
    }
    Member* winner = nullptr;
    do {
      const std::size_t drawn = random.categorical(weights_);
      Member& member = cells_[drawn / Tuning::cell_size][drawn % Tuning::cell_size];
      if (winner == nullptr || member.candidate.log_posterior() > winner->candidate.log_posterior())
        winner = &member;
    } while (--tournament > 0);
    ++winner->tries;
    return *winner;
  }

  [[nodiscard]] bool valid_for(const Problem& problem) const {
    return (empty() || !cells_.back().empty()) &&
           std::ranges::all_of(cells_, [&](const auto& cell) {
             return std::ranges::all_of(cell, [&](const Member& member) {
               return problem.vocabulary().covers(member.candidate.formula) &&
                      derives(problem.prior().rules(), member.candidate.derivation);
             });
           });
  }

  void serialize(auto& archive) { archive(cells_); }

 private:
  using Tuning = ArchiveTuning;

  [[nodiscard]] double best_in(std::size_t cell) const {
    return cells_[cell].empty() ? -infinity : cells_[cell][0].candidate.log_posterior();
  }

  std::vector<std::vector<Member>> cells_;
  std::vector<double> weights_;
};

}  // namespace sympost::detail
