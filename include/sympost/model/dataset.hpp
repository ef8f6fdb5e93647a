#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <sympost/model/category.hpp>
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

  std::vector<Category> categories;
  Eigen::MatrixXd levels;   ///< rows by categories: the number of each row's level
  Eigen::MatrixXd x_sigma;  ///< error bars of `x`, with 0 for exact values; or empty
  Eigen::VectorXd trials;   ///< if not empty, `y` is the share of them that succeeded
  std::string trials_name;

  /// Adds a category from each row's level. Levels are numbered as they first appear.
  void add_category(std::string name, const std::vector<std::string>& row_levels,
                    bool group = false) {
    detail::require(row_levels.size() == rows(), "a category needs a level for each row");
    Category category{std::move(name), {}, group};
    std::map<std::string, double> numbers;
    levels.conservativeResize(y.size(), std::ssize(categories) + 1);
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      const auto [known, fresh] = numbers.emplace(row_levels[i], numbers.size());
      if (fresh) category.levels.push_back(row_levels[i]);
      levels(i, levels.cols() - 1) = known->second;
    }
    categories.push_back(std::move(category));
  }

  /// The inputs and then the levels, as a fit with these categories takes them. Levels are matched
  /// by name, and are new where they are not among the fit's or their column is absent.
  [[nodiscard]] Eigen::MatrixXd with_levels(const std::vector<Category>& known) const {
    Eigen::MatrixXd all =
        Eigen::MatrixXd::Constant(x.rows(), x.cols() + std::ssize(known), not_a_number);
    all.leftCols(x.cols()) = x;
    for (Eigen::Index c = 0; c < std::ssize(known); ++c) {
      const auto own = std::ranges::find(categories, known[c].name, &Category::name);
      if (own == categories.end()) continue;
      const std::vector<double> numbers = known[c].numbers_of(own->levels);
      for (Eigen::Index i = 0; i < x.rows(); ++i)
        all(i, x.cols() + c) =
            numbers[static_cast<std::size_t>(levels(i, own - categories.begin()))];
    }
    return all;
  }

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
    part.categories = categories;
    part.trials_name = trials_name;
    part.levels.resize(count, levels.cols());
    part.x_sigma.resize(x_sigma.size() > 0 ? count : 0, x_sigma.cols());
    part.trials.resize(trials.size() > 0 ? count : 0);
    for (Eigen::Index i = 0; i < count; ++i) {
      const auto row = static_cast<Eigen::Index>(numbers[i]);
      detail::require(row >= 0 && row < y.size(), "a subset names a row that the data lacks");
      part.x.row(i) = x.row(row);
      part.y[i] = y[row];
      part.lines.push_back(line(row));
      if (sigma.size() > 0) part.sigma[i] = sigma[row];
      if (levels.size() > 0) part.levels.row(i) = levels.row(row);
      if (x_sigma.size() > 0) part.x_sigma.row(i) = x_sigma.row(row);
      if (trials.size() > 0) part.trials[i] = trials[row];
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
    check(levels.cols() == std::ssize(categories) &&
              (categories.empty() || levels.rows() == y.size()),
          "every row needs a level of each category");
    for (Eigen::Index c = 0; c < levels.cols(); ++c) {
      const auto count = static_cast<double>(categories[c].levels.size());
      const auto is_level = [&](double v) { return v >= 0 && v < count && v == std::floor(v); };
      check(std::all_of(levels.col(c).data(), levels.col(c).data() + rows(), is_level),
            "a level of " + detail::in_quotes(categories[c].name) + " is not among its levels");
    }
    check(x_sigma.size() == 0 || (x_sigma.rows() == x.rows() && x_sigma.cols() == x.cols() &&
                                  x_sigma.allFinite() && x_sigma.minCoeff() >= 0),
          "every input's value needs an error bar that is finite and not negative, or none does");
    check(trials.size() == 0 ||
              (trials.size() == y.size() &&
               std::all_of(trials.data(), trials.data() + rows(),
                           [](double n) { return n >= 1 && std::fmod(n, 1) == 0; })),
          "every row needs a whole, positive number of trials, or none does");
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
