// Our side of regression.py.
#include <fmt/format.h>

#include <fstream>
#include <sympost/gaussian_process/gaussian_process.hpp>

#include "../../registry.hpp"
#include "../../timing.hpp"
#include "show.hpp"

namespace regression_workload {
using namespace sympost;

/// A file of numbers: the counts of rows and columns, then the rows. A row becomes a column.
Eigen::MatrixXd read_rows(const std::string& path) {
  std::ifstream file(path);
  Eigen::Index rows = 0;
  Eigen::Index columns = 0;
  file >> rows >> columns;
  Eigen::MatrixXd table(columns, rows);
  for (Eigen::Index i = 0; i < table.size(); ++i) file >> table(i);
  detail::require(!file.fail(), "cannot read " + path);
  return table;
}

const bench::Registration registration(
    "regression", "KNOWN NEW: a default Gaussian process; the last column is the target",
    [](const bench::Settings& settings) {
      const Eigen::MatrixXd known = read_rows(settings.arguments.at(0));
      const Eigen::MatrixXd fresh = read_rows(settings.arguments.at(1));
      const Eigen::Index inputs = known.rows() - 1;
      const double began = bench::processor_seconds();
      GaussianProcess process;
      process.fit(known.topRows(inputs), known.row(inputs));
      const LearningStatus status = process.learn();
      fmt::print("seconds {}\n", bench::processor_seconds() - began);
      fmt::print("log_marginal_likelihood {}\n", status.log_marginal_likelihood);
      fmt::print("converged {:d}\n", status.converged());
      fmt::print("evaluations {}\n", status.evaluations);
      fmt::print("noise {}\n", process.measurement_noise());
      const auto batch = process.predict_batch(fresh.topRows(inputs));
      bench::show("mean", batch.mean);
      bench::show("sd", batch.measurement_sd);
    });

}  // namespace regression_workload
