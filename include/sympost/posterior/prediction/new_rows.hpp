#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <string>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/prediction.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The rows that a caller asks about, checked against a posterior. All three must outlive it.
class NewRows {
 public:
  NewRows(const PosteriorContents& posterior, const Eigen::MatrixXd& x,
          const PredictOptions& options)
      : x_(&x),
        options_(&options),
        inputs_(posterior.vocabulary->columns().size()),
        places_(inputs_ + posterior.categories->size(), missing) {
    const auto given = static_cast<std::size_t>(x.cols());
    const std::size_t wanted = options.inputs     ? options.inputs->size()
                               : given == inputs_ ? inputs_
                                                  : places_.size();
    require(given == wanted, "a prediction takes " + std::to_string(wanted) +
                                 " inputs in each row, not " + std::to_string(given));
    for (Eigen::Index j = 0; j < x.cols(); ++j) {
      const std::size_t input = options.inputs ? (*options.inputs)[j] : j;
      require(input < places_.size() && places_[input] == missing,
              "the inputs of a prediction must be distinct numbers of the data's inputs");
      places_[input] = j;
    }
    const NoiseModel& noise = posterior.noise_models[posterior.formulas[0].noise_model];
    check(options.sigma, noise.known && !noise.counts, "error bars",
          "an error bar that is negative or not finite", [](double bar) { return bar >= 0; });
    check(options.trials, noise.counts && noise.counts->of_trials, "trials",
          "trials that are not a whole, positive number",
          [](double n) { return n >= 1 && n == std::floor(n); });
  }

  [[nodiscard]] Eigen::Index size() const { return x_->rows(); }

  /// NaN if that input was not given.
  [[nodiscard]] double operator()(Eigen::Index row, std::size_t input) const {
    return places_[input] == missing ? not_a_number : (*x_)(row, places_[input]);
  }

  [[nodiscard]] Eigen::MatrixXd block(Eigen::Index begin, Eigen::Index count,
                                      std::span<const std::size_t> chosen) const {
    Eigen::MatrixXd rows(count, std::ssize(chosen));
    for (Eigen::Index j = 0; j < rows.cols(); ++j) {
      for (Eigen::Index i = 0; i < count; ++i) rows(i, j) = (*this)(begin + i, chosen[j]);
    }
    return rows;
  }
  [[nodiscard]] Eigen::MatrixXd inputs(Eigen::Index begin, Eigen::Index count) const {
    return block(begin, count, numbers(0, inputs_));
  }
  [[nodiscard]] Eigen::MatrixXd levels(Eigen::Index begin, Eigen::Index count) const {
    return block(begin, count, numbers(inputs_, places_.size()));
  }

  /// Its error bar, or 1/√trials; by default, as the median of the data's.
  [[nodiscard]] double bar(Eigen::Index row, const NoiseModel& noise) const {
    if (options_->trials.size() > 0) return 1 / std::sqrt(options_->trials[row]);
    return options_->sigma.size() > 0 ? options_->sigma[row] : noise.level;
  }

 private:
  static constexpr Eigen::Index missing = -1;

  static std::vector<std::size_t> numbers(std::size_t begin, std::size_t end) {
    std::vector<std::size_t> list(end - begin);
    std::iota(list.begin(), list.end(), begin);
    return list;
  }

  void check(const Eigen::VectorXd& values, bool fit_had, const std::string& what,
             const char* fault, bool (*sound)(double)) const {
    if (values.size() == 0) return;
    require(fit_had, "the fit had no " + what + ", so a prediction takes none");
    require(values.size() == size(), "the " + what + " must number one for each row to predict");
    for (Eigen::Index i = 0; i < size(); ++i) {
      if (!sound(values[i]) || !std::isfinite(values[i]))
        throw InputError("row " + std::to_string(i + 1) + " has " + fault);
    }
  }

  const Eigen::MatrixXd* x_;
  const PredictOptions* options_;
  std::size_t inputs_;
  std::vector<Eigen::Index> places_;  ///< of each input and category among the given columns
};

}  // namespace sympost::detail
