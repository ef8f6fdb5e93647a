#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <sympost/model/least_squares/covariance.hpp>
#include <sympost/model/least_squares/inner_fit.hpp>
#include <sympost/model/least_squares/start_rules.hpp>
#include <vector>

// An input that lies far from zero, such as a timestamp, ties a formula's constants to one another.
// Where the constants can absorb a shift, the formula is fitted about a nearer origin.
namespace sympost::detail {

struct InputOrigin {
  std::size_t column;
  double value;
};

/// A round number at the near end of each column that is further from zero than it is wide.
inline std::vector<InputOrigin> far_origins(const Formula& formula, const Eigen::MatrixXd& x) {
  std::vector<InputOrigin> origins;
  for (Eigen::Index j = 0; j < x.cols() && formula.constant_count() > 0; ++j) {
    const double low = x.col(j).minCoeff();
    const double high = x.col(j).maxCoeff();
    if (!formula.uses(j) || low == high || std::max(low, -high) <= high - low) continue;
    const double decade = std::floor(std::log10(high - low)) - 1;
    const double unit = std::pow(10.0, std::abs(decade));
    origins.push_back({static_cast<std::size_t>(j),
                       decade < 0 ? std::floor(low * unit) / unit : std::floor(low / unit) * unit});
  }
  return origins;
}

/// With x − origin in place of each such x. The constants keep their slots.
inline Formula about(const Formula& formula, std::span<const InputOrigin> origins) {
  std::vector<Node> code;
  for (const Node& node : formula.code()) {
    code.push_back(node);
    const auto origin = std::ranges::find(origins, node.index, &InputOrigin::column);
    if (node.op != Op::variable || origin == origins.end()) continue;
    code.push_back(Node::number(std::abs(origin->value)));
    code.push_back({origin->value < 0 ? Op::add : Op::subtract});
  }
  return Formula(std::move(code));
}

/// Moves fits between a formula and the same formula `about` other origins.
class OriginShift {
 public:
  /// The operators must outlive it.
  OriginShift(const Dataset& data, const OperatorTable& operators,
              std::span<const InputOrigin> origins)
      : operators_(&operators) {
    Eigen::MatrixXd x = data.subset(spread_rows(data.y, BlockTape<double>::block_rows)).x;
    far_ = Columns<double>(x);
    for (const InputOrigin& origin : origins) x.col(origin.column).array() -= origin.value;
    near_ = Columns<double>(x);
    weights_.assign(simd::padded<double>(x.rows()), 0);
    std::fill_n(weights_.begin(), x.rows(), 1.0);
  }

  /// Which constants follow a shift of the column, or none if they cannot. The formula has the
  /// values of a fit about the origins. They can if the slope by the column is a sum of theirs.
  [[nodiscard]] std::vector<std::size_t> absorbers(const Formula& formula,
                                                   std::size_t column) const {
    constexpr double precision = 1e-10;
    constexpr std::uint16_t unused_name = std::numeric_limits<std::uint16_t>::max();
    std::vector<Node> code;
    for (const Node& node : formula.code()) {
      code.push_back(node);
      if (node.op != Op::variable || node.index != column) continue;
      code.insert(code.end(), {Node::constant(0, unused_name), {Op::add}});
    }
    const Formula shifted(std::move(code));
    Projection projection;
    auto root = information_root(shifted, rows(near_, nullptr), 1, {}, projection);
    if (root.columns.size() == 0) return {};
    root.precision = precision;
    const std::vector<bool> identified = constant_covariance(std::move(root), {}, {}).identified;
    const std::vector<Node> constants = shifted.constant_nodes();
    const auto shift = static_cast<std::size_t>(
        std::ranges::find(constants, unused_name, &Node::name) - constants.begin());
    std::vector<std::size_t> slots;
    for (std::size_t k = 0; k < constants.size() && !identified[shift]; ++k) {
      if (k != shift && !identified[k]) slots.push_back(k < shift ? k : k - 1);
    }
    return slots;
  }

  /// From the values of a fit about the origins to those that should give the same curve without
  /// them. Each part of the formula, from the inside out, takes up what it can of the shift.
  void move_back(Formula& formula) {
    const Formula near = formula;
    ConstantSites tree;
    tree.prepare(near);
    tape_.forward(near.code(), near.constants().data(), *operators_, near_, 0);
    for (std::size_t node = 0; node < near.size(); ++node) {
      if (!tree.varies(node) || !tree.holds_constant(node)) continue;
      const double sd = Spread(tape_.value(node), tape_.rows(), 0).sd;
      Formula trial = formula;
      const double rss =
          inner_.solve(trial, tree.start(node), node, rows(far_, tape_.value(node).values));
      if (std::sqrt(rss / static_cast<double>(far_.rows())) <= same_part * sd)
        formula = std::move(trial);
    }
  }

 private:
  static constexpr double same_part = 0.01;  ///< of its spread

  [[nodiscard]] WeightedRows rows(const Columns<double>& x, const double* y) const {
    return {operators_, &x, y, weights_.data()};
  }

  const OperatorTable* operators_;
  Columns<double> far_;
  Columns<double> near_;
  simd::Buffer<double> weights_;
  BlockTape<double> tape_;
  InnerFit inner_;
};

}  // namespace sympost::detail
