#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <set>
#include <sympost/io/csv/contents.hpp>

namespace sympost::detail {

struct CategoryTuning {
  static constexpr std::size_t most_levels = 30;  ///< unless the user names the column
  static constexpr std::size_t rows_per_level = 3;
  /// Among numbers, rarer words are slips.
  static constexpr double least_text_share = 0.2;
};

/// Whether a column holds a few names that recur. One that the user `named` may hold many.
inline bool is_categorical(const TableColumn& column, bool named = false) {
  using Tuning = CategoryTuning;
  using enum TableColumn::Kind;
  if (column.labels.empty() ||
      !(column.kind == text || column.kind == truths || column.kind == faulty))
    return false;
  const std::size_t rows = column.values.size();
  const std::size_t most =
      named ? rows / 2 : std::min(Tuning::most_levels, rows / Tuning::rows_per_level);
  std::set<double> values;
  std::set<std::uint32_t> words;
  std::size_t texts = 0;
  std::size_t gaps = 0;
  for (std::size_t i = 0; i < rows && values.size() + words.size() <= most; ++i) {
    if (!std::isnan(column.values[i]) && column.kind != truths) {
      values.insert(column.values[i]);
    } else if (column.label_numbers[i] != 0) {
      words.insert(column.label_numbers[i]);
      ++texts;
    } else {
      ++gaps;
    }
  }
  const std::size_t levels = words.size() + values.size();
  return levels >= 2 && levels <= most && (named || 2 * gaps <= rows) && !column.quantities &&
         values.size() <= words.size() &&
         static_cast<double>(texts) >= Tuning::least_text_share * static_cast<double>(rows - gaps);
}

}  // namespace sympost::detail
