#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/core/eigen.hpp>
#include <sympost/model/constant_prior.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The linearised fit of one category: a step of the typical constants, and each level's offsets
/// from them, which are draws from a Gaussian. Each level is eliminated by itself, so the cost is
/// linear in their number. Variances are in units of the noise's.
class LevelSystem {
 public:
  /// What one constant's offset in one level is told by the rows, the others being eliminated.
  struct Estimate {
    double precision;
    double offset;
    double rss;  ///< at that offset
  };

  /// The constants from `held` on have offsets, but their typical values stay.
  void reset(std::size_t constants, std::size_t held, std::size_t levels) {
    held_ = held;
    size_ = constants;
    levels_ = levels;
    ratios.assign(constants, 0);
    offsets.assign(constants * levels, 0);
  }

  std::vector<double> ratios;   ///< by constant, the variance of its offsets; 0 if it is shared
  std::vector<double> offsets;  ///< by constant, then level
  std::vector<double> step;     ///< of the typical values, from `solve`

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t levels() const { return levels_; }
  [[nodiscard]] std::uint64_t work() const { return work_; }
  [[nodiscard]] std::span<double> offsets_of(std::size_t k) {
    return std::span(offsets).subspan(k * levels_, levels_);
  }

  [[nodiscard]] double penalty() const { return penalty(offsets); }
  [[nodiscard]] double penalty(std::span<const double> given) const {
    double sum = 0;
    for (std::size_t k = 0; k < size_; ++k) {
      for (std::size_t g = 0; g < levels_ && ratios[k] > 0; ++g)
        sum += given[(k * levels_) + g] * given[(k * levels_) + g] / ratios[k];
    }
    return sum;
  }

  /// `columns` are the weighted slopes by each constant, and last the residuals.
  void gather(std::span<const double* const> columns, std::span<const std::uint32_t> level_of) {
    const std::size_t w = width();
    sums_.assign(levels_ * w * w, 0);
    row_.resize(w);
    for (std::size_t i = 0; i < level_of.size(); ++i) {
      for (std::size_t a = 0; a < w; ++a) row_[a] = columns[a][i];
      double* sums = block(sums_, level_of[i]);
      for (std::size_t a = 0; a < w; ++a, sums += w) {
        const double factor = row_[a];
        for (std::size_t b = 0; b < w; ++b) sums[b] += factor * row_[b];
      }
    }
    work_ += level_of.size() * w * (2 + (w / 3));
  }

  /// Takes a constant's offsets back into the residuals.
  void share(std::size_t k) {
    const std::size_t w = width();
    for (std::size_t g = 0; g < levels_; ++g) {
      double* m = block(sums_, g);
      const double offset = std::exchange(offsets[(k * levels_) + g], 0);
      m[(w * w) - 1] += offset * ((2 * m[(k * w) + size_]) + (offset * m[k * (w + 1)]));
      for (std::size_t a = 0; a < size_; ++a)
        m[(size_ * w) + a] = m[(a * w) + size_] += offset * m[(a * w) + k];
    }
    ratios[k] = 0;
  }

  void estimate(std::size_t k, std::vector<Estimate>& estimates) {
    list_varying(k);
    const std::size_t count = varying_.size();
    varying_.insert(varying_.end(), {k, size_});
    const std::size_t w = count + 2;
    row_.resize(w * w);
    estimates.resize(levels_);
    for (std::size_t g = 0; g < levels_; ++g) {
      const double* sums = block(sums_, g);
      const auto at = [&](std::size_t a, std::size_t b) -> double& { return row_[(a * w) + b]; };
      for (std::size_t a = 0; a < w; ++a) {
        for (std::size_t b = a; b < w; ++b) at(a, b) = sums[(varying_[a] * width()) + varying_[b]];
      }
      for (std::size_t j = 0; j < count; ++j) {
        const double offset = offsets[(varying_[j] * levels_) + g];
        const double precision = 1 / ratios[varying_[j]];
        at(j, w - 1) -= offset * precision;
        at(w - 1, w - 1) += offset * offset * precision;
        const double inverse = 1 / (at(j, j) + precision);
        for (std::size_t a = j + 1; a < w; ++a) {
          for (std::size_t b = a; b < w; ++b) at(a, b) -= at(j, a) * at(j, b) * inverse;
        }
      }
      const bool told = at(count, count) > dependent * sums[k * (width() + 1)];
      const double change = told ? at(count, w - 1) / at(count, count) : 0;
      estimates[g] = {told ? at(count, count) : 0, offsets[(k * levels_) + g] + change,
                      std::max(at(w - 1, w - 1) - (change * at(count, w - 1)),
                               dependent * sums[(width() * width()) - 1])};
    }
    work_ += levels_ * (10 + (w * w * w / 2));
  }

  /// Eliminates the levels. Returns the logarithm of the factor by which offsets add to the volume
  /// of the data's distribution, with the typical values integrated out (Patterson and Thompson,
  /// 1971).
  double reduce(std::span<const ConstantPrior> priors) {
    double log_volume = eliminate_levels();
    const std::size_t w = width();
    factorise(pooled_);
    triangle_ = reduced_;
    factorise(triangle_);
    for (std::size_t k = 0; k < size_; ++k) {
      const bool has_prior = !priors.empty() && priors[k].shape != ConstantPrior::Shape::none;
      if (!has_prior && pooled_[k * (w + 1)] > 0 && triangle_[k * (w + 1)] > 0)
        log_volume += 2 * std::log(triangle_[k * (w + 1)] / pooled_[k * (w + 1)]);
    }
    work_ += (levels_ * (varying_.size() + 1) * (10 + (w * w))) + (w * w * w);
    return std::max(log_volume, 0.0);
  }

  /// After that, sets `step` and moves the offsets. `noise` weighs the priors of the typical
  /// `values`.
  void solve(std::span<const double> values, std::span<const ConstantPrior> priors, double noise) {
    const std::size_t w = width();
    if (!priors.empty()) add_priors(values, priors, noise);
    const std::vector<double>& triangle = priors.empty() ? triangle_ : reduced_;
    step.assign(size_, 0);
    for (std::size_t k = size_; k-- > 0;) {
      double rest = triangle[(k * w) + size_];
      for (std::size_t j = k + 1; j < size_; ++j) rest -= triangle[(k * w) + j] * step[j];
      if (triangle[k * (w + 1)] > 0) step[k] = rest / triangle[k * (w + 1)];
    }
    for (std::size_t g = 0; g < levels_; ++g) {
      row_ = step;
      for (std::size_t j = varying_.size(); j-- > 0;) {
        const double* v = pivot_row(g, j);
        double change = v[size_];
        for (std::size_t a = 0; a < size_; ++a) change -= v[a] * row_[a];
        row_[varying_[j]] += change;
        offsets[(varying_[j] * levels_) + g] += change;
      }
    }
  }

  // The rest describe the last `reduce`.

  /// Of the typical values. Offsets may give a part to a constant that is redundant without them.
  [[nodiscard]] std::uint32_t rank() const {
    std::uint32_t count = 0;
    for (std::size_t k = 0; k < held_; ++k) count += pooled_[k * (width() + 1)] > 0 ? 1 : 0;
    return count;
  }

  /// The degrees of freedom that the offsets take beyond those of the typical values.
  [[nodiscard]] double freedom_taken() const { return freedom_taken_; }

  /// The root of the typical values' precision, without priors; `pooled` as if no constant
  /// differed.
  [[nodiscard]] Eigen::MatrixXd precision_root(bool pooled) const {
    Eigen::MatrixXd root = Eigen::MatrixXd::Zero(held_, held_);
    for (std::size_t a = 0; a < held_; ++a) {
      for (std::size_t b = a; b < held_; ++b)
        root(a, b) = (pooled ? pooled_ : triangle_)[(a * width()) + b];
    }
    return root;
  }

  /// From the root of the typical values' covariance, that of a level's own.
  [[nodiscard]] Eigen::MatrixXd root_of(std::size_t level, const Eigen::MatrixXd& typical,
                                        double noise) {
    Eigen::MatrixXd root = Eigen::MatrixXd::Zero(size_, typical.cols() + varying_.size());
    root.topLeftCorner(typical.rows(), typical.cols()) = typical;
    for (std::size_t j = varying_.size(); j-- > 0;) {
      const double* v = pivot_row(level, j);
      for (Eigen::Index c = 0; c < root.cols(); ++c) {
        double change = 0;
        for (std::size_t a = 0; a < size_; ++a) change -= v[a] * root(a, c);
        root(varying_[j], c) += change;
      }
      root(varying_[j], typical.cols() + j) += noise * std::sqrt(v[width()]);
    }
    return root;
  }

 private:
  static constexpr double dependent = 1e-12;  ///< the share of a sum of squares that is rounding

  [[nodiscard]] std::size_t width() const { return size_ + 1; }
  double* block(std::vector<double>& blocks, std::size_t level) const {
    return blocks.data() + (level * width() * width());
  }
  /// An offset's equation over its pivot, and then the pivot's inverse.
  double* pivot_row(std::size_t level, std::size_t j) {
    return pivot_rows_.data() + (((level * varying_.size()) + j) * (width() + 1));
  }

  void list_varying(std::size_t but) {
    varying_.clear();
    for (std::size_t k = 0; k < size_; ++k) {
      if (ratios[k] > 0 && k != but) varying_.push_back(k);
    }
  }

  double eliminate_levels() {
    const std::size_t w = width();
    list_varying(size_);
    pooled_.assign(w * w, 0);
    reduced_.assign(w * w, 0);
    pivot_rows_.resize(levels_ * varying_.size() * (w + 1));
    double log_volume = 0;
    freedom_taken_ = -static_cast<double>(varying_.size());
    for (std::size_t g = 0; g < levels_; ++g) {
      row_.assign(block(sums_, g), block(sums_, g + 1));
      for (std::size_t a = 0; a < w * w; ++a) pooled_[a] += row_[a];
      double volume = 1;
      for (std::size_t j = 0; j < varying_.size(); ++j) {
        const double growth = eliminate(varying_[j], g, pivot_row(g, j));
        volume *= growth;
        freedom_taken_ += 1 - (1 / growth);
      }
      log_volume += std::log(volume);
      for (std::size_t a = 0; a < w * w; ++a) reduced_[a] += row_[a];
    }
    freedom_taken_ = std::max(freedom_taken_, 0.0);
    return log_volume;
  }

  /// One offset, from the level's equations in `row_`. Returns 1 + its variance times its
  /// precision.
  double eliminate(std::size_t k, std::size_t level, double* v) {
    const std::size_t w = width();
    double* own = row_.data() + (k * w);
    const double prior = 1 / ratios[k];
    const double told = std::max(own[k], 0.0);
    const double offset = offsets[(k * levels_) + level];
    const double inverse = v[w] = 1 / (told + prior);
    for (std::size_t a = 0; a < size_; ++a) v[a] = own[a] * inverse;
    v[size_] = (own[size_] - (offset * prior)) * inverse;
    for (std::size_t a = 0; a < size_; ++a) {
      for (std::size_t b = 0; b < w && a != k; ++b) row_[(a * w) + b] -= own[a] * v[b];
    }
    // Its own row would cancel.
    own[size_] += told * offset;
    for (std::size_t b = 0; b < w; ++b) own[b] *= prior * inverse;
    for (std::size_t a = 0; a < size_; ++a) row_[(a * w) + k] = own[a];
    return 1 + (told * ratios[k]);
  }

  /// Into Cholesky's upper triangle, with the right side. A dependent constant gets a row of zeros.
  void factorise(std::vector<double>& m) const {
    const std::size_t w = width();
    for (std::size_t k = 0; k < size_; ++k) {
      double* row = m.data() + (k * w);
      const double whole = row[k];
      for (std::size_t j = 0; j < k; ++j) {
        for (std::size_t b = k; b < w; ++b) row[b] -= m[(j * w) + k] * m[(j * w) + b];
      }
      const double scale =
          k < held_ && row[k] > dependent * std::abs(whole) ? 1 / std::sqrt(row[k]) : 0;
      for (std::size_t b = k; b < w; ++b) row[b] *= scale;
    }
  }

  void add_priors(std::span<const double> values, std::span<const ConstantPrior> priors,
                  double noise) {
    for (std::size_t k = 0; k < size_; ++k) {
      double* row = reduced_.data() + (k * width());
      const double slope = noise * priors[k].slope(values[k]);
      if (priors[k].shape != ConstantPrior::Shape::uniform) row[k] += slope * slope;
      row[size_] -= slope * noise * priors[k].z_score(values[k]);
      if (row[size_] > 0 ? values[k] >= priors[k].upper : values[k] <= priors[k].lower) row[k] = 0;
    }
    factorise(reduced_);
  }

  std::size_t size_ = 0;
  std::size_t held_ = 0;
  std::size_t levels_ = 0;
  std::vector<double> sums_;  ///< of products of the columns, by level
  std::vector<double> pooled_;
  std::vector<double> reduced_;
  std::vector<double> triangle_;
  std::vector<double> pivot_rows_;
  std::vector<std::size_t> varying_;
  std::vector<double> row_;
  double freedom_taken_ = 0;
  std::uint64_t work_ = 0;
};

}  // namespace sympost::detail
