#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <sympost/formula/vector_math.hpp>
#include <vector>

namespace sympost::detail {

/// The share that a row has in its own fitted value.
struct Leverage {
  double share = 0;
  std::size_t row = 0;
};

struct QROptions {
  std::size_t target = ~std::size_t{0};  ///< a column whose remainder is kept to the last digits
  /// The share of a column's squared norm below which what is left of it is rounding error.
  double dependent = 1e-23;
  /// Whether rows differ in size by many orders of magnitude. A large row's rounding is then
  /// removed by a second sweep, and once earlier columns have taken that row up, it leaves the
  /// norms.
  bool graded = false;
};

/// The triangle R of a tall matrix's QR factorisation, built one block of rows at a time by
/// modified Gram–Schmidt, so that memory does not grow with the rows. A column that depends on
/// earlier ones gets a row of zeros.
class BlockQR {
 public:
  /// `block_rows` is the most rows in a block, padded.
  void reset(std::size_t width, std::size_t block_rows, QROptions options = {}) {
    options_ = options;
    width_ = width;
    stride_ = block_rows + simd::padded<double>(width);
    if (block_.size() < width * stride_) block_.resize(width * stride_);
    triangle_.assign(width * width, 0);
    norms_.assign(width, 0);
    empty_ = true;
  }

  /// Where the next block's column goes.
  double* column(std::size_t j) { return block_.data() + (j * stride_); }

  /// Takes in the block; false if it holds a value that is not finite.
  bool absorb(std::size_t rows) {
    if (!empty_) {
      for (std::size_t j = 0; j < width_; ++j) {
        std::fill_n(column(j) + rows, simd::padded<double>(width_), 0.0);
        std::copy_n(&triangle_[j * width_], j + 1, column(j) + rows);
      }
      rows += simd::padded<double>(width_);
    }
    empty_ = false;
    if (options_.graded) {
      given_ = block_;
      unexplained_.assign(rows, 1);
    }
    for (std::size_t j = 0; j < width_; ++j) {
      if (!eliminate(j, rows)) return false;
    }
    return true;
  }

  /// Does to a block that was taken in earlier, and has been filled again, what a lone block
  /// undergoes in `absorb`: each column loses its share of those before it.
  void orthogonalise(std::size_t rows) {
    for (std::size_t j = 0; j < width_; ++j) {
      if ((*this)(j, j) > 0) subtract_from_later(j, rows, 1 / (*this)(j, j));
    }
  }

  /// The greatest leverage among the rows of an orthogonalised block, by all columns but the
  /// target.
  Leverage greatest_leverage(std::size_t rows) {
    Leverage greatest;
    for (std::size_t i = 0; i < rows; i += Pack::size) {
      Pack sum(0.0);
      for (std::size_t j = 0; j < width_; ++j) {
        if (j == options_.target || !((*this)(j, j) > 0)) continue;
        const Pack unit = simd::load(column(j) + i) / Pack((*this)(j, j));
        sum += unit * unit;
      }
      if (!xsimd::any(sum > Pack(greatest.share))) continue;
      const auto shares = simd::lanes(sum);
      const double* most = &*std::ranges::max_element(shares);
      greatest = {*most, i + static_cast<std::size_t>(most - shares.data())};
    }
    return greatest;
  }

  [[nodiscard]] double operator()(std::size_t i, std::size_t j) const {
    return triangle_[(j * width_) + i];
  }
  [[nodiscard]] double norm(std::size_t j) const { return norms_[j]; }
  /// The squared length of what the earlier columns leave of one, or the least that can be told.
  [[nodiscard]] double remainder(std::size_t j) const {
    return std::max((*this)(j, j) * (*this)(j, j), least_share(j) * norms_[j] * norms_[j]);
  }
  [[nodiscard]] std::size_t width() const { return width_; }

 private:
  using Pack = simd::Pack<double>;

  static constexpr double explained = 1e-30;
  static constexpr double least_square = 1e-200;  ///< that is summed without scaling
  static constexpr double least_entry = 1e-295;

  [[nodiscard]] double least_share(std::size_t j) const {
    return j == options_.target ? explained : options_.dependent;
  }

  static double dot(const double* a, const double* b, std::size_t rows) {
    Pack even(0.0);
    Pack odd(0.0);
    std::size_t i = 0;
    for (; i + Pack::size < rows; i += 2 * Pack::size) {
      even += simd::load(a + i) * simd::load(b + i);
      odd += simd::load(a + i + Pack::size) * simd::load(b + i + Pack::size);
    }
    if (i < rows) even += simd::load(a + i) * simd::load(b + i);
    return simd::sum_of_lanes(even + odd);
  }

  bool eliminate(std::size_t j, std::size_t rows) {
    double* pivot = column(j);
    if (options_.graded) sweep_again(j, rows);
    double left = dot(pivot, pivot, rows);
    const double unit = left > least_square && left < 1 / least_square ? 1 : unit_of(j, rows);
    if (unit != 1) {
      for (std::size_t i = 0; i < rows; ++i) pivot[i] /= unit;
      left = dot(pivot, pivot, rows);
    }
    const double scale = 1 / unit;
    double whole = left;
    for (std::size_t i = 0; i < j; ++i) whole += ((*this)(i, j) * scale) * ((*this)(i, j) * scale);
    if (!std::isfinite(whole)) return false;
    if (options_.graded) whole = unexplained_size(j, scale);
    norms_[j] = unit * std::sqrt(whole);
    const bool independent = left > least_share(j) * whole && left > least_square;
    const double length = independent ? std::sqrt(left) : 0;
    const double inverse = independent ? 1 / length : 0;
    triangle_[(j * width_) + j] = unit * length;
    for (std::size_t k = j + 1; k < width_; ++k) {
      triangle_[(k * width_) + j] = independent ? dot(pivot, column(k), rows) * inverse : 0;
    }
    if (independent) subtract_from_later(j, rows, inverse);
    for (std::size_t i = 0; i < rows && options_.graded; ++i)
      unexplained_[i] -= pivot[i] * inverse * pivot[i] * inverse;
    for (std::size_t i = 0; i < rows && unit != 1; ++i) pivot[i] *= unit;
    return true;
  }

  /// A power of two in which the column can be squared; 1 if it is zero or not finite.
  double unit_of(std::size_t j, std::size_t rows) {
    double peak = 0;
    for (std::size_t i = 0; i < rows; ++i) peak = std::max(peak, std::abs(column(j)[i]));
    for (std::size_t i = 0; i < j; ++i) peak = std::max(peak, std::abs((*this)(i, j)));
    return peak > least_entry && peak < 1 / least_entry ? std::ldexp(1.0, std::ilogb(peak)) : 1;
  }

  void sweep_again(std::size_t j, std::size_t rows) {
    for (std::size_t i = 0; i < j; ++i) {
      if (!((*this)(i, i) > 0)) continue;
      const double share = dot(column(i), column(j), rows) / (*this)(i, i);
      triangle_[(j * width_) + i] += share;
      subtract(column(j), share / (*this)(i, i), column(i), rows);
    }
  }

  /// The column's squared norm as it was given, each row counting by 1 less its leverage.
  [[nodiscard]] double unexplained_size(std::size_t j, double scale) const {
    double sum = 0;
    for (std::size_t i = 0; i < unexplained_.size(); ++i) {
      const double entry = given_[(j * stride_) + i] * scale;
      sum += std::max(unexplained_[i], std::numeric_limits<double>::epsilon()) * entry * entry;
    }
    return sum;
  }

  static void subtract(double* from, double share, const double* other, std::size_t rows) {
    for (std::size_t i = 0; i < rows; i += Pack::size) {
      (simd::load(from + i) - (Pack(share) * simd::load(other + i))).store_aligned(from + i);
    }
  }

  void subtract_from_later(std::size_t j, std::size_t rows, double inverse) {
    for (std::size_t k = j + 1; k < width_; ++k)
      subtract(column(k), (*this)(j, k) * inverse, column(j), rows);
  }

  std::size_t width_ = 0;
  QROptions options_;
  std::size_t stride_ = 0;
  simd::Buffer<double> block_;
  simd::Buffer<double> given_;       ///< the block as it came, if it is graded
  std::vector<double> unexplained_;  ///< of each of its rows
  std::vector<double> triangle_;
  std::vector<double> norms_;
  bool empty_ = true;
};

}  // namespace sympost::detail
