#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <sympost/model/least_squares/covariance.hpp>
#include <sympost/model/least_squares/fitter.hpp>
#include <sympost/model/least_squares/inner_fit.hpp>
#include <utility>
#include <vector>

// An input that lies far from zero, such as a timestamp, ties a formula's constants to one another.
// Wherever they can absorb a shift of it, the formula is fitted about a nearer origin.
namespace sympost::detail {

using Origins = std::map<std::size_t, double>;  ///< by the node of a variable

/// With x − origin in place of each such x. The constants keep their slots.
inline Formula about(const Formula& formula, const Origins& origins) {
  std::vector<Node> code;
  for (std::size_t i = 0; i < formula.size(); ++i) {
    code.push_back(formula.code()[i]);
    if (!origins.contains(i)) continue;
    code.push_back(Node::number(std::abs(origins.at(i))));
    code.push_back({origins.at(i) < 0 ? Op::add : Op::subtract});
  }
  return Formula(std::move(code));
}

/// Chooses the origins for one formula, and moves fits back from them.
class OriginShift {
 public:
  /// The operators must outlive it.
  OriginShift(Formula formula, const Dataset& data, const OperatorTable& operators)
      : formula_(std::move(formula)), operators_(&operators) {
    tree_.prepare(formula_);
    if (formula_.constant_count() > 0) choose_far_variables(data.x);
    if (origins_.empty()) return;
    make_probes(data.x);
    while (drop_unabsorbed()) continue;
    const Eigen::MatrixXd x = data.subset(spread_rows(data.y, BlockTape<double>::block_rows)).x;
    sample_ = Columns<double>(x);
  }
  OriginShift(const OriginShift&) = delete;  // its tree points into its formula
  OriginShift& operator=(const OriginShift&) = delete;

  [[nodiscard]] const Origins& origins() const { return origins_; }
  /// Whether the constant has another value about the origins, and whether it keeps its sign.
  [[nodiscard]] bool changes(std::size_t slot) const { return changed_.contains(slot); }
  [[nodiscard]] bool keeps_sign(std::size_t slot) const { return !shifted_.contains(slot); }

  /// From a fit about the origins to the values that should give its curve without them. Each part
  /// of the formula, from the inside out, takes up what it can of the shift.
  Formula move_back(const Formula& near) {
    Formula far = formula_;
    far.set_constants(near.constants());
    tape_.forward(near.code(), near.constants().data(), *operators_, sample_, 0);
    const auto weights = ones(sample_);
    for (std::size_t node = 0, twin = 0; node < far.size(); ++node, ++twin) {
      if (origins_.contains(node)) twin += 2;
      if (!tree_.varies(node) || !tree_.holds_constant(node)) continue;
      const double sd = Spread(tape_.value(twin), tape_.rows(), 0).sd;
      Formula trial = far;
      const double rss =
          inner_.solve(trial, tree_.start(node), node,
                       {operators_, &sample_, tape_.value(twin).values, weights.data()});
      if (std::sqrt(rss / static_cast<double>(sample_.rows())) <= same_part * sd)
        far = std::move(trial);
    }
    return far;
  }

 private:
  static constexpr double same_part = 0.01;  ///< of its spread
  static constexpr double absorbed = 1e-10;  ///< the share of a slope that the constants may leave
  static constexpr Eigen::Index probes = 128;
  static constexpr int draws = 12;
  static constexpr int agreeing_draws = 2;

  static simd::Buffer<double> ones(const Columns<double>& x) {
    simd::Buffer<double> weights(simd::padded<double>(x.rows()), 0);
    std::fill_n(weights.begin(), x.rows(), 1.0);
    return weights;
  }

  static bool is_far(double low, double high) {
    return low < high && std::max(low, -high) > high - low;
  }

  /// Those of a column that is further from zero than it is wide, unless they are shifted already,
  /// as in x − m. The origin is a round number at the column's low end.
  void choose_far_variables(const Eigen::MatrixXd& x) {
    for (std::size_t i = 0; i < formula_.size(); ++i) {
      if (tree_.op(i) != Op::variable) continue;
      const double low = x.col(formula_.code()[i].index).minCoeff();
      const double high = x.col(formula_.code()[i].index).maxCoeff();
      const std::size_t sibling = tree_.locate(i).sibling;
      if (!is_far(low, high) || (tree_.is_sum(tree_.parent(i)) && !tree_.varies(sibling))) continue;
      const double decade = std::floor(std::log10(high - low)) - 1;
      const double unit = std::pow(10.0, std::abs(decade));
      origins_[i] = decade < 0 ? std::floor(low * unit) / unit : std::floor(low / unit) * unit;
    }
  }

  /// What a formula can absorb depends neither on where the rows are nor on how few, so it is
  /// tested on many that are near zero.
  void make_probes(const Eigen::MatrixXd& x) {
    Eigen::MatrixXd places(probes, x.cols());
    widths_.resize(x.cols());
    for (Eigen::Index j = 0; j < x.cols(); ++j) {
      const double low = x.col(j).minCoeff();
      const double high = x.col(j).maxCoeff();
      widths_[j] = high - low;
      for (double& place : places.col(j))
        place = (is_far(low, high) ? widths_[j] : low) + (widths_[j] * random_.uniform());
    }
    probes_ = Columns<double>(places);
  }

  /// Returns whether there was a variable whose shift the constants cannot absorb.
  bool drop_unabsorbed() {
    changed_.clear();
    shifted_.clear();
    Origins trial = origins_;
    for (auto& [node, origin] : trial) origin = widths_[formula_.code()[node].index] / 2;
    const std::size_t before = origins_.size();
    std::erase_if(origins_, [&](const auto& entry) {
      const std::size_t node = entry.first;
      int agreed = 0;
      for (int draw = 0; draw < draws && agreed < agreeing_draws; ++draw) {
        const auto slots = absorbers(trial, node);
        if (slots && slots->empty()) return true;
        agreed += slots ? 1 : 0;
        for (const std::size_t slot : slots.value_or(std::vector<std::size_t>())) note(slot, node);
      }
      return agreed < agreeing_draws;
    });
    return origins_.size() < before;
  }

  void note(std::size_t slot, std::size_t variable) {
    changed_.insert(slot);
    for (std::size_t i = 0; i < formula_.size(); ++i) {
      if (tree_.op(i) != Op::constant || formula_.code()[i].index != slot) continue;
      const std::size_t product = tree_.locate(i).product;
      if (variable < tree_.start(product) || variable > product) shifted_.insert(slot);
    }
  }

  /// The constants whose slopes add up to that by one origin, at drawn values. None if they do not,
  /// and no answer if the draw shows nothing.
  std::optional<std::vector<std::size_t>> absorbers(const Origins& origins, std::size_t variable) {
    const auto weights = ones(probes_);
    const WeightedRows rows{operators_, &probes_, weights.data(), weights.data()};
    Formula drawn = about(formula_, origins);
    drawn.forget_constants();
    if (!std::isfinite(fitter_.draw(drawn, rows, {}, random_, {}))) return std::nullopt;
    std::vector<double> values = drawn.constants();
    for (const std::size_t k : fitter_.projection().form().linear())
      values[k] = random_.uniform(1, 2);
    drawn.set_constants(values);

    constexpr std::uint16_t unused_name = std::numeric_limits<std::uint16_t>::max();
    std::vector<Node> code(drawn.code().begin(), drawn.code().end());
    Node& origin =
        code[variable + 1 + (2 * std::distance(origins.begin(), origins.find(variable)))];
    origin = Node::constant(origin.value, unused_name);
    const Formula free(std::move(code));
    const std::vector<Node> constants = free.constant_nodes();
    const auto own = static_cast<std::size_t>(
        std::ranges::find(constants, unused_name, &Node::name) - constants.begin());
    auto root = information_root(free, rows, 1, {}, fitter_.projection());
    if (root.columns.size() == 0 || root.lengths[own] == 0) return std::nullopt;
    root.precision = absorbed;
    const std::vector<bool> identified = constant_covariance(std::move(root), {}, {}).identified;
    std::vector<std::size_t> slots;
    for (std::size_t k = 0; k < constants.size() && !identified[own]; ++k) {
      if (k != own && !identified[k]) slots.push_back(k < own ? k : k - 1);
    }
    return slots;
  }

  Formula formula_;
  const OperatorTable* operators_;
  ConstantSites tree_;
  Origins origins_;
  std::set<std::size_t> changed_;
  std::set<std::size_t> shifted_;  ///< those that change otherwise than by a factor
  std::vector<double> widths_;     ///< of the columns
  Columns<double> probes_;
  Columns<double> sample_;
  Random random_;
  ConstantFitter fitter_;
  BlockTape<double> tape_;
  InnerFit inner_;
};

}  // namespace sympost::detail
