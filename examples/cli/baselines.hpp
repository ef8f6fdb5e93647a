#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <sympost/evolution/error_metric.hpp>
#include <sympost/formula/formula.hpp>
#include <vector>

#include "options.hpp"

namespace sympost {
class AnyEngine;
struct Cluster;
}  // namespace sympost

// The engines ge, genetic and sindy.
namespace cli {

struct Results;

/// What `ge` and `genetic` report beside the posterior.
struct BestIndividual {
  sympost::Formula formula;
  sympost::ErrorMetric metric = sympost::ErrorMetric::mse;
  double error = 0;
  std::size_t length = 0;
};

struct Evolution {
  std::optional<BestIndividual> best;
  std::string statistics;  ///< for `--stats`
};

sympost::AnyEngine ge_engine(const Options& options);
sympost::AnyEngine genetic_engine(const Options& options);
sympost::AnyEngine sindy_engine(const Options& options);

/// From each island's engine. Every process of a cluster must call it.
Evolution gather_evolution(const Options& options, std::span<const sympost::AnyEngine> engines,
                           const sympost::Cluster& cluster);

/// For the table; none without a best individual.
std::vector<std::string> best_individual_lines(const Results& results);
/// Needs a best individual and test data.
double best_individual_test_error(const Results& results);
std::string metric_name(sympost::ErrorMetric metric);

}  // namespace cli
