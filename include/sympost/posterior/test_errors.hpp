#pragma once

#include <cmath>
#include <cstddef>
#include <sympost/model/dataset.hpp>
#include <sympost/posterior/posterior.hpp>

namespace sympost {

namespace detail {

inline double root_mean_square(const Eigen::VectorXd& values) {
  return values.norm() / std::sqrt(static_cast<double>(values.size()));
}

inline void require_same_inputs(const FittedFormula& fitted, const Dataset& data) {
  data.validate();
  if (data.names == fitted.vocabulary->columns() && data.rows() > 0) return;
  throw InputError({data.source}, "test data needs rows, and the inputs of the fit in their order");
}

}  // namespace detail

/// A formula's error on other data; not finite if it is undefined on a row.
inline double rmse(const FittedFormula& fitted, const Dataset& data) {
  detail::require_same_inputs(fitted, data);
  return detail::root_mean_square(fitted.on(data) - data.y);
}

struct TestErrors {
  std::size_t rows = 0;
  double rmse = not_a_number;  ///< of the prediction's mean
  double level = 0.9;
  double coverage = 0;  ///< the share of rows inside the interval for a new measurement
};

/// How well the posterior predicts other data, with that data's error bars if both have them.
inline TestErrors test_errors(const Posterior& posterior, const Dataset& data,
                              PredictOptions options = {}) {
  detail::require_same_inputs(posterior.best(), data);
  if (posterior.noise().known && data.sigma.size() > 0) options.sigma = data.sigma;
  options.trials = data.trials;
  const Prediction prediction =
      posterior.predict(data.with_levels(posterior.categories()), options);
  double inside = 0;
  for (Eigen::Index i = 0; i < data.y.size(); ++i) {
    if (data.y[i] >= prediction.lower[i] && data.y[i] <= prediction.upper[i]) ++inside;
  }
  return {data.rows(), detail::root_mean_square(prediction.mean - data.y), options.level,
          inside / static_cast<double>(data.rows())};
}

}  // namespace sympost
