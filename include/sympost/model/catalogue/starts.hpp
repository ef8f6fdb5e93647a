#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/catalogue/bound_model.hpp>
#include <sympost/model/dataset.hpp>
#include <vector>

namespace sympost::detail {

/// Gives models their starting values, from what the data show.
class ModelStarts {
 public:
  /// The `strays` are left out; they are in rising order.
  ModelStarts(const Dataset& data, const OperatorTable& operators,
              std::span<const std::uint32_t> strays = {})
      : data_(&data), evaluator_(operators) {
    std::vector<double> y;
    for (std::uint32_t i = 0; i < data.rows(); ++i) {
      if (std::ranges::binary_search(strays, i)) continue;
      rows_.push_back(i);
      y.push_back(data.y[i]);
    }
    const double centre = median(y);
    const double middle = std::midpoint(std::ranges::min(y), std::ranges::max(y));
    peak_ = std::ranges::max(rows_, {}, [&](auto i) { return std::abs(data.y[i] - centre); });
    half_ = std::ranges::min(rows_, {}, [&](auto i) { return std::abs(data.y[i] - middle); });
  }

  /// The model on these columns. A constant without a start, or without a finite one, has no value.
  Formula operator()(const BoundModel& model, std::span<const std::size_t> columns) {
    Formula formula = model.on(columns);
    std::vector<double> values = formula.constants();
    Eigen::MatrixXd statistics(1, input_statistics.size() * columns.size());
    for (std::size_t k = 0; k < columns.size(); ++k) {
      std::ranges::copy(statistics_of(columns[k]),
                        statistics.data() + (k * input_statistics.size()));
    }
    const Columns<double> inputs(statistics);
    for (const auto& [slot, start] : model.starts) {
      const double value = evaluator_.values(start, inputs)[0];
      if (std::isfinite(value)) values[slot] = value;
    }
    formula.set_constants(values);
    return formula;
  }

 private:
  using Statistics = std::array<double, input_statistics.size()>;

  const Statistics& statistics_of(std::size_t column) {
    const auto [known, added] = statistics_.try_emplace(column);
    if (!added) return known->second;
    std::vector<double> x(rows_.size());
    std::ranges::transform(rows_, x.begin(), [&](auto i) { return data_->x(i, column); });
    const auto [low, high] = std::ranges::minmax(x);
    return known->second = {
               low, high, median(x), high - low, data_->x(peak_, column), data_->x(half_, column)};
  }

  const Dataset* data_;
  Evaluator<double> evaluator_;
  std::vector<std::uint32_t> rows_;
  std::uint32_t peak_ = 0;
  std::uint32_t half_ = 0;
  std::map<std::size_t, Statistics> statistics_;
};

}  // namespace sympost::detail
