#pragma once

#include <string>
#include <sympost/io/table.hpp>
#include <sympost/posterior/posterior.hpp>
#include <vector>

#include "options.hpp"

namespace cli {

sympost::Posterior read_posterior(const Options& options);

/// A name as a CSV field.
std::string csv_field(const std::string& name);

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
