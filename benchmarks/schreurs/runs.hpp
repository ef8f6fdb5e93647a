#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/search/ge.hpp>
#include <sympost/search/search.hpp>
#include <vector>

#include "../cache.hpp"
#include "../problems/bbob.hpp"
#include "../timing.hpp"

// The data and the runs of grammatical evolution in Schreurs' thesis.
namespace schreurs {

using namespace sympost;
using bench::cached;
using bench::processor_seconds;

struct Scale {
  Eigen::Index points = 50'000;  ///< a fifth of them are for testing
  std::size_t runs = 20;
  std::size_t generations = 100;
  std::size_t population = 500;
  std::size_t auto_runs = 3;
};

/// An instance of a BBOB function at uniform points of [−5, 5]², scaled to [0, 1].
class Landscape {
 public:
  Landscape(int function, Eigen::Index points, int instance = 0)
      : number(function), function_(function, instance, 2) {
    Random random(function);
    Eigen::MatrixXd x(points, 2);
    Eigen::VectorXd y(points);
    for (Eigen::Index i = 0; i < points; ++i) {
      x(i, 0) = random.uniform(-5, 5);
      x(i, 1) = random.uniform(-5, 5);
      y[i] = (*this)(x(i, 0), x(i, 1));
    }
    low_ = y.minCoeff();
    range_ = y.maxCoeff() - low_;
    for (double& value : y) value = (value - low_) / range_;
    const Eigen::Index held_out = points / 5;
    train = {{"x0", "x1"}, x.topRows(points - held_out), y.head(points - held_out)};
    test = {{"x0", "x1"}, x.bottomRows(held_out), y.tail(held_out)};
  }

  double operator()(double x0, double x1) const {
    return (function_(std::array{x0, x1}) - low_) / range_;
  }

  [[nodiscard]] std::string name() const { return std::string("f").append(std::to_string(number)); }

  /// In double precision; infinite if the formula is undefined at a test point.
  [[nodiscard]] double test_mse(const Formula& formula) const {
    const double error = ErrorMeter(test, {})(std::span(&formula, 1))[0].squared;
    return std::isnan(error) ? infinity : error;
  }

  int number;
  Dataset train;
  Dataset test;

 private:
  bench::BbobFunction function_;
  double low_ = 0;
  double range_ = 1;
};

struct Run {
  Champion best;
  std::vector<GenerationStatistics> history;
  double seconds = 0;  ///< of the processor

  [[nodiscard]] bool feasible() const { return best.formula.uses(0) && best.formula.uses(1); }
  void serialize(auto& archive) { archive(best, history, seconds); }
};

/// The thesis's settings, and one of the example grammars.
struct Setup {
  Grammar<std::string> grammar;
  GrammaticalOptions options;

  explicit Setup(const Scale& scale, const std::string& grammar_file = "schreurs.bnf") {
    const std::filesystem::path folder = SYMPOST_SOURCE_DIR "/examples/grammars";
    grammar = read_bnf(read_file(folder / grammar_file));
    options = GrammaticalOptions::from(read_ponyge_parameters(read_file(folder / "schreurs.txt")));
    options.generations = scale.generations;
    options.population.size = scale.population;
    options.single_precision = true;
  }

  [[nodiscard]] std::size_t individuals() const {
    return (options.generations.value() + 1) * options.population.size;
  }
};

inline Run evolve_once(const Landscape& landscape, const Setup& setup, std::uint64_t seed) {
  const double began = processor_seconds();
  Prior prior(Vocabulary(landscape.train.names), setup.grammar);
  Search search(std::make_shared<const Problem>(landscape.train, std::move(prior)),
                GrammaticalEvolution(setup.options),
                {.evaluations = setup.individuals(), .seed = seed, .threads = 1, .islands = 1});
  search.run();
  const auto& engine = *search.engines()[0].get<GrammaticalEvolution>();
  return {engine.champion(), engine.history(), processor_seconds() - began};
}

}  // namespace schreurs
