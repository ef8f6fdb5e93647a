// Evaluating and fitting the formulas of a file, on the data of another.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <sstream>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/core/progress.hpp>
#include <sympost/formula/canonical.hpp>
#include <sympost/formula/read.hpp>
#include <sympost/io/csv.hpp>
#include <sympost/model/scorer.hpp>
#include <vector>

#include "../../registry.hpp"
#include "../../timing.hpp"

namespace formula_workloads {

using namespace sympost;

struct Task {
  Dataset data;
  const Vocabulary vocabulary{data.names};
  std::vector<Formula> formulas;

  explicit Task(const bench::Settings& settings) : data(read_csv(settings.arguments.at(0))) {
    std::istringstream lines(read_file(settings.arguments.at(1)));
    for (std::string line; std::getline(lines, line);) {
      const Formula read = read_formula(line, vocabulary);
      std::vector<Node> code(read.code().begin(), read.code().end());
      for (Node& node : code) {  // as in the peers, every number is a constant to fit
        if (node.op == Op::number) node = Node::constant(node.value);
      }
      formulas.emplace_back(std::move(code));
    }
  }
};

template <class T>
double evaluation_seconds(const Task& task, std::vector<double>& first_values) {
  const Columns<T> columns(task.data.x);
  Evaluator<T> evaluator(task.vocabulary.operators());
  return bench::seconds_per_call(0.5, [&] {
    first_values.clear();
    for (const Formula& formula : task.formulas) {
      first_values.push_back(evaluator.values(formula, columns)[0]);
    }
  });
}

void evaluate(const bench::Settings& settings) {
  const Task task(settings);
  std::vector<double> first_values;
  const double in_double = evaluation_seconds<double>(task, first_values);
  const double in_float = evaluation_seconds<float>(task, first_values);
  fmt::print("double {}\nfloat {}\nfirst_values {}\n", in_double, in_float,
             fmt::join(first_values, " "));
}

/// With a search's usual effort, from the constants in the file.
void fit(const bench::Settings& settings) {
  const Task task(settings);
  const Scorer scorer(task.data, task.vocabulary);
  ScorerWorkspace workspace;
  std::vector<double> rss;
  const double seconds = bench::seconds_per_call(1, [&] {
    Random random(1);
    rss.clear();
    for (const Formula& given : task.formulas) {
      Formula formula = canonical(given);
      rss.push_back(scorer.score(formula, {}, random, workspace).rss);
    }
  });
  fmt::print("seconds {}\nrss {}\n", seconds, fmt::join(rss, " "));
}

void read(const bench::Settings& settings) {
  const Stopwatch clock;
  read_csv(settings.arguments.at(0));
  fmt::print("seconds {}\n", clock.seconds());
}

const bench::Registration reading("read", "seconds to read: DATA", read);
const bench::Registration evaluating("evaluate", "seconds to evaluate: DATA FORMULAS", evaluate);
const bench::Registration fitting("fit", "seconds to fit and score: DATA FORMULAS", fit);

}  // namespace formula_workloads
