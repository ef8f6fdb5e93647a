#pragma once

#include <algorithm>
#include <functional>
#include <sympost/nn/layout.hpp>
#include <utility>
#include <vector>

namespace sympost::nn {

/// How a batch of sequences lies in the columns of one matrix: all first elements, then all second
/// elements, and so on. The longest sequence comes first, so the sequences that are still running
/// at a step are adjacent, and there is no padding.
class Packing {
 public:
  explicit Packing(std::vector<int> lengths) : lengths_(std::move(lengths)) {
    detail::require(!lengths_.empty() && lengths_.back() > 0 &&
                        std::ranges::is_sorted(lengths_, std::greater()),
                    "a packing needs positive lengths, the longest first");
    int running = sequences();
    for (int step = 0; step < steps(); ++step) {
      while (lengths_[running - 1] <= step) --running;
      starts_.push_back(starts_.back() + running);
    }
  }

  [[nodiscard]] int sequences() const { return static_cast<int>(lengths_.size()); }
  [[nodiscard]] int steps() const { return lengths_.front(); }
  [[nodiscard]] int columns() const { return starts_.back(); }
  [[nodiscard]] int length(int sequence) const { return lengths_[sequence]; }

  /// The number of sequences that are longer than `step`.
  [[nodiscard]] int running(int step) const { return starts_[step + 1] - starts_[step]; }
  [[nodiscard]] int column(int sequence, int step) const { return starts_[step] + sequence; }

  /// The columns of a matrix that belong to one step.
  template <class Packed>
  [[nodiscard]] auto at_step(Packed matrix, int step) const {
    return matrix.middleCols(starts_[step], running(step));
  }

  /// `element(sequence, step)` for every column.
  template <class Element>
  [[nodiscard]] std::vector<int> pack(const Element& element) const {
    std::vector<int> result;
    result.reserve(columns());
    for (int step = 0; step < steps(); ++step) {
      for (int i = 0; i < running(step); ++i) result.push_back(element(i, step));
    }
    return result;
  }

  /// The column of each sequence's last element.
  [[nodiscard]] std::vector<int> last_columns() const {
    std::vector<int> result(lengths_.size());
    for (int i = 0; i < sequences(); ++i) result[i] = column(i, lengths_[i] - 1);
    return result;
  }

 private:
  std::vector<int> lengths_;
  std::vector<int> starts_{0};
};

}  // namespace sympost::nn
