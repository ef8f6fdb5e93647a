#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <sympost/core/random.hpp>
#include <sympost/search/climb/term_index.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view. Work is in about nanoseconds.
struct PursuitTuning {
  static constexpr double price = 4;        ///< of a term's coefficient, in nats
  static constexpr double most_chance = 3;  ///< the scale of the random nats that each term gets
  static constexpr std::uint64_t setup_work = 4000;
  static constexpr std::uint64_t pass_work = 2;  ///< for each term
  static constexpr std::uint64_t choice_work = 2;
};

/// Finds a few terms of an index that, times a multiplier, explain a target on its rows. It is
/// orthogonal least squares (Chen, Billings and Luo, 1989), in which each term is chosen again once
/// another has joined.
class Pursuit {
 public:
  /// The index must outlive it. `noise` is the length of any noise that was taken out of the
  /// target.
  Pursuit(const TermIndex& index, const Eigen::VectorXd& multiplier, const Eigen::VectorXd& target,
          Random& random, double noise = 0)
      : index_(&index),
        multiplier_size_(multiplier.cwiseAbs().maxCoeff()),
        target_size_(target.cwiseAbs().maxCoeff()),
        multiplier_(multiplier / multiplier_size_),
        target_(target / target_size_),
        noise_(noise / target_size_) {
    if (!usable()) return;
    left_ = index.sums<true>(multiplier_.cwiseAbs2());
    least_ = (left_ * collinear).max(smallest);
    const auto chance = static_cast<float>(random.uniform(0, Tuning::most_chance));
    costs_ = index.costs() - (chance * gumbels().segment(random.below(gumbel_count), index.size()));
  }

  [[nodiscard]] std::uint64_t work() const { return work_; }

  /// Takes out what a constant with this derivative can explain.
  void set_aside(Eigen::VectorXd slopes) {
    const double size = slopes.cwiseAbs().maxCoeff();
    if (!usable() || !std::isnormal(size) || !slopes.allFinite()) return;
    slopes = beside_basis(slopes / size);
    if (slopes.norm() < spanned) return;
    basis_.push_back(slopes.normalized());
    left_ -= products_with(basis_.back()).square();
  }

  /// At least one term, unless none helps at all, and at most `most`.
  algebra::Sum run(std::size_t most) {
    if (!usable()) return {};
    target_ = beside_basis(target_);
    along_ = products_with(target_);
    while (chosen_.size() < most &&
           3 * (chosen_.size() + basis_.size()) < static_cast<std::size_t>(target_.size())) {
      const auto [term, gain] = best_without(chosen_.size());
      if (term < 0 || (gain < 0 && !chosen_.empty())) break;
      chosen_.push_back(choose(term));
      for (std::size_t k = 0; k + 1 < chosen_.size(); ++k) {
        const auto [other, worth] = best_without(k);
        if (other >= 0 && other != chosen_[k].term) chosen_[k] = choose(other);
      }
    }
    for (std::size_t k = chosen_.size(); k-- > 0 && chosen_.size() > 2;) {
      if (best_without(k).second < 0) algebra::take(chosen_, k);
    }
    return solve();
  }

 private:
  using Tuning = PursuitTuning;
  static constexpr float collinear = 2e-6F;  ///< of a term's squares; single precision hides less
  static constexpr float smallest = 1e-16F;
  static constexpr float least_share = 1e-5F;  ///< of the target's squares, that one term may leave
  static constexpr double spanned = 1e-7;
  static constexpr Eigen::Index gumbel_count = 4096;

  struct Chosen {
    Eigen::Index term;
    Eigen::VectorXd values;   ///< times the multiplier, beside the basis, with unit length
    Eigen::ArrayXf products;  ///< of those with every term
    double length;
  };

  static const Eigen::ArrayXf& gumbels() {
    static const Eigen::ArrayXf all = [] {
      Random random(0);
      Eigen::ArrayXf values(gumbel_count + static_cast<Eigen::Index>(TermIndex::most_terms) +
                            TermIndex::lanes);
      for (float& value : values)
        value = static_cast<float>(-std::log(-std::log(random.uniform())));
      return values;
    }();
    return all;
  }

  [[nodiscard]] bool usable() const { return multiplier_.allFinite() && target_.allFinite(); }

  [[nodiscard]] Eigen::VectorXd beside_basis(Eigen::VectorXd values) const {
    for (const Eigen::VectorXd& direction : basis_) values -= direction.dot(values) * direction;
    return values;
  }

  Eigen::ArrayXf products_with(const Eigen::VectorXd& values) {
    work_ += Tuning::pass_work * static_cast<std::uint64_t>(index_->size());
    return index_->sums(multiplier_.cwiseProduct(values));
  }

  Chosen choose(Eigen::Index term) {
    const Eigen::VectorXd values = beside_basis(multiplier_.cwiseProduct(index_->values(term)));
    return {term, values.normalized(), products_with(values.normalized()), values.norm()};
  }

  /// The best term to join the chosen ones but one, and what it gains; −1 if there is none.
  std::pair<Eigen::Index, double> best_without(std::size_t skipped) {
    work_ += Tuning::choice_work * static_cast<std::uint64_t>(index_->size());
    Eigen::ArrayXf left = left_;
    Eigen::ArrayXf along = along_;
    Eigen::VectorXd rest = target_;
    std::vector<Chosen> done;
    for (std::size_t k = 0; k < chosen_.size(); ++k) {
      if (k == skipped) continue;
      Chosen own = chosen_[k];
      for (const Chosen& before : done) {
        const double share = before.values.dot(own.values);
        own.values -= share * before.values;
        own.products -= static_cast<float>(share) * before.products;
      }
      const double length = std::max(own.values.norm(), spanned);
      own.values /= length;
      own.products *= static_cast<float>(1 / length);
      const double share = own.values.dot(rest);
      rest -= share * own.values;
      along -= static_cast<float>(share) * own.products;
      left -= own.products.square();
      done.push_back(std::move(own));
    }
    const float squares =
        std::max(static_cast<float>(rest.squaredNorm() + (noise_ * noise_)), smallest);
    const auto weight = static_cast<float>(rest.size());  // nats, as the squares fall by a factor e
    // A term that the others span has nothing left, and so gains nothing.
    const Eigen::ArrayXf gains =
        (-weight * (1 - (along.square() / (left.max(least_) * squares))).max(least_share).log()) -
        costs_;
    std::pair<Eigen::Index, float> best{-1, -std::numeric_limits<float>::infinity()};
    for (Eigen::Index k = 0; k < gains.size(); ++k) {
      if (gains[k] > best.second && left[k] > least_[k]) best = {k, gains[k]};
    }
    return {best.first, best.second - Tuning::price};
  }

  /// By Gram and Schmidt's method.
  [[nodiscard]] algebra::Sum solve() const {
    const Eigen::Index count = std::ssize(chosen_);
    Eigen::MatrixXd columns(target_.size(), count + 1);
    Eigen::MatrixXd shares = Eigen::MatrixXd::Zero(count, count + 1);
    for (Eigen::Index k = 0; k < count; ++k) columns.col(k) = chosen_[k].values;
    columns.col(count) = target_;
    for (Eigen::Index k = 0; k < count; ++k) {
      for (Eigen::Index later = k + 1; later <= count; ++later) {
        shares(k, later) = columns.col(k).dot(columns.col(later)) / columns.col(k).squaredNorm();
        columns.col(later) -= shares(k, later) * columns.col(k);
      }
    }
    algebra::Sum sum;
    for (Eigen::Index k = count - 1; k >= 0; --k) {
      for (Eigen::Index later = k + 1; later < count; ++later)
        shares(k, count) -= shares(k, later) * shares(later, count);
      sum.push_back(index_->term(chosen_[k].term, shares(k, count) / chosen_[k].length *
                                                      (target_size_ / multiplier_size_)));
    }
    return sum;
  }

  const TermIndex* index_;
  double multiplier_size_;
  double target_size_;
  Eigen::VectorXd multiplier_;
  Eigen::VectorXd target_;
  double noise_;
  std::vector<Eigen::VectorXd> basis_;  ///< orthonormal, of what was set aside
  // By term: its squares beside the basis, the least that count, and its product with the target.
  Eigen::ArrayXf left_;
  Eigen::ArrayXf least_;
  Eigen::ArrayXf along_;
  Eigen::ArrayXf costs_;
  std::vector<Chosen> chosen_;
  std::uint64_t work_ = Tuning::setup_work;
};

}  // namespace sympost::detail
