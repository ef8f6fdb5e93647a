#pragma once

#include <initializer_list>
#include <string>
#include <sympost/io/table.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <variant>
#include <vector>

#include "options.hpp"

namespace cli {

using AnyResult = std::variant<sympost::Posterior, sympost::SystemPosterior>;

AnyResult read_any_result(const Options& options);
/// For the commands that need a curve.
sympost::Posterior read_posterior(const Options& options);

/// The table of DATA or --grid. A column that stands for one of the names is given that name.
sympost::Table read_new_table(const Options& options, const std::vector<std::string>& names);

/// A name as a CSV field.
std::string csv_field(const std::string& name);

/// Appends the last fields of a line. One that is not finite stays empty.
void end_line(std::string& text, int digits, std::initializer_list<double> values);

/// The rows of DATA or --grid, as a posterior takes them.
class NewRows {
 public:
  NewRows(const Options& given, const sympost::Posterior& posterior);

  Eigen::MatrixXd x;
  sympost::PredictOptions options;

  /// Of the columns that the rows and the fit share. One named like an `added` one gets a prefix.
  [[nodiscard]] std::string heading(const std::vector<std::string>& added) const;
  /// Appends a row's values of those, each with a comma.
  void write(std::size_t row, std::string& text) const;
  void tell_remarks() const;

 private:
  struct Shown {
    std::string name;
    const sympost::TableColumn* column;
    bool levels;
  };

  sympost::Table table_;
  std::vector<Shown> shown_;
};

}  // namespace cli
