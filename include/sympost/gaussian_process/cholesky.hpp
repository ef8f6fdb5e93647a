#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/gaussian_process/kernel.hpp>
#include <vector>

namespace sympost::detail {

/// The factor L of K = L Lᵀ, packed by rows, so that K can grow by a row in O(n²).
class GrowingCholesky {
 public:
  /// Appends K's next row, which ends at the diagonal. A squared pivot that rounding has pushed
  /// below `floor` is raised to it, which amounts to more noise on that one point.
  void append(VectorOut row, double floor) {
    solve_lower(row.head(size_));
    row[size_] = std::sqrt(std::max(row[size_] - row.head(size_).squaredNorm(), floor));
    entries_.insert(entries_.end(), row.data(), row.data() + size_ + 1);
    ++size_;
  }

  /// v ← L⁻¹ v, where v is zero before `first`.
  void solve_lower(VectorOut v, Eigen::Index first = 0) const {
    for (Eigen::Index i = first; i < size_; ++i) {
      const Eigen::Index count = i - first;
      v[i] = (v[i] - Row(row(i) + first, count).dot(v.segment(first, count))) / row(i)[i];
    }
  }

  /// The same for a vector in each lane, which reads L once for all of them.
  void solve_lower(std::vector<KernelLanes>& v) const {
    for (Eigen::Index i = 0; i < size_; ++i) {
      KernelLanes rest = v[i];
      for (Eigen::Index j = 0; j < i; ++j) rest -= row(i)[j] * v[j];
      v[i] = rest / row(i)[i];
    }
  }

  /// v ← L⁻ᵀ v; the entries before `first` are left as they are.
  void solve_upper(VectorOut v, Eigen::Index first = 0) const {
    for (Eigen::Index i = size_ - 1; i >= first; --i) {
      v[i] /= row(i)[i];
      v.segment(first, i - first) -= v[i] * Row(row(i) + first, i - first);
    }
  }

  /// log det K.
  [[nodiscard]] double log_determinant() const {
    double sum = 0;
    for (Eigen::Index i = 0; i < size_; ++i) sum += 2 * std::log(row(i)[i]);
    return sum;
  }

 private:
  using Row = Eigen::Map<const Eigen::VectorXd>;

  [[nodiscard]] const double* row(Eigen::Index i) const {
    return entries_.data() + (i * (i + 1) / 2);
  }

  std::vector<double> entries_;
  Eigen::Index size_ = 0;
};

}  // namespace sympost::detail
