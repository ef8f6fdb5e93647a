#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <sympost/core/eigen.hpp>
#include <vector>

// What Pei's experiments measure. pei_networks.cpp, pei_sampler.cpp and pei_comparison.cpp make
// these results, and pei_reports.cpp turns them into tables and figures.
namespace pei {

struct Session {
  bool quick = false;
  int threads = 0;
  std::filesystem::path folder;

  [[nodiscard]] std::filesystem::path raw(const std::string& name) const {
    return folder / "runs" / (name + ".run");
  }
};

/// One figure, over seeds.
struct Column {
  std::vector<double> values;

  [[nodiscard]] double mean() const {
    double sum = 0;
    for (const double value : values) sum += value;
    return sum / static_cast<double>(values.size());
  }
  [[nodiscard]] double sd() const {
    Column squares = *this;
    for (double& value : squares.values) value = std::pow(value - mean(), 2);
    return std::sqrt(squares.mean());
  }
  [[nodiscard]] std::string summary(int decimals = 1) const {
    return fmt::format("{0:.{2}f} ± {1:.{2}f}", mean(), sd(), decimals);
  }
  void serialize(auto& archive) { archive(values); }
};

/// Named points of a plane.
struct Cloud {
  std::string name;
  std::vector<double> x;
  std::vector<double> y;

  void add(const Eigen::VectorXd& point) {
    x.push_back(point[0]);
    y.push_back(point[1]);
  }
  void serialize(auto& archive) { archive(name, x, y); }
};

/// A rectangle of cells, each of which belongs to one of some named regions.
struct Regions {
  std::array<double, 2> lower{};
  std::array<double, 2> upper{};
  std::vector<std::string> names;
  Eigen::MatrixXi cells;  ///< (i, j) is i cells to the right and j up

  /// Along an axis, after so many cells.
  [[nodiscard]] double at(int axis, double steps) const {
    return lower[axis] + ((upper[axis] - lower[axis]) * steps / static_cast<double>(cells.rows()));
  }
  /// Asks for the region at the middle of each of `side` × `side` cells.
  void survey(int side, const auto& region_at) {
    cells.resize(side, side);
    for (int j = 0; j < side; ++j) {
      for (int i = 0; i < side; ++i) {
        cells(i, j) = static_cast<int>(region_at(Eigen::Vector2d(at(0, i + 0.5), at(1, j + 0.5))));
      }
    }
  }
  void serialize(auto& archive) { archive(lower, upper, names, cells); }
};

/// In nats for each formula, at each entry of the history.
struct Losses {
  std::vector<double> reconstruction, divergence, total;
  void serialize(auto& archive) { archive(reconstruction, divergence, total); }
};

struct Training {
  int latent_size = 0;
  int layers = 0;
  double beta = 0;
  std::vector<double> steps;
  Losses training, validation;
  double round_trips = 0;  ///< the share of sampled encodings that decode greedily to the formula
  std::vector<Cloud> clouds;  ///< each formula's sampled encodings, if they lie in a plane

  void serialize(auto& archive) {
    archive(latent_size, layers, beta, steps, training, validation, round_trips, clouds);
  }
};

/// A model of Dataset 2, with how it clusters and what it generates.
struct Generator {
  bool grammar = true;  ///< or else a Character VAE
  Training training;
  double purity = 0;  ///< as in `Picture`
  /// Of the sampled decodes of standard normal draws: the formulas, those that are not in the
  /// corpus, and those of them that had not come before.
  double valid = 0;
  double novel = 0;
  double distinct = 0;

  void serialize(auto& archive) { archive(grammar, training, purity, valid, novel, distinct); }
};

struct Picture {
  double spread = 1;  ///< of the draws, as a multiple of the encoder's
  std::vector<Cloud> clouds;
  /// The shares of points whose nearest neighbour encodes the same formula.
  double purity_in_space = 0;
  double purity_in_picture = 0;

  void serialize(auto& archive) { archive(spread, clouds, purity_in_space, purity_in_picture); }
};

struct LatentMap {
  Regions whole, middle;
  Cloud path;       ///< of the chain without jumps
  Cloud encodings;  ///< the means of the five formulas

  void serialize(auto& archive) { archive(whole, middle, path, encodings); }
};

/// The criteria of Tables 5.3 and 5.4.
struct Criteria {
  Column first_hit, truth_share, valid_share, evaluations;
  int misses = 0;  ///< runs without a hit, whose first hit counts as their length

  void serialize(auto& archive) {
    archive(first_hit, truth_share, valid_share, evaluations, misses);
  }
};

struct ProcessSetting {
  bool zero_mean = false;
  double length = 0;  ///< 0 if it is learned
  Criteria without_jumps, with_jumps;

  void serialize(auto& archive) { archive(zero_mean, length, without_jumps, with_jumps); }
};

/// The frozen process of one chain.
struct Surface {
  bool zero_mean = false;
  double length = 0;
  Regions heights;  ///< of its mean, above its lowest design point
  Cloud exploration, samples;
  double known_share = 0;  ///< of the box, where its sd is less than half of the prior's
  double truth_share = 0;  ///< of the samples

  void serialize(auto& archive) {
    archive(zero_mean, length, heights, exploration, samples, known_share, truth_share);
  }
};

struct Surfaces {
  Regions decodes;
  std::vector<Surface> surfaces;

  void serialize(auto& archive) { archive(decodes, surfaces); }
};

using LawShares = std::array<double, 3>;  ///< of the three laws of Dataset 3

struct LawInference {
  std::string data;
  LawShares exact{}, mixture{}, flat{};

  void serialize(auto& archive) { archive(data, exact, mixture, flat); }
};

/// With one trained model.
struct LangmuirStudy {
  std::vector<LawInference> inferences;  ///< the priors, and then the posteriors for each true law
  Regions density, decodes;
  Cloud encodings, mixture_states, flat_states;

  void serialize(auto& archive) {
    archive(inferences, density, decodes, encodings, mixture_states, flat_states);
  }
};

/// The draws from the default grammar that were kept out of training.
struct Exclusion {
  std::size_t drawn = 0;
  std::size_t kept = 0;
  std::size_t audited = 0;  ///< kept draws that were fitted again, from more starts
  std::size_t leaks = 0;    ///< those of them that then fitted a target

  void serialize(auto& archive) { archive(drawn, kept, audited, leaks); }
};

struct Answer {
  std::string text;
  double training_rmse = 0;
  double test_rmse = 0;
  double length = 0;   ///< in nodes
  double seconds = 0;  ///< of the processor

  void serialize(auto& archive) { archive(text, training_rmse, test_rmse, length, seconds); }
};

/// `genetic` is the fittest individual as it evolved, and `refitted` the leader of its ledger.
inline constexpr std::array contestants{"truth", "latent", "auto", "genetic", "refitted", "sindy"};

struct Contest {
  std::string problem;
  std::array<std::vector<Answer>, contestants.size()> answers;  ///< for each seed
};

struct Comparison {
  Exclusion exclusion;
  std::vector<Contest> contests;
};

std::vector<Training> train_grid(const Session& session);
std::vector<Generator> train_grammar_grid(const Session& session);
std::vector<Training> train_betas(const Session& session);
std::vector<Picture> picture_space(const Session& session);
LatentMap map_space(const Session& session);
std::vector<ProcessSetting> vary_process(const Session& session);
Surfaces survey_surfaces(const Session& session);
std::vector<LangmuirStudy> study_langmuir(const Session& session);
Comparison compare_engines(const Session& session, std::uint64_t seeds);

}  // namespace pei
