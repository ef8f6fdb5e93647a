#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include "../../tests/support/exact_posterior.hpp"

// The exact posterior over functions, for grammars whose constants enter linearly. It has its own
// enumerator, evaluator, least squares and merging; only the evidence's formula is the library's.
namespace bench {

/// Evaluates a list of terminals on every row, by recursive descent.
class WordEvaluator {
 public:
  /// The constant numbered `unit` is 1, and the others are 0.
  WordEvaluator(const std::vector<std::string>& words, const sympost::Dataset& data, int unit)
      : words_(words), data_(data), unit_(unit) {}

  Eigen::ArrayXd sum() {
    Eigen::ArrayXd value = product();
    while (at_ < words_.size() && words_[at_] != ")") {
      const double sign = words_[at_++] == "+" ? 1 : -1;
      value += sign * product();
    }
    return value;
  }

 private:
  Eigen::ArrayXd product() {
    Eigen::ArrayXd value = atom();
    while (at_ < words_.size() && (words_[at_] == "*" || words_[at_] == "/")) {
      if (words_[at_++] == "*") {
        value *= atom();
      } else {
        value /= atom();
      }
    }
    return value;
  }

  Eigen::ArrayXd atom() {
    const std::string& word = words_[at_++];
    const auto column = std::ranges::find(data_.names, word);
    if (column != data_.names.end()) return data_.x.col(column - data_.names.begin());
    if (word == "const" || std::isdigit(word[0]) != 0) {
      const double value = word == "const" ? (constants_++ == unit_ ? 1 : 0) : std::stod(word);
      return Eigen::ArrayXd::Constant(data_.y.size(), value);
    }
    if (word != "(") ++at_;
    Eigen::ArrayXd value = sum();
    ++at_;
    for (double& v : value) {
      if (word == "sin") v = std::sin(v);
      if (word == "cos") v = std::cos(v);
      if (word == "exp") v = std::exp(v);
      if (word == "log") v = std::log(v);
    }
    return value;
  }

  const std::vector<std::string>& words_;
  const sympost::Dataset& data_;
  int unit_;
  int constants_ = 0;
  std::size_t at_ = 0;
};

/// Error bars, if there are any, must all be equal.
class ExactFunctions {
 public:
  explicit ExactFunctions(const sympost::Problem& problem) : direction_(problem.data().y.size()) {
    sympost::Random random(99);
    for (double& weight : direction_) weight = random.normal();
    std::vector<std::pair<double, double>> all;
    double log_total = -sympost::infinity;
    exact::for_each_derivation(problem.prior(), [&](const auto& derivation, double log_prior) {
      ++derivations;
      const auto [curve, rank] =
          least_squares(words_of(problem.prior(), derivation), problem.data());
      const double log_mass = log_prior + log_evidence(problem, curve, rank);
      if (!std::isfinite(log_mass)) return;
      all.emplace_back(curve.dot(direction_), log_mass);
      log_total = sympost::log_add(log_total, log_mass);
    });
    std::ranges::sort(all);
    for (const auto& [signature, log_mass] : all) {
      if (signatures_.empty() || signature - signatures_.back() > 1e-9) {
        signatures_.push_back(signature);
        probabilities.push_back(0);
      }
      probabilities.back() += std::exp(log_mass - log_total);
    }
  }

  /// The place in `probabilities` of the function that has this fitted curve, or their number.
  [[nodiscard]] std::size_t find(const Eigen::VectorXd& curve) const {
    const double signature = curve.dot(direction_);
    auto at = std::lower_bound(signatures_.begin(), signatures_.end() - 1, signature);
    if (at != signatures_.begin() && signature - at[-1] < *at - signature) --at;
    return std::abs(*at - signature) < 1e-6 ? at - signatures_.begin() : signatures_.size();
  }

  std::size_t derivations = 0;
  std::vector<double> probabilities;

 private:
  static std::vector<std::string> words_of(const sympost::Prior& prior,
                                           const sympost::Derivation& derivation) {
    std::vector<std::string> words = prior.grammar().yield(prior.without_columns(derivation));
    for (const sympost::RuleId id : derivation) {
      if (id < prior.first_column_rule()) continue;
      *std::ranges::find(words, "var") =
          prior.vocabulary().columns()[id - prior.first_column_rule()];
    }
    return words;
  }

  /// The fitted curve and the rank, by Gram–Schmidt.
  static std::pair<Eigen::VectorXd, std::size_t> least_squares(
      const std::vector<std::string>& words, const sympost::Dataset& data) {
    const Eigen::VectorXd fixed = WordEvaluator(words, data, -1).sum();
    Eigen::VectorXd curve = fixed;
    std::vector<Eigen::VectorXd> basis;
    for (int unit = 0; unit < std::ranges::count(words, "const"); ++unit) {
      Eigen::VectorXd column = WordEvaluator(words, data, unit).sum().matrix() - fixed;
      const double length = column.norm();
      for (const Eigen::VectorXd& known : basis) column -= known.dot(column) * known;
      if (column.norm() <= 1e-9 * length) continue;
      basis.push_back(column.normalized());
      curve += basis.back().dot(data.y - curve) * basis.back();
    }
    return {curve, basis.size()};
  }

  static double log_evidence(const sympost::Problem& problem, const Eigen::VectorXd& curve,
                             std::size_t rank) {
    const sympost::Dataset& data = problem.data();
    if (rank >= data.rows()) return -sympost::infinity;
    const auto rows = static_cast<double>(data.rows());
    const bool known = data.sigma.size() > 0;
    const double rss = (data.y - curve).squaredNorm();
    const double variance =
        known ? data.sigma[0] * data.sigma[0] : rss / (rows - static_cast<double>(rank));
    const double centred = (data.y.array() - data.y.mean()).square().sum();
    return problem.scorer().scoring().evidence(
        {.rows = data.rows(),
         .rank = rank,
         .noise_known = known,
         .log_likelihood =
             -0.5 * ((rss / variance) + (rows * std::log(2 * std::numbers::pi * variance))),
         .misfit = rss / variance,
         .signal = std::max(0.0, data.y.squaredNorm() - rss) / variance,
         .variation = std::max(0.0, centred - rss) / variance});
  }

  Eigen::VectorXd direction_;       ///< a curve's signature is its component along this
  std::vector<double> signatures_;  ///< sorted
};

}  // namespace bench
