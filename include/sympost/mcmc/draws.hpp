#pragma once

#include <cstddef>
#include <span>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>

namespace sympost {

/// Positions of Markov chains, as a row-major array [chain, draw, dimension].
class Draws {
  using Index = Eigen::Index;

 public:
  Draws() = default;
  Draws(Index chains, Index length, Index dimension) : chains_(chains), length_(length) {
    detail::require(chains >= 0 && length >= 0 && dimension >= 0, "sizes must not be negative");
    values_.setZero(dimension, chains * length);
  }

  /// The draws of one scalar, a chain to a column.
  explicit Draws(const Eigen::MatrixXd& scalar) : Draws(scalar.cols(), scalar.rows(), 1) {
    for (Index i = 0; i < scalar.size(); ++i) values_(i) = scalar(i);
  }

  [[nodiscard]] Index chains() const { return chains_; }
  [[nodiscard]] Index length() const { return length_; }  ///< draws in each chain
  [[nodiscard]] Index dimension() const { return values_.rows(); }

  /// One position.
  auto operator()(Index chain, Index draw) { return values_.col((chain * length_) + draw); }
  auto operator()(Index chain, Index draw) const { return values_.col((chain * length_) + draw); }

  [[nodiscard]] std::span<const double> values() const {
    return {values_.data(), static_cast<std::size_t>(values_.size())};
  }

  /// A scalar function of each position, a chain to a column, as the diagnostics take it.
  template <class Function>
  [[nodiscard]] Eigen::MatrixXd map(const Function& function) const {
    Eigen::MatrixXd result(length_, chains_);
    for (Index i = 0; i < result.size(); ++i) result(i) = function(values_.col(i));
    return result;
  }

  [[nodiscard]] Eigen::MatrixXd coordinate(Index i) const {
    detail::require(i >= 0 && i < dimension(), "the draws have no such coordinate");
    return map([i](const auto& x) { return x[i]; });
  }

  /// The draws from `first` on, `count` of each chain.
  [[nodiscard]] Draws slice(Index first, Index count) const {
    detail::require(first >= 0 && first + count <= length_, "the slice exceeds the draws");
    Draws result(chains_, count, dimension());
    for (Index chain = 0; chain < chains_; ++chain) {
      for (Index draw = 0; draw < count; ++draw) result(chain, draw) = (*this)(chain, first + draw);
    }
    return result;
  }

 private:
  Index chains_ = 0;
  Index length_ = 0;
  Eigen::MatrixXd values_;
};

}  // namespace sympost
