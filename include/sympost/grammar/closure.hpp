#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/core/math.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// `sum = log_add(sum, term)`, without its cost for a first or a vanishing term.
inline void add_log_term(double& sum, double term) {
  if (term > -infinity) sum = sum > -infinity ? log_add(sum, term) : term;
}

/// Sums the weights of all paths in a graph, round its cycles too: x = b + Ux = (I − U)⁻¹b, for a
/// sparse U ≥ 0 whose series converges. Gaussian elimination on such a system needs no pivoting and
/// subtracts only on the diagonal, so that it can be done in logarithms. Nodes are eliminated after
/// those that they point to, which leaves no fill-in where there are no cycles.
class PathClosure {
 public:
  struct Edge {
    std::uint32_t to;
    double log_weight;
  };
  using Graph = std::vector<std::vector<Edge>>;

  PathClosure() = default;

  /// `work` counts the steps of elimination, over all the closures of one grammar.
  PathClosure(const Graph& graph, std::size_t& work, const std::string& source)
      : rank_(graph.size()), rows_(graph.size()) {
    order_children_first(graph);
    std::vector<double> row(graph.size(), -infinity);
    for (const std::uint32_t node : order_) {
      work += eliminate(node, graph[node], row);
      if (work > max_work) {
        throw InputError({source},
                         "has too many tangled cycles of rules such as A -> B, which yield no "
                         "terminal, to be parsed");
      }
    }
  }

  /// Turns log b into log x. `nodes` must hold every node with a path to a non-zero b, or those of
  /// them that lie in some set that is closed under the edges.
  void solve(std::span<std::uint32_t> nodes, std::vector<double>& values) const {
    std::ranges::sort(nodes, {}, [&](std::uint32_t node) { return rank_[node]; });
    const auto gather = [&](std::uint32_t node, const std::vector<Edge>& edges) {
      for (const Edge edge : edges) add_log_term(values[node], edge.log_weight + values[edge.to]);
    };
    for (const std::uint32_t node : nodes) {
      gather(node, rows_[node].earlier);
      values[node] += rows_[node].log_loops;
    }
    for (std::size_t i = nodes.size(); i-- > 0;) gather(nodes[i], rows_[nodes[i]].later);
  }

  void solve(std::vector<double>& values) const {
    std::vector<std::uint32_t> all = order_;
    solve(all, values);
  }

 private:
  static constexpr std::size_t max_work = 50'000'000;
  static constexpr std::size_t entry_work = 8;  ///< an entry costs memory as well as time

  struct Row {
    std::vector<Edge> earlier;
    std::vector<Edge> later;  ///< with the loops included
    double log_loops = 0;     ///< log 1/(1 − weight of returning through earlier nodes)
  };

  void order_children_first(const Graph& graph) {
    std::vector<bool> seen(graph.size());
    std::vector<std::pair<std::uint32_t, std::size_t>> path;
    const auto visit = [&](std::uint32_t node) {
      if (!seen[node]) path.emplace_back(node, 0);
      seen[node] = true;
    };
    for (std::uint32_t root = 0; root < graph.size(); ++root) {
      for (visit(root); !path.empty();) {
        auto& [node, next] = path.back();
        if (next < graph[node].size()) {
          visit(graph[node][next++].to);
          continue;
        }
        rank_[node] = static_cast<std::uint32_t>(order_.size());
        order_.push_back(node);
        path.pop_back();
      }
    }
  }

  /// Fills in one row, and returns the steps taken. `row` is all −∞ before and after.
  std::size_t eliminate(std::uint32_t node, const std::vector<Edge>& edges,
                        std::vector<double>& row) {
    std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> ranks;
    std::size_t work = 0;
    const auto add = [&](const std::vector<Edge>& onward, double log_factor) {
      work += onward.size();
      for (const Edge edge : onward) {
        if (row[edge.to] == -infinity) ranks.push(rank_[edge.to]);
        add_log_term(row[edge.to], log_factor + edge.log_weight);
      }
    };
    Row& result = rows_[node];
    for (add(edges, 0); !ranks.empty();) {
      const std::uint32_t to = order_[ranks.top()];
      ranks.pop();
      const double weight = std::exchange(row[to], -infinity);
      work += entry_work;
      if (rank_[to] < rank_[node]) {
        result.earlier.push_back({to, weight});
        add(rows_[to].later, weight);
      } else if (to == node) {
        // The weight reaches 1 only for symbols that yield nothing but the empty string.
        result.log_loops = -std::log(std::max(-std::expm1(weight), 1e-16));
      } else {
        result.later.push_back({to, weight + result.log_loops});
      }
    }
    return work;
  }

  std::vector<std::uint32_t> order_;
  std::vector<std::uint32_t> rank_;
  std::vector<Row> rows_;
};

}  // namespace sympost::detail
