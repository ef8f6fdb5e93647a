#pragma once

#include <filesystem>
#include <memory>
#include <random>
#include <string>
#include <support/catch.hpp>
#include <support/simulate.hpp>
#include <sympost/search/baselines/fitness_evaluator.hpp>
#include <sympost/search/search.hpp>

namespace baseline_runs {
using namespace sympost;

/// The mean squared and absolute residual, row by row.
inline MeanErrors plain_errors(const Formula& formula, const Dataset& data) {
  const OperatorTable operators;
  const Eigen::VectorXd values = Evaluator(operators).values(formula, Columns<double>(data.x));
  MeanErrors sums;
  double mass = 0;
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    const double weight = data.sigma.size() > 0 ? 1 / data.sigma[i] : 1;
    sums.squared += std::pow(weight * (values[i] - data.y[i]), 2);
    sums.absolute += weight * std::abs(values[i] - data.y[i]);
    mass += weight * weight;
  }
  return {sums.squared / mass, sums.absolute / std::sqrt(mass * static_cast<double>(data.rows()))};
}

inline Formula leader(const Search& search) {
  Ledger all = search.findings().groups[0];
  all.merge(search.findings().groups[1]);
  REQUIRE(!all.empty());
  return all.best(1)[0]->formula;
}

/// A run on three threads that stops within a generation and resumes must end as an unbroken one.
template <class E>
void check_resuming(const std::shared_ptr<const Problem>& problem, const E& engine) {
  const auto file = std::filesystem::temp_directory_path() /
                    ("sympost-" + E::name() + std::to_string(std::random_device()()));
  Search whole(problem, engine, {.evaluations = 1500, .threads = 1, .islands = 1});
  whole.run();
  Search(problem, engine,
         {.evaluations = 1500,
          .threads = 3,
          .islands = 1,
          .progress = [](const Progress& now) { return now.done < 200; },
          .checkpoint = file})
      .run();
  Search resumed(
      problem, engine,
      {.evaluations = 1500, .threads = 3, .islands = 1, .checkpoint = file, .resume = true});
  resumed.run();
  std::filesystem::remove(file);
  CHECK(resumed.findings().run.resumed_from >= 200);
  CHECK(resumed.findings().run.resumed_from < 1000);
  CHECK(resumed.findings().run.evaluations == 1500);
  const auto bytes = [](const Search& search) {
    Writer writer({"outcome"});
    writer(search.findings().groups, best_individual<E>(search.engines()));
    return detail::hash_bytes(std::move(writer).finish());
  };
  CHECK(bytes(resumed) == bytes(whole));
}

}  // namespace baseline_runs
