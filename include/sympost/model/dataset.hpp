#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <vector>

namespace sympost {

/// Measurements: a row of inputs and one target value each.
struct Dataset {
  std::vector<std::string> names;  ///< of the inputs
  Eigen::MatrixXd x;               ///< rows by inputs
  Eigen::VectorXd y;
  Eigen::VectorXd sigma;  ///< absolute error bars of `y`; empty if the noise is unknown
  std::string target = "y";
  std::string sigma_name;
  std::string source;                 ///< names the data in messages
  std::vector<std::string> notes;     ///< what was assumed or left out in reading
  std::vector<std::string> warnings;  ///< what looks like a mistake
  std::vector<std::size_t> lines;     ///< of each row in its file; may be empty
  /// If copies were left out: for each row as it was given, the row that stands for it.
  std::vector<std::size_t> given_rows;
  std::vector<std::string>
      unused;  ///< the file's other columns, which no constant may be named like

  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(y.size()); }

  /// A row's line in the file, or without one its number, counted from 1.
  [[nodiscard]] std::size_t line(std::size_t row) const {
    return lines.empty() ? row + 1 : lines[row];
  }

  /// The listed rows, in that order, without the notes on reading.
  template <class RowNumbers>
  [[nodiscard]] Dataset subset(const RowNumbers& numbers) const {
    const Eigen::Index count = std::ssize(numbers);
    Dataset part{names,
                 Eigen::MatrixXd(count, x.cols()),
                 Eigen::VectorXd(count),
                 Eigen::VectorXd(sigma.size() > 0 ? count : 0),
                 target,
                 sigma_name,
                 source};
    for (Eigen::Index i = 0; i < count; ++i) {
      const auto row = static_cast<Eigen::Index>(numbers[i]);
      detail::require(row >= 0 && row < y.size(), "a subset names a row that the data lacks");
      part.x.row(i) = x.row(row);
      part.y[i] = y[row];
      part.lines.push_back(line(row));
      if (sigma.size() > 0) part.sigma[i] = sigma[row];
    }
    return part;
  }

  /// Throws unless the shapes agree, every value is finite and every error bar is positive.
  void validate() const {
    const auto check = [&](bool condition, const std::string& cause) {
      if (!condition) throw InputError({source}, cause);
    };
    check(x.cols() > 0, "there is no input column");
    check(static_cast<std::size_t>(x.cols()) == names.size(), "every input column needs one name");
    check(std::set(names.begin(), names.end()).size() == names.size(), "two inputs share a name");
    check(x.rows() == y.size(), "the inputs and the target differ in their number of rows");
    check(sigma.size() == 0 || sigma.size() == y.size(), "every row needs one error bar");
    check(lines.empty() || lines.size() == rows(), "every row needs one line number, or none does");
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      const bool finite = std::isfinite(y[i]) && x.row(i).allFinite();
      if (finite && (sigma.size() == 0 || (sigma[i] > 0 && std::isfinite(sigma[i])))) continue;
      check(false, "row " + std::to_string(i + 1) +
                       (finite ? " has an error bar that is not a positive number"
                               : " has a value that is not finite"));
    }
  }
};

}  // namespace sympost
