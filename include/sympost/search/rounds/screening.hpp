#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <span>
#include <sympost/core/parallel.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/posterior/ledger.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Large data is searched on nested random subsets of its rows, each four times the last. Formulas
/// pass from one level to the next by being fitted again, and the last level is the whole data. So
/// a ledger never mixes evidence from different rows.
class Screening {
 public:
  // Set on simulated laws with up to a million rows.
  static constexpr std::size_t first_rows = 512;
  static constexpr std::size_t growth = 4;  ///< of the rows and of the rounds, at each level
  static constexpr std::uint64_t first_rounds = 64;
  static constexpr Eigen::Index columns_with_extremes = 32;
  static constexpr std::size_t rows_for_all_variants = 10'000;
  static constexpr double variant_reach = 5;  ///< in nats
  static constexpr Effort refit{.iterations = 6, .tolerance = 0.1};

  /// Without `enabled`, or with few rows, the whole data is the only level.
  Screening(std::shared_ptr<const Problem> whole, bool enabled) {
    require(whole != nullptr, "a search needs a problem");
    const std::size_t rows = whole->data().rows();
    for (std::size_t count = first_rows; enabled && 2 * count < rows; count *= growth)
      sizes_.push_back(count);
    if (!sizes_.empty()) shuffle_rows(whole->data());
    sizes_.push_back(rows);
    levels_.resize(sizes_.size());
    levels_.back() = std::move(whole);
  }

  [[nodiscard]] std::size_t last_level() const { return sizes_.size() - 1; }

  /// The level that a round works on. A longer run goes on to more rows, where weaker effects show.
  [[nodiscard]] std::size_t level_of(std::uint64_t round) const {
    std::size_t level = 0;
    for (std::uint64_t next = first_rounds; round >= next && level < last_level(); next *= growth)
      ++level;
    return level;
  }

  const Problem& problem(std::size_t level) {
    if (!levels_[level]) levels_[level] = subset(sizes_[level]);
    return *levels_[level];
  }

  /// Takes the ledgers from one level up to another. Each step refits the leaders, and the best of
  /// each size, until it has spent about `work`.
  void promote(std::array<Ledger, 2>& groups, std::size_t from, std::size_t to, double work,
               int threads) {
    for (std::size_t level = from + 1; level <= to; ++level) {
      std::array<Ledger, 2> next;
      for (const LedgerEntry& survivor : refit_survivors(groups, problem(level), work, threads)) {
        for (std::size_t g = 0; g < 2; ++g) {
          const LedgerEntry* known = groups[g].find(survivor.formula.key());
          if (known != nullptr) next[g].record({survivor, known->origins, known->log_prior, true});
        }
      }
      groups = std::move(next);
    }
  }

 private:
  /// The extremes of every column come first: they are where a formula is most likely undefined.
  void shuffle_rows(const Dataset& data) {
    order_.resize(data.rows());
    std::iota(order_.begin(), order_.end(), 0);
    Random(0).shuffle(order_);
    std::vector<char> extreme(data.rows());
    const auto mark = [&](const double* column) {
      const auto [low, high] = std::minmax_element(column, column + data.rows());
      extreme[low - column] = extreme[high - column] = 1;
    };
    mark(data.y.data());
    for (Eigen::Index j = 0; j < std::min<Eigen::Index>(data.x.cols(), columns_with_extremes); ++j)
      mark(data.x.col(j).data());
    std::ranges::partition(order_, [&](std::uint32_t row) { return extreme[row] != 0; });
  }

  [[nodiscard]] std::shared_ptr<const Problem> subset(std::size_t count) const {
    const Problem& whole = *levels_.back();
    return std::make_shared<const Problem>(whole.data().subset(std::span(order_).first(count)),
                                           whole.prior(), whole.scorer().scoring());
  }

  /// In the order of their claim to be refitted. More rows forgive more complexity, so the closest
  /// fits take turns with the most probable formulas.
  static std::vector<LedgerEntry> survivors(const std::array<Ledger, 2>& groups) {
    Ledger all = groups[0];
    all.merge(groups[1]);
    const auto probable = all.best(Ledger::min_entries);
    std::vector<const LedgerEntry*> front;
    std::vector<const LedgerEntry*> closer;
    for (const LedgerEntry* entry : all.best(all.size())) {
      if (front.empty() || entry->formula.size() < front.back()->formula.size())
        front.push_back(entry);
      if (closer.empty() || entry->score.rss < closer.back()->score.rss) closer.push_back(entry);
    }
    Ledger chosen;
    for (const Ledger& group : groups) {  // a group without survivors could not disagree
      for (const LedgerEntry* leader : group.best(1)) chosen.record(*leader);
    }
    for (std::size_t i = 0; i < probable.size(); ++i) {
      chosen.record(*probable[i]);
      if (i % 2 == 1 && i / 2 < closer.size()) chosen.record(*closer[i / 2]);
      if (i % 2 == 0 && i / 2 < front.size()) chosen.record(*front[i / 2]);
    }
    return chosen.entries();
  }

  /// Puts the most probable entry first, and fits it anew under the likelihoods that were within
  /// reach, or all of them while the rows are few. Returns its leading variant.
  static Variant weigh(std::vector<LedgerEntry>& entries, const Scorer& scorer) {
    std::iter_swap(entries.begin(),
                   std::ranges::max_element(entries, {}, &LedgerEntry::log_posterior));
    LedgerEntry& leader = entries[0];
    std::vector<Variant> variants{{leader.score.variant.likelihood}};
    for (const Variant& variant : scorer.variants()) {
      const Score* before = leader.find(variant);
      const bool near =
          before != nullptr && before->log_evidence > leader.score.log_evidence - variant_reach;
      if (variant != variants[0] && (near || scorer.rows() <= rows_for_all_variants))
        variants.push_back(variant);
    }
    FormulaFits fits{leader.formula, {.variant = variants[0]}};
    Random random(0);
    ScorerWorkspace space;
    scorer.weigh_variants(fits, variants, refit, random, space);
    static_cast<FormulaFits&>(leader) = std::move(fits);
    return leader.score.variant;
  }

  static std::vector<LedgerEntry> refit_survivors(const std::array<Ledger, 2>& groups,
                                                  const Problem& problem, double work,
                                                  int threads) {
    constexpr std::size_t batch = 4;
    std::vector<LedgerEntry> entries = survivors(groups);
    if (entries.empty()) return entries;
    const Variant variant = weigh(entries, problem.scorer());
    std::array<ScorerWorkspace, batch> spaces;
    std::size_t done = 0;
    bool any = false;
    for (double spent = 0; done < entries.size() && (spent < work || !any);) {
      const std::size_t count = std::min(batch, entries.size() - done);
      parallel_for(count, threads, [&](std::size_t i) {
        LedgerEntry& entry = entries[done + i];
        Random random(0, done + i);
        if (done + i == 0 && entry.score.finite()) return;
        entry.others.clear();
        entry.score = problem.scorer().score(entry.formula, refit, random, spaces[i], variant);
      });
      for (std::size_t i = 0; i < count; ++i) any = entries[done++].score.finite() || any;
      spent = 0;
      for (const ScorerWorkspace& space : spaces) spent += static_cast<double>(space.work());
    }
    entries.resize(done);
    std::erase_if(entries, [](const LedgerEntry& entry) { return !entry.score.finite(); });
    return entries;
  }

  std::vector<std::size_t> sizes_;
  std::vector<std::uint32_t> order_;
  std::vector<std::shared_ptr<const Problem>> levels_;
};

}  // namespace sympost::detail
