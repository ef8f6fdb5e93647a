#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <sympost/grammar/enumerate.hpp>
#include <sympost/search/engine.hpp>
#include <vector>

namespace sympost {

/// Fits every derivation within the cap, with every assignment of columns to its `var`s, by rising
/// number of rules. The islands take the derivations in turn, and the run ends when none is left.
class Enumeration {
 public:
  static constexpr bool divides_work = true;

  /// `starts` is the number of starting points for constants that do not enter linearly. A grammar
  /// of a few formulas gets the full search for optima that `score` makes instead.
  explicit Enumeration(int starts = 6)
      : effort_{.starts = starts, .iterations = iterations, .tolerance = tolerance} {
    detail::require(starts >= 1, "starts must be positive");
  }

  static std::string name() { return "enumerate"; }

  void prepare(const Problem& problem, const Preparation& /*run*/) {
    const Prior& prior = problem.prior();
    derivations_ = std::make_shared<DerivationEnumerator>(prior.grammar(), prior.max_rules());
    column_count_ = prior.vocabulary().columns().size();
    effort_.explore = derivations_->count() * static_cast<double>(column_count_) <= few_formulas;
  }

  void run(Island& island) {
    detail::require(derivations_ != nullptr, "an enumeration must be prepared before it runs");
    while (!island.done()) {
      const std::uint64_t index = (finished_ * island.island_count()) + island.number();
      if (static_cast<double>(index) >= derivations_->count()) return;
      std::size_t vars = 0;
      Derivation derivation = island.prior().with_columns(derivations_->at(index), [&] {
        if (vars == columns_.size()) columns_.push_back(0);
        return columns_[vars++];
      });
      island.add_work(listing_work);
      island.explore(std::move(derivation), nullptr, effort_);
      advance();
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(finished_, columns_);
    if constexpr (Archive::loading) {
      archive.check(std::ranges::all_of(columns_, [&](auto c) { return c < column_count_; }),
                    "the enumeration names a column that the data lacks");
    }
  }

 private:
  // Each formula is met once, so its fit must converge.
  static constexpr int iterations = 40;
  static constexpr double tolerance = 1e-3;
  static constexpr double few_formulas = 30;
  static constexpr std::uint64_t listing_work = 500;

  /// Counts through the columns like an odometer, and then goes on to the next derivation.
  void advance() {
    while (!columns_.empty() && ++columns_.back() == column_count_) columns_.pop_back();
    if (columns_.empty()) ++finished_;
  }

  Effort effort_;
  std::shared_ptr<const DerivationEnumerator> derivations_;
  std::size_t column_count_ = 0;
  std::uint64_t finished_ = 0;          ///< the derivations that this island is through with
  std::vector<std::uint32_t> columns_;  ///< of the first `var`s; the rest take the first column
};

}  // namespace sympost
