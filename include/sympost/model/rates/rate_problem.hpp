#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <sympost/model/rates/pilot.hpp>
#include <sympost/model/rates/series_errors.hpp>
#include <sympost/model/rates/system_prior.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A system with the starts of its trajectories, and what came of fitting them.
struct SystemFit {
  System system;
  std::uint32_t level = 0;  ///< of `Series::levels`
  Eigen::MatrixXd starts;   ///< states by pieces
  std::vector<StateNoise> noise;
  double log_evidence = -infinity;
  double log_prior = -infinity;

  [[nodiscard]] double log_posterior() const { return log_prior + log_evidence; }
  [[nodiscard]] bool finite() const { return log_posterior() > -infinity; }
  [[nodiscard]] bool whole() const { return level == 0; }
  void serialize(auto& archive) { archive(system, level, starts, noise, log_evidence, log_prior); }
};

/// All that defines a posterior over systems. It never changes, so threads share it.
struct RateProblem {
  /// Rises with every change to what a system scores, so that no stored score is taken for current.
  static constexpr std::uint32_t revision = 1;

  /// `known_starts` has a value or NaN for each state, the unobserved ones last.
  RateProblem(const TimeSeries& data, std::vector<Scheme> all_schemes, SystemPrior system_prior,
              std::vector<double> known_starts, Scatter scatter)
      : series(data),
        schemes(std::move(all_schemes)),
        errors(series, scatter, !has_holes()),
        prior(std::move(system_prior)),
        initial(std::move(known_starts)) {
    for (const Series::Measurements& state : series.states) sizes.push_back(state.size);
    const double usual = std::ranges::max(sizes);
    for (std::size_t s = sizes.size(); s < states(); ++s)
      sizes.push_back(std::abs(initial[s]) > 0 ? std::abs(initial[s]) : usual);
    pilots = make_pilots(series, sizes);
    sample = sample_rows(pilots[0].path, sample_size);
  }

  RateProblem(const RateProblem&) = delete;
  RateProblem& operator=(const RateProblem&) = delete;

  [[nodiscard]] std::size_t states() const { return initial.size(); }
  [[nodiscard]] std::size_t inputs() const { return series.trajectories[0].u.cols(); }
  [[nodiscard]] bool all_measured() const { return series.states.size() == states(); }
  [[nodiscard]] const Vocabulary& vocabulary() const { return prior.grammar().vocabulary(); }
  [[nodiscard]] const OperatorTable& operators() const { return vocabulary().operators(); }
  [[nodiscard]] const Scheme& scheme_of(const System& system) const {
    return schemes[system.scheme];
  }
  [[nodiscard]] bool has_holes() const {
    return std::ranges::any_of(schemes, [](const Scheme& scheme) { return !scheme.holes.empty(); });
  }

  /// Up to so many rows, from the first to the last.
  [[nodiscard]] std::vector<Eigen::Index> spread(Eigen::Index most) const {
    std::vector<Eigen::Index> rows(std::min(most, series.rows));
    for (Eigen::Index i = 0; i < std::ssize(rows); ++i)
      rows[i] = i * (series.rows - 1) / (std::ssize(rows) - 1);
    return rows;
  }

  /// A path's points at those rows.
  [[nodiscard]] Eigen::MatrixXd sample_rows(const Path& path, Eigen::Index most) const {
    const auto rows = spread(most);
    Eigen::MatrixXd points(rows.size(), path.width);
    for (Eigen::Index i = 0; i < points.rows(); ++i) {
      for (Eigen::Index j = 0; j < path.width; ++j) points(i, j) = path.at_row(rows[i], j);
    }
    return points;
  }

  /// Where a path has the states at the first row of each piece of a level.
  [[nodiscard]] Eigen::MatrixXd starts_on(const Path& path, std::size_t level) const {
    const auto& pieces = series.levels[level].pieces;
    Eigen::MatrixXd starts(states(), pieces.size());
    for (Eigen::Index k = 0; k < starts.cols(); ++k) {
      for (Eigen::Index s = 0; s < starts.rows(); ++s)
        starts(s, k) = known(pieces[k], s) ? initial[s] : path.at_row(pieces[k].first_row, s);
    }
    return starts;
  }

  [[nodiscard]] bool known(const Piece& piece, Eigen::Index state) const {
    return piece.offset == 0 && !std::isnan(initial[state]);
  }

  /// The expected value of each observation.
  [[nodiscard]] Eigen::ArrayXd means_on(const Path& path) const {
    Eigen::ArrayXd means(series.observations.size());
    for (Eigen::Index o = 0; o < means.size(); ++o)
      means[o] = path.at_row(series.observations[o].row, series.observations[o].state);
    return means;
  }

  static constexpr Eigen::Index sample_size = 128;

  Series series;
  std::vector<Scheme> schemes;
  SeriesErrors errors;
  SystemPrior prior;
  std::vector<double> initial;
  std::vector<double> sizes;  ///< of each state; a guess for one that is unobserved
  std::vector<Pilot> pilots;
  Eigen::MatrixXd sample;  ///< of the first pilot's points
};

}  // namespace sympost::detail
