#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/model/forward/predictions.hpp>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/prediction.hpp>
#include <sympost/posterior/prediction/strata.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Linearised in its constants, each formula gives a Student-t distribution for the curve and one
/// for a new measurement. One with draws gives such a pair for each stratum of them. The prediction
/// is their mixture.
class Predictor {
 public:
  explicit Predictor(const PosteriorContents& posterior)
      : posterior_(&posterior),
        formulas_(predictive_formulas(posterior.formulas, posterior.diagnostics.unmet)) {
    const std::vector<NoiseModel>& noise = posterior.noise_models;
    require(!formulas_.empty(), "a prediction needs the covariance of the leading formula");
    for (const FittedFormula& fitted : formulas_) {
      mass_ += fitted.probability;
      const std::size_t own = fits_.size();
      fits_.push_back({&fitted, &noise[fitted.noise_model], fitted.probability});
      for (const FittedFormula& other : fitted.alternatives) {
        fits_.push_back({&other, &noise[other.noise_model], other.probability});
        fits_[own].probability -= other.probability;
      }
    }
  }

  Prediction operator()(const Eigen::MatrixXd& x, const PredictOptions& options) {
    validate(x, options);
    place_inputs(x.cols(), options);
    narrow_formulas();
    tail_ = (1 - options.level) / 2;
    const auto table = [&](double degrees) {
      return &tables_.try_emplace(degrees, degrees, tail_).first->second;
    };
    for (Fit& fit : fits_) {
      // Heavy tails and an uncertain scale both thicken the tails; their reciprocal degrees add.
      // Given a draw, the constants take no degrees of freedom.
      const auto& sample = fit.fitted->sample;
      const double degrees =
          fit.fitted->degrees + static_cast<double>(sample ? sample->constants.rows() : 0);
      const double combined = 1 / ((1 / degrees) + (1 / fit.noise->degrees));
      fit.curve = table(degrees);
      fit.measurement = table(std::max(1.0, combined));
    }
    const Eigen::VectorXd blank = Eigen::VectorXd::Constant(x.rows(), not_a_number);
    Prediction result{blank, blank, blank, blank, blank, blank, {}, blank};
    parallel_for((x.rows() + block - 1) / block, options.threads, [&](std::size_t number) {
      predict_block(x, options.sigma, static_cast<Eigen::Index>(number) * block, result);
    });
    warn(result);
    note_rows_beyond(x, result);
    return result;
  }

 private:
  /// A formula under one noise model.
  struct Fit {
    const FittedFormula* fitted;
    const NoiseModel* noise;
    double probability;
    const StudentTable* curve = nullptr;
    const StudentTable* measurement = nullptr;
    Formula formula;  ///< in the columns of a block
  };

  static constexpr Eigen::Index missing = -1;
  static constexpr Eigen::Index block = 256;
  /// The share of the probability that a warning can neglect.
  static constexpr double negligible = 0.01;

  static constexpr double enough_averaged = 0.9;  ///< of the probability

  void validate(const Eigen::MatrixXd& x, const PredictOptions& options) const {
    const std::size_t inputs =
        options.inputs ? options.inputs->size() : formulas_[0].vocabulary->columns().size();
    require(std::cmp_equal(x.cols(), inputs), "a prediction takes " + std::to_string(inputs) +
                                                  " inputs in each row, not " +
                                                  std::to_string(x.cols()));
    require(options.level > 0 && options.level <= 0.999999,
            "the level must be above 0 and at most 0.999999, such as 0.9");
    if (options.sigma.size() == 0) return;
    require(fits_[0].noise->known, "the fit had no error bars, so a prediction takes none");
    require(options.sigma.size() == x.rows(), "every row to predict needs one error bar");
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      if (options.sigma[i] >= 0 && std::isfinite(options.sigma[i])) continue;
      throw InputError("row " + std::to_string(i + 1) +
                       " has an error bar that is negative or not finite");
    }
  }

  void place_inputs(Eigen::Index columns, const PredictOptions& options) {
    places_.assign(formulas_[0].vocabulary->columns().size(), missing);
    for (Eigen::Index j = 0; j < columns; ++j) {
      const std::size_t input = options.inputs ? (*options.inputs)[j] : j;
      require(input < places_.size() && places_[input] == missing,
              "the inputs of a prediction must be distinct numbers of the data's inputs");
      places_[input] = j;
    }
  }

  /// A block holds only the inputs that formulas use, unless a forward model may read the others.
  void narrow_formulas() {
    block_inputs_.resize(formulas_[0].forward.direct() ? 1 : places_.size());
    std::iota(block_inputs_.begin(), block_inputs_.end(), 0);
    for (Fit& fit : fits_) {
      std::vector<Node> code(fit.fitted->formula.code().begin(), fit.fitted->formula.code().end());
      for (Node& node : code) {
        if (node.op != Op::variable) continue;
        if (std::ranges::count(block_inputs_, node.index) == 0) block_inputs_.push_back(node.index);
        node = Node::variable(std::ranges::find(block_inputs_, node.index) - block_inputs_.begin());
      }
      fit.formula = Formula(std::move(code));
    }
  }

  [[nodiscard]] bool knows_scatter() const {
    return std::ranges::all_of(fits_, [](const Fit& fit) {
      return fit.noise->kind != NoiseKind::custom || fit.noise->information;
    });
  }

  static double scatter(const NoiseModel& noise, double mean, double scale) {
    if (noise.kind == NoiseKind::relative) return scale * std::abs(mean);
    return noise.information ? 1 / std::sqrt(noise.information(mean, scale))
                             : scale * std::sqrt(1 + noise.process_variance);
  }

  void predict_block(const Eigen::MatrixXd& x, const Eigen::VectorXd& sigma, Eigen::Index begin,
                     Prediction& result) const {
    const Eigen::Index count = std::min(block, x.rows() - begin);
    Eigen::MatrixXd rows =
        Eigen::MatrixXd::Constant(count, std::ssize(block_inputs_), not_a_number);
    for (Eigen::Index j = 0; j < rows.cols(); ++j) {
      const Eigen::Index place = places_[block_inputs_[j]];
      if (place != missing) rows.col(j) = x.col(place).segment(begin, count);
    }
    Predictions predictions(formulas_[0].forward, formulas_[0].vocabulary->operators());
    std::vector<std::vector<StudentComponent>> curves(count);
    std::vector<std::vector<StudentComponent>> measurements(count);
    for (const Fit& fit : fits_) {
      const auto add = [&](Eigen::Index i, const Stratum& part) {
        const double bar = sigma.size() > 0 ? sigma[begin + i] : fit.noise->level;
        const Link& link = fit.noise->link;
        const double noise =
            scatter(*fit.noise, part.centre, part.noise * (fit.noise->known ? bar : 1));
        const bool zero = part.centre == 0 && link.knee == 0;
        const double total = zero ? 0 : std::hypot(part.spread, noise);
        if (!std::isfinite(part.centre + total)) return;
        const double weight = fit.probability * part.share;
        curves[i].push_back({weight, part.centre, zero ? 0 : part.spread, fit.curve, link});
        measurements[i].push_back({weight, part.centre, total, fit.measurement, link});
      };
      if (fit.fitted->sample) {
        add_drawn(fit, rows, predictions, add);
      } else {
        add_linearised(fit, rows, predictions, add);
      }
    }
    for (Eigen::Index i = 0; i < count; ++i) {
      keep_one_sign(curves[i], measurements[i]);
      mix(curves[i], measurements[i], begin + i, result);
    }
  }

  static void add_linearised(const Fit& fit, const Eigen::MatrixXd& rows, Predictions& predictions,
                             const auto& add) {
    Eigen::MatrixXd jacobian;
    const Eigen::VectorXd means = predictions(fit.formula, rows, jacobian);
    const Eigen::MatrixXd spread = jacobian.lazyProduct(*fit.fitted->covariance_root);
    const Link& link = fit.noise->link;
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      double curve = spread.cols() > 0 ? spread.row(i).norm() : 0;
      if (std::isinf(curve)) curve = spread.row(i).hypotNorm();  // its square overflowed
      // On a link, a spread as large as the value is far from linear, and its logarithm is nearer.
      if (!link.identity()) curve = std::asinh(curve * link.slope(means[i]));
      add(i, {1, means[i], curve, fit.fitted->noise});
    }
  }

  static void add_drawn(const Fit& fit, const Eigen::MatrixXd& rows, Predictions& predictions,
                        const auto& add) {
    const auto& [constants, noise] = *fit.fitted->sample;
    Formula formula = fit.formula;
    Eigen::MatrixXd means(noise.size(), rows.rows());
    for (Eigen::Index j = 0; j < noise.size(); ++j) {
      formula.set_constants(std::span(constants.col(j).data(), constants.rows()));
      means.row(j) = predictions(formula, rows).transpose();
    }
    std::vector<DrawnValue> values;
    std::vector<Stratum> strata;
    for (Eigen::Index i = 0; i < rows.rows(); ++i) {
      values.clear();
      for (Eigen::Index j = 0; j < noise.size(); ++j) values.push_back({means(j, i), noise[j]});
      stratify(values, fit.noise->link, strata);
      for (const Stratum& part : strata) add(i, part);
    }
  }

  /// Errors that multiply never change a sign. So a formula that has crossed zero is undefined
  /// under them, unless most have, and the quantity evidently does.
  static void keep_one_sign(std::vector<StudentComponent>& curve,
                            std::vector<StudentComponent>& measurement) {
    double balance = 0;
    for (const StudentComponent& part : curve) balance += std::copysign(part.weight, part.centre);
    const auto crossed = [&](const StudentComponent& part) {
      return part.link.knee == 0 && part.centre * balance < 0;
    };
    std::erase_if(curve, crossed);
    std::erase_if(measurement, crossed);
  }

  void mix(std::span<StudentComponent> curve, std::span<StudentComponent> measurement,
           Eigen::Index row, Prediction& result) const {
    double mass = 0;
    for (const StudentComponent& part : curve) mass += part.weight;
    result.undefined[row] = 1 - (mass / mass_);
    if (!(mass > 0)) return;
    for (std::size_t k = 0; k < curve.size(); ++k) measurement[k].weight = curve[k].weight /= mass;
    result.curve_lower[row] = mixture_bound(curve, tail_, -1);
    result.curve_upper[row] = mixture_bound(curve, tail_, 1);
    if (knows_scatter()) {
      result.lower[row] = mixture_bound(measurement, tail_, -1);
      result.upper[row] = mixture_bound(measurement, tail_, 1);
    }
    result.median[row] = mixture_bound(measurement, tail_, 0);
    const bool measured = knows_scatter();
    result.mean[row] =
        mean_within(measurement, curve, measured ? result.lower[row] : result.curve_lower[row],
                    measured ? result.upper[row] : result.curve_upper[row]);
  }

  /// The mean, after pulling each formula's own to within one width of the interval, and the result
  /// into it. Otherwise one of no weight would decide it near its pole.
  static double mean_within(std::span<const StudentComponent> measurement,
                            std::span<const StudentComponent> curve, double lower, double upper) {
    const double margin = upper - lower;
    double mean = 0;
    for (std::size_t k = 0; k < curve.size(); ++k) {
      const StudentComponent& part = measurement[k];
      const double variance =
          part.link.identity() ? 0 : std::pow(part.scale, 2) - std::pow(curve[k].scale, 2);
      mean += part.weight *
              std::clamp(part.centre * std::exp(variance / 2), lower - margin, upper + margin);
    }
    return std::min(std::max(mean, lower), upper);
  }

  void note_rows_beyond(const Eigen::MatrixXd& x, Prediction& result) const {
    const auto& ranges = posterior_->input_ranges;
    std::vector<bool> beyond(x.rows());
    for (std::size_t j = 0; j < ranges.size(); ++j) {
      if (posterior_->input_probabilities[j] < negligible || places_[j] == missing) continue;
      for (Eigen::Index i = 0; i < x.rows(); ++i) {
        const double value = x(i, places_[j]);
        if (value < ranges[j].first || value > ranges[j].second) beyond[i] = true;
      }
    }
    const auto first = std::find(beyond.begin(), beyond.end(), true);
    if (first == beyond.end()) return;
    result.notes.push_back(std::to_string(std::count(first, beyond.end(), true)) + " of " +
                           std::to_string(x.rows()) + " rows (first at row " +
                           std::to_string(first - beyond.begin() + 1) +
                           ") lie beyond the data, where only the form of the formulas speaks");
  }

  void warn(Prediction& result) const {
    const auto report = [&](double low, double high, const std::string& what) {
      const auto hit = [&](double share) { return share > low && share <= high; };
      const auto first = std::find_if(result.undefined.begin(), result.undefined.end(), hit);
      if (first == result.undefined.end()) return;
      result.warnings.push_back(
          "at " + std::to_string(std::count_if(first, result.undefined.end(), hit)) + " of " +
          std::to_string(result.undefined.size()) + " rows (first at row " +
          std::to_string(first - result.undefined.begin() + 1) + ") " + what);
    };
    constexpr double all = 1 - 1e-15;
    report(all, 1,
           "an input is missing or no probable formula is defined, so there is no prediction");
    report(negligible, all,
           "formulas with over 1% of the probability are undefined and were left out");
    if (mass_ < enough_averaged) {
      result.warnings.push_back("the " + std::to_string(formulas_.size()) +
                                " formulas that were averaged hold only " + percent_text(mass_) +
                                " of the probability, so the intervals may be too narrow");
    }
    if (!knows_scatter()) {
      result.warnings.emplace_back(
          "the fit used a custom likelihood, which a result file cannot hold, so only the curve "
          "has an interval");
    }
  }

  const PosteriorContents* posterior_;
  std::span<const FittedFormula> formulas_;
  std::vector<Fit> fits_;
  std::vector<Eigen::Index> places_;  ///< of each input among the given columns
  std::vector<std::size_t> block_inputs_;
  double mass_ = 0;
  double tail_ = 0;
  std::map<double, StudentTable> tables_;  ///< by degrees of freedom
};

SYMPOST_API Prediction predict_mixture(const PosteriorContents& posterior, const Eigen::MatrixXd& x,
                                       const PredictOptions& options) {
  return Predictor(posterior)(x, options);
}

}  // namespace sympost::detail
