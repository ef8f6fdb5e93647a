#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/eigen.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/forward_model.hpp>
#include <sympost/model/levels/level_constants.hpp>
#include <vector>

namespace sympost {

namespace detail {

SYMPOST_API Eigen::VectorXd formula_values(const Formula& formula, const Vocabulary& vocabulary,
                                           const AnyForwardModel& model, const Eigen::MatrixXd& x,
                                           const ByLevel& by_level, Eigen::Index categories);

}  // namespace detail

/// The standard error and the 95% interval are absent if the data cannot identify the constant, or
/// if its formula is too far down the list to have a `covariance_root`. The standard error is
/// always the linearised one; the interval comes from draws if the formula has a `sample`.
struct FittedConstant {
  std::string name;
  double value = not_a_number;
  std::optional<double> sd;
  std::optional<double> lower;
  std::optional<double> upper;
  double least = -infinity;  ///< its bounds, which a result file does not hold
  double greatest = infinity;
  /// In the symbols of the columns' units, or "1". It is empty if it depends on an unknown one.
  std::string unit;
};

/// Of a long sum of small effects.
inline constexpr const char* response_surface_name = "Response surface";

/// The draws that a formula's predictions average over.
struct ConstantDraws {
  Eigen::MatrixXd constants;  ///< a draw in each column
  Eigen::VectorXd noise;      ///< the estimate of the noise level under each
};

/// One formula of a posterior. It is a function that any thread may call, and a copy outlives the
/// posterior that it came from.
struct FittedFormula {
  double probability = 0;
  std::string text;              ///< as Python reads it, with the constants' values
  std::string form;              ///< the same with their names
  double log_prior = -infinity;  ///< of all the spellings that it stands for
  double log_evidence = -infinity;
  double rmse = not_a_number;  ///< on the data, without weights
  std::size_t size = 0;        ///< in symbols
  std::vector<FittedConstant> constants;

  std::size_t spellings = 1;  ///< how many were merged into it
  double noise = 1;           ///< the estimated scale of the noise, or 1 if error bars give it
  double degrees = infinity;  ///< of freedom of that estimate
  /// The constants' covariance is root · rootᵀ. Only leading formulas have it.
  std::optional<Eigen::MatrixXd> covariance_root;

  Formula formula;
  std::shared_ptr<const Vocabulary> vocabulary;

  AnyForwardModel forward;
  /// Its constants are those under its most probable noise model, which is this one of
  /// `Posterior::noise_models()`.
  std::size_t noise_model = 0;
  /// The same formula under its other probable noise models. `probability` includes theirs.
  std::vector<FittedFormula> alternatives;
  /// The rows, from 0, that had no say in its constants. A result file does not hold them.
  std::vector<std::uint32_t> strays;
  std::string name;  ///< in the catalogue, if it is there
  std::vector<std::string> synonyms;
  /// Only a leading formula has it, and only if its linearisation does not hold.
  std::optional<ConstantDraws> sample;
  double reach = 0;  ///< of a linearised 95% interval, in standard errors

  /// With categories, `constants` and the text hold typical values; see `level_constants`.
  std::shared_ptr<const std::vector<Category>> categories =
      std::make_shared<const std::vector<Category>>();
  ByLevel by_level;

  /// The expected measurement, on a matrix of rows by inputs in the order of the data's columns.
  /// The numbers of each category's levels may follow those. NaN where it is undefined.
  template <class Derived>
  [[nodiscard]] Eigen::VectorXd operator()(const Eigen::DenseBase<Derived>& x) const {
    return values(forward, x.derived().template cast<double>().matrix());
  }

  /// On each row of a data set, at its levels.
  [[nodiscard]] Eigen::VectorXd on(const Dataset& data) const {
    if (by_level.empty()) return values(forward, data.x);
    return values(forward, data.with_levels(*categories));
  }

  /// The formula itself, which differs from that only under a forward model.
  [[nodiscard]] Eigen::VectorXd curve(const Eigen::MatrixXd& x) const { return values({}, x); }

  /// On one row. A matrix is far quicker for many.
  [[nodiscard]] double operator()(std::span<const double> row) const {
    const auto count = static_cast<Eigen::Index>(row.size());
    return (*this)(Eigen::Map<const Eigen::MatrixXd>(row.data(), 1, count))[0];
  }

  [[nodiscard]] double operator()(std::initializer_list<double> row) const {
    return (*this)(std::span(row.begin(), row.size()));
  }

 private:
  [[nodiscard]] Eigen::VectorXd values(const AnyForwardModel& model,
                                       const Eigen::MatrixXd& x) const {
    return detail::formula_values(formula, *vocabulary, model, x, by_level,
                                  std::ssize(*categories));
  }
};

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/posterior/prediction/values.hpp>
#endif
