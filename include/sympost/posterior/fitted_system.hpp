#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <string>
#include <sympost/core/eigen.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/rates/state_noise.hpp>
#include <sympost/posterior/fitted_formula.hpp>
#include <vector>

namespace sympost {

/// Where an integration begins. With z and w standard normal, the constants' errors are
/// `covariance_root · z`, and those of these values `by_constants · z + root · w`.
struct SystemStart {
  std::size_t trajectory = 0;
  double time = 0;
  Eigen::VectorXd values;  ///< by state
  Eigen::MatrixXd by_constants;
  Eigen::MatrixXd root;

  [[nodiscard]] double sd(Eigen::Index state) const {
    return std::sqrt(by_constants.row(state).squaredNorm() + root.row(state).squaredNorm());
  }
};

namespace detail {

/// Of a quantity whose derivatives by the constants and then by a start stand first in `slopes`.
inline double variance_of(const Eigen::Ref<const Eigen::VectorXd>& slopes,
                          const Eigen::MatrixXd& covariance_root, const SystemStart& start) {
  const auto by_start = slopes.segment(covariance_root.rows(), start.values.size()).transpose();
  return (slopes.head(covariance_root.rows()).transpose().lazyProduct(covariance_root) +
          by_start.lazyProduct(start.by_constants))
             .squaredNorm() +
         by_start.lazyProduct(start.root).squaredNorm();
}

}  // namespace detail

/// One system of differential equations in a posterior.
struct FittedSystem {
  double probability = 0;
  double log_prior = -infinity;  ///< of all the spellings that it stands for
  double log_evidence = -infinity;
  std::size_t size = 0;  ///< in symbols

  /// Each state's derivative, as Python reads it: with the constants' values, and with their names.
  std::vector<std::string> texts;
  std::vector<std::string> forms;
  std::vector<FittedConstant> constants;  ///< of all equations, each once
  Eigen::MatrixXd covariance_root;        ///< a row for each of them
  std::vector<StateNoise> noise;          ///< by state
  /// By trajectory, and then by time. A trajectory has several only if no system could follow it
  /// from one, as in chaos.
  std::vector<SystemStart> starts;

  /// Every constant has a name, and its `Node::name` is its place in `constants`, from 1.
  std::vector<Formula> equations;
  /// Its columns are the states, the inputs and the time, and its constants those of this system.
  std::shared_ptr<const Vocabulary> vocabulary;
};

}  // namespace sympost
