#pragma once

#include <cstddef>
#include <sympost/core/eigen.hpp>
#include <vector>

namespace sympost::detail {

/// States along time, finely enough for Simpson's rule. A point holds the states, the inputs and
/// the time. Each node has the point half-way back to the node before; the first of a piece repeats
/// itself there.
struct Path {
  Eigen::Index width = 0;  ///< of a point
  std::vector<double> nodes;
  std::vector<double> middles;
  std::vector<Eigen::Index> first_nodes;  ///< by piece
  std::vector<Eigen::Index> row_nodes;    ///< by row of the data, or by time that was asked for

  void clear(Eigen::Index point_width) {
    width = point_width;
    nodes.clear();
    middles.clear();
    first_nodes.clear();
    row_nodes.clear();
  }

  [[nodiscard]] Eigen::Index size() const { return std::ssize(nodes) / width; }
  [[nodiscard]] double time(Eigen::Index node) const { return nodes[((node + 1) * width) - 1]; }
  [[nodiscard]] double at_row(Eigen::Index row, Eigen::Index column) const {
    return nodes[(row_nodes[row] * width) + column];
  }

  /// The nodes and then the middles, by columns.
  [[nodiscard]] Eigen::MatrixXd points() const {
    using View = Eigen::Map<const Eigen::MatrixXd>;
    Eigen::MatrixXd all(2 * size(), width);
    all.topRows(size()) = View(nodes.data(), width, size()).transpose();
    all.bottomRows(size()) = View(middles.data(), width, size()).transpose();
    return all;
  }
};

}  // namespace sympost::detail
