#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <sympost/core/error.hpp>
#include <sympost/formula/vector_math.hpp>
#include <vector>

namespace sympost::detail {

/// Turns correlated errors into independent ones of variance 1, in time proportional to the rows,
/// for any kernel. Each row is conditioned on the few before it (Vecchia, 1988). That is a proper
/// Gaussian density, and close to the process's wherever near rows screen off far ones.
class Whitening {
 public:
  static constexpr std::size_t memory = 8;  ///< rows; a multiple of the padding
  /// The last values of a column, which its next block needs.
  using History = std::array<double, memory>;

  /// For white noise of variance 1 plus a process, at positions in rising order.
  Whitening(std::span<const double> positions,
            const std::function<double(double, double)>& covariance)
      : stride_(simd::padded<double>(positions.size())), weights_((memory + 1) * stride_) {
    // Covariances of each of the last rows with those before it, by lag.
    std::array<std::array<double, memory + 1>, memory + 1> recent{};
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const std::size_t count = std::min(i, memory) + 1;
      std::shift_left(recent.begin(), recent.end(), 1);
      for (std::size_t lag = 0; lag < count; ++lag) {
        recent[memory][lag] = covariance(positions[i], positions[i - lag]) + (lag == 0 ? 1 : 0);
      }
      condition(i, std::span(recent).last(count));
    }
  }

  [[nodiscard]] double log_determinant() const { return log_determinant_; }

  /// Whitens a padded, aligned block of a column in place; it starts at row `begin`.
  void apply(double* values, std::size_t begin, std::size_t size, History& history,
             std::vector<double>& scratch) const {
    using Pack = simd::Pack<double>;
    if (begin == 0) history.fill(0);
    scratch.resize(memory + size);
    std::ranges::copy(history, scratch.begin());
    std::copy_n(values, size, scratch.begin() + memory);
    std::copy_n(scratch.end() - memory, memory, history.begin());
    for (std::size_t i = 0; i < size; i += Pack::size) {
      Pack sum(0.0);
      for (std::size_t lag = 0; lag <= memory; ++lag) {
        sum += simd::load(&weights_[(lag * stride_) + begin + i]) *
               Pack::load_unaligned(&scratch[memory + i - lag]);
      }
      sum.store_aligned(values + i);
    }
  }

  /// The same for a whole column.
  void apply(std::span<double> values, std::vector<double>& scratch) const {
    History history{};
    apply(values.data(), 0, values.size(), history, scratch);
  }

 private:
  /// The last row of the inverse of the Cholesky factor of the window's covariance.
  void condition(std::size_t row, std::span<const std::array<double, memory + 1>> window) {
    const std::size_t n = window.size();
    std::array<std::array<double, memory + 1>, memory + 1> root{};
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j <= i; ++j) {
        double rest = window[i][i - j];
        for (std::size_t k = 0; k < j; ++k) rest -= root[i][k] * root[j][k];
        require(i != j || (rest > 0 && std::isfinite(rest)),
                "the kernel of the correlated noise is not a covariance");
        root[i][j] = i == j ? std::sqrt(rest) : rest / root[j][j];
      }
    }
    std::array<double, memory + 1> last{};
    for (std::size_t j = n; j-- > 0;) {
      double rest = j + 1 == n ? 1 : 0;
      for (std::size_t i = j + 1; i < n; ++i) rest -= last[i] * root[i][j];
      last[j] = rest / root[j][j];
      weights_[((n - 1 - j) * stride_) + row] = last[j];
    }
    log_determinant_ += std::log(last[n - 1]);
  }

  std::size_t stride_;
  simd::Buffer<double> weights_;  ///< by lag, then row
  double log_determinant_ = 0;
};

}  // namespace sympost::detail
