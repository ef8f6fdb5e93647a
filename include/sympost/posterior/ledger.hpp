#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <sympost/grammar/derivation.hpp>
#include <sympost/model/score.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sympost {

/// One way in which a formula has prior mass. The derivation is empty for the catalogue's, and
/// under a prior on size.
struct Origin {
  double log_prior = 0;
  Derivation derivation;

  /// The most probable first.
  friend bool operator<(const Origin& a, const Origin& b) {
    return a.log_prior != b.log_prior ? a.log_prior > b.log_prior : a.derivation < b.derivation;
  }
  bool operator==(const Origin&) const = default;
  void serialize(auto& archive) { archive(log_prior, derivation); }
};

/// A formula in canonical form, with its fits and its prior mass.
struct LedgerEntry : FormulaFits {
  std::vector<Origin> origins;   ///< distinct and sorted
  double log_prior = -infinity;  ///< their sum
  bool refitted = false;         ///< from several starts, and under every variant

  [[nodiscard]] double log_posterior() const { return log_prior + log_evidence(); }

  /// The most probable origin that is a derivation, or else the one that is not.
  [[nodiscard]] const Origin& derived() const {
    return origins.size() > 1 && origins[0].derivation.empty() ? origins[1] : origins[0];
  }

  [[nodiscard]] std::vector<Derivation> derivations() const {
    std::vector<Derivation> all;
    for (const Origin& origin : origins) {
      if (!origin.derivation.empty()) all.push_back(origin.derivation);
    }
    return all;
  }

  void serialize(auto& archive) {
    FormulaFits::serialize(archive);
    archive(origins, log_prior, refitted);
  }
};

/// The formulas that a search has met, each once. The fits of one variant merge by maximum and
/// derivations by union, so recording something again, or merging a ledger twice, changes nothing.
class Ledger {
 public:
  /// Limits on memory. What they drop is the least probable.
  static constexpr std::size_t max_entries = 50000;
  static constexpr std::size_t max_origins = 2048;
  /// Past this many entries, those that are `negligible` nats behind the best are dropped.
  static constexpr std::size_t min_entries = 1000;
  static constexpr double negligible = 25;

  [[nodiscard]] const std::vector<LedgerEntry>& entries() const { return entries_; }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const { return entries_.empty(); }

  /// By `Formula::key`; null if absent.
  [[nodiscard]] const LedgerEntry* find(std::uint64_t key) const {
    const auto found = places_.find(key);
    return found == places_.end() ? nullptr : &entries_[found->second];
  }

  /// The highest prior × evidence, as a logarithm.
  [[nodiscard]] double best_log_posterior() const { return best_; }

  /// The most probable entries, in order.
  [[nodiscard]] std::vector<const LedgerEntry*> best(std::size_t count) const {
    std::vector<std::pair<double, std::size_t>> order;
    order.reserve(size());
    for (std::size_t i = 0; i < size(); ++i) order.emplace_back(-entries_[i].log_posterior(), i);
    count = std::min(count, size());
    std::partial_sort(order.begin(), order.begin() + static_cast<std::ptrdiff_t>(count),
                      order.end());
    std::vector<const LedgerEntry*> result(count);
    for (std::size_t i = 0; i < count; ++i) result[i] = &entries_[order[i].second];
    return result;
  }

  /// The most probable entry that has this many constants, or null.
  [[nodiscard]] const LedgerEntry* best_with(std::size_t constants) const {
    const LedgerEntry* found = nullptr;
    for (const LedgerEntry& entry : entries_) {
      if (entry.formula.constant_count() != constants) continue;
      if (found == nullptr || entry.log_posterior() > found->log_posterior()) found = &entry;
    }
    return found;
  }

  /// The least log posterior with which a formula would outlast `prune`: it must be probable
  /// enough, or the best of its size.
  [[nodiscard]] double bar(const Formula& formula) const {
    return formula.size() < by_size_.size() ? std::min(threshold_, by_size_[formula.size()])
                                            : -infinity;
  }

  [[nodiscard]] bool admits(const Formula& formula, double log_prior, double log_evidence) const {
    return log_prior + log_evidence > -infinity && log_prior + log_evidence >= bar(formula);
  }

  void record(const Formula& formula, const Score& score, Origin origin) {
    const double log_prior = origin.log_prior;
    record({{formula, score}, {std::move(origin)}, log_prior});
  }

  void record(const LedgerEntry& entry) {
    const auto [place, added] = places_.emplace(entry.formula.key(), size());
    if (added) entries_.push_back(entry);
    LedgerEntry& own = entries_[place->second];
    if (!added) combine(own, entry);
    note(own);
  }

  void merge(const Ledger& other) {
    if (&other == this) return;
    for (const LedgerEntry& entry : other.entries_) record(entry);
  }

  /// Drops negligible entries, once there are enough new ones to be worth the time.
  void prune() {
    if (size() < kept_ + std::max(kept_, min_entries) / 4 || size() <= min_entries) return;
    std::vector<double> scores;
    scores.reserve(size());
    for (const LedgerEntry& entry : entries_) scores.push_back(entry.log_posterior());
    const auto at_rank = [&](std::size_t rank) {
      if (rank >= scores.size()) return -infinity;
      std::ranges::nth_element(scores, scores.begin() + static_cast<std::ptrdiff_t>(rank),
                               std::greater());
      return scores[rank];
    };
    threshold_ = std::max(at_rank(max_entries), std::min(at_rank(min_entries), best_ - negligible));
    std::erase_if(entries_, [&](const LedgerEntry& entry) {
      return !admits(entry.formula, entry.log_prior, entry.log_evidence());
    });
    kept_ = size();
    index();
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(entries_, threshold_, kept_);
    if constexpr (Archive::loading) index();
  }

 private:
  static void combine(LedgerEntry& own, const LedgerEntry& other) {
    own.merge(other);
    own.refitted = own.refitted || other.refitted;
    bool changed = false;
    for (const Origin& origin : other.origins) {
      const auto at = std::lower_bound(own.origins.begin(), own.origins.end(), origin);
      if (at != own.origins.end() && *at == origin) continue;
      own.origins.insert(at, origin);
      if (own.origins.size() > max_origins) own.origins.pop_back();
      changed = true;
    }
    if (!changed) return;
    double sum = 0;
    for (const Origin& origin : own.origins)
      sum += std::exp(origin.log_prior - own.origins[0].log_prior);
    own.log_prior = own.origins[0].log_prior + std::log(sum);
  }

  void note(const LedgerEntry& entry) {
    const std::size_t length = entry.formula.size();
    if (by_size_.size() <= length) by_size_.resize(length + 1, -infinity);
    by_size_[length] = std::max(by_size_[length], entry.log_posterior());
    best_ = std::max(best_, entry.log_posterior());
  }

  void index() {
    places_.clear();
    by_size_.clear();
    best_ = -infinity;
    for (std::size_t i = 0; i < size(); ++i) {
      places_.emplace(entries_[i].formula.key(), i);
      note(entries_[i]);
    }
  }

  std::vector<LedgerEntry> entries_;
  std::unordered_map<std::uint64_t, std::size_t> places_;
  std::vector<double> by_size_;  ///< the best log posterior of each size
  double best_ = -infinity;
  double threshold_ = -infinity;
  std::size_t kept_ = 0;
};

}  // namespace sympost
