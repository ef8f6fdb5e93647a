#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <sympost/model/prior.hpp>
#include <vector>

namespace sympost::detail {

/// The distribution of the columns of a decoded derivation, given the derivation that the move
/// began at. A `var` that has a counterpart there tends to keep its column; any other is uniform.
/// Counterparts are counted from the end in the rules that both end with, and else from the start.
class ColumnProposal {
 public:
  /// `parent` has its columns and `decoded` has none; the latter and the prior must outlive this.
  ColumnProposal(const Prior& prior, const Derivation& parent, const Derivation& decoded)
      : prior_(&prior), decoded_(&decoded), count_(prior.vocabulary().columns().size()) {
    const Derivation bare = prior.without_columns(parent);
    const auto head = std::ranges::mismatch(bare, decoded).in1 - bare.begin();
    const auto tail =
        std::mismatch(decoded.rbegin(), decoded.rend() - head, bare.rbegin(), bare.rend() - head)
            .first;
    const std::vector<std::size_t> old = columns_of(parent);
    counterparts_.resize(count_vars(decoded.rbegin(), decoded.rend()));
    const std::size_t shared = count_vars(decoded.rbegin(), tail);
    std::copy_n(old.rbegin(), shared, counterparts_.rbegin());
    std::copy_n(old.begin(), std::min(old.size(), counterparts_.size()) - shared,
                counterparts_.begin());
  }

  /// The decoded derivation with columns.
  [[nodiscard]] Derivation sample(Random& random) const {
    auto next = counterparts_.begin();
    return prior_->with_columns(*decoded_, [&] {
      const std::optional<std::size_t> kept = *next++;
      return kept && random.chance(keep) ? *kept : random.below(count_);
    });
  }

  /// Of the columns in a result of `sample`.
  [[nodiscard]] double log_probability(const Derivation& derivation) const {
    const double uniform = 1 / static_cast<double>(count_);
    double sum = 0;
    for (auto next = counterparts_.begin(); const std::size_t column : columns_of(derivation)) {
      const std::optional<std::size_t> kept = *next++;
      sum += std::log(kept ? ((1 - keep) * uniform) + (*kept == column ? keep : 0) : uniform);
    }
    return sum;
  }

 private:
  static constexpr double keep = 0.85;

  [[nodiscard]] std::vector<std::size_t> columns_of(const Derivation& derivation) const {
    std::vector<std::size_t> columns;
    for (const RuleId id : derivation) {
      if (id >= prior_->first_column_rule()) columns.push_back(id - prior_->first_column_rule());
    }
    return columns;
  }

  template <class Iterator>
  [[nodiscard]] std::size_t count_vars(Iterator first, const Iterator& last) const {
    std::size_t count = 0;
    for (; first != last; ++first) {
      count += std::ranges::count(prior_->rules().rule(*first).children, prior_->column_symbol());
    }
    return count;
  }

  const Prior* prior_;
  const Derivation* decoded_;
  std::size_t count_;
  std::vector<std::optional<std::size_t>> counterparts_;
};

}  // namespace sympost::detail
