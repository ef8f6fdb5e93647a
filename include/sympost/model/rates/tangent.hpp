#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/rates/path.hpp>
#include <sympost/model/rates/right_hand_side.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The forward sensitivities of a path: solutions of S′ = J·S + g, where J is the equations'
/// derivative by the states and g is a change of their right-hand sides.
///
/// J and g are evaluated on the whole path at once, with vector instructions. Each interval then
/// takes one step of Hermite and Simpson's rule, which has order 4 and is stable at any length:
///
///     (I − h/6·J₁ − h/3·Jₘ + h²/12·Jₘ·J₁)·S₁ = (I + h/6·J₀ + h/3·Jₘ + h²/12·Jₘ·J₀)·S₀
///                                              + h/6·(g₀ + 4gₘ + g₁) + h²/12·Jₘ·(g₀ − g₁)
class Tangent {
 public:
  /// A derivative of one equation, on each of `Path::points`.
  struct Slope {
    Eigen::Index equation;
    Eigen::Index constant;
    Eigen::ArrayXd values;
  };

  /// Differentiates the equations along the path, which must outlive the use. Without `feedback`,
  /// J is taken as zero, and a response is the integral of its change.
  void prepare(const Equations& equations, std::span<const double> constants,
               const OperatorTable& operators, const Path& path, bool feedback = true) {
    path_ = &path;
    states_ = std::ssize(equations);
    points_ = Columns<double>(path.points());
    differentiate(equations, constants, operators);
    if (!feedback) by_states_.setZero();
    prepare_steps();
  }

  [[nodiscard]] const Columns<double>& points() const { return points_; }
  /// Points by equations.
  [[nodiscard]] const Eigen::ArrayXXd& values() const { return values_; }
  /// By each constant that an equation holds.
  [[nodiscard]] const std::vector<Slope>& slopes() const { return slopes_; }

  /// Begins so many responses, to changes that are all zero.
  void begin(Eigen::Index count) {
    count_ = count;
    gains_.setZero(path_->size(), states_ * width());
  }

  /// Adds to one response's change of one equation.
  void add(Eigen::Index response, Eigen::Index equation, const Eigen::ArrayXd& change) {
    const Eigen::Index n = path_->size() - 1;
    sum_ = change.head(n) + (4 * change.tail(n)) + change.segment(1, n);
    fall_ = change.head(n) - change.segment(1, n);
    for (Eigen::Index s = 0; s < states_; ++s) {
      gains_.col((s * width()) + response).tail(n) +=
          (by_sum_.col(cell(s, equation)) * sum_) + (by_fall_.col(cell(s, equation)) * fall_);
    }
  }

  /// Begins a response to each of the first constants, and leaves room for `more`.
  void begin_with_constants(Eigen::Index constants, Eigen::Index more = 0) {
    begin(constants + more);
    for (const Slope& slope : slopes_) {
      if (slope.constant < constants) add(slope.constant, slope.equation, slope.values);
    }
  }

  /// Integrates the responses, which are zero at the `restarts`: rising nodes, among them the
  /// first of each piece.
  void solve(std::span<const Eigen::Index> restarts) {
    responses_ = gains_.matrix().transpose();
    const Eigen::Index count = width();
    auto restart = restarts.begin();
    for (Eigen::Index node = 0; node < path_->size(); ++node) {
      double* const now = responses_.col(node).data();
      if (restart != restarts.end() && *restart == node) {
        restart = std::upper_bound(restart, restarts.end(), node);
        responses_.col(node).setZero();
        for (Eigen::Index s = 0; s < states_; ++s) now[(s * count) + count_ + s] = 1;
        continue;
      }
      const double* const before = responses_.col(node - 1).data();
      for (Eigen::Index s = 0; s < states_; ++s) {
        for (Eigen::Index j = 0; j < states_; ++j) {
          const Pack factor(carry_(node - 1, cell(s, j)));
          for (Eigen::Index k = 0; k < count; k += Pack::size) {
            double* const to = now + (s * count) + k;
            (Pack::load_unaligned(to) + (factor * Pack::load_unaligned(before + (j * count) + k)))
                .store_unaligned(to);
          }
        }
      }
    }
  }

  /// One state's responses at a node, and after them its derivatives by the last restart's states.
  [[nodiscard]] auto at(Eigen::Index node, Eigen::Index state) const {
    return responses_.col(node).segment(state * width(), count_ + states_);
  }

 private:
  using Pack = simd::Pack<double>;
  /// A small matrix for each point or interval: a column for each `cell`.
  using Matrices = Eigen::ArrayXXd;

  [[nodiscard]] Eigen::Index cell(Eigen::Index i, Eigen::Index j) const {
    return (i * states_) + j;
  }
  [[nodiscard]] Eigen::Index width() const {
    constexpr auto lanes = static_cast<Eigen::Index>(Pack::size);
    return (count_ + states_ + lanes - 1) / lanes * lanes;
  }

  /// The tape takes a state for a constant that has a value on each row.
  void differentiate(const Equations& equations, std::span<const double> constants,
                     const OperatorTable& operators) {
    const auto rows = static_cast<Eigen::Index>(points_.rows());
    const Eigen::Index count = std::ssize(constants);
    std::vector<const double*> by_row(constants.size(), nullptr);
    for (Eigen::Index s = 0; s < states_; ++s) by_row.push_back(points_.column(s));
    const simd::Buffer<double> ones(simd::padding<double>, 1);
    by_states_.setZero(rows, states_ * states_);
    values_.setZero(rows, states_);
    slopes_.clear();
    for (Eigen::Index e = 0; e < states_; ++e) {
      std::vector<Node> code = equations[e];
      std::vector<std::ptrdiff_t> places(constants.size(), -1);
      for (Node& node : code) {
        if (node.op == Op::constant && places[node.index] < 0) {
          places[node.index] = std::ssize(slopes_);
          slopes_.push_back({e, node.index, Eigen::ArrayXd::Zero(rows)});
        } else if (node.op == Op::variable && std::cmp_less(node.index, states_)) {
          node = {Op::constant, static_cast<std::uint16_t>(count + node.index)};
        }
      }
      constexpr auto block = static_cast<Eigen::Index>(BlockTape<double>::block_rows);
      for (Eigen::Index begin = 0; begin < rows; begin += block) {
        const auto add_to = [&](double* column, const Operand<double>& part) {
          Eigen::Map<Eigen::ArrayXd> to(column + begin, std::min(block, rows - begin));
          if (part.mask == 0) {
            to += part.values[0];
          } else {
            to += Eigen::Map<const Eigen::ArrayXd>(part.values, to.size());
          }
        };
        add_to(values_.col(e).data(), tape_.forward(code, constants.data(), operators, points_,
                                                    begin, Keep::all, by_row.data()));
        tape_.backward({ones.data(), 0}, [&](Eigen::Index slot, const Operand<double>& part) {
          add_to(slot < count ? slopes_[places[slot]].values.data()
                              : by_states_.col(cell(e, slot - count)).data(),
                 part);
        });
      }
    }
    // A root's slope is infinite at a start of zero, where the path spends no time.
    const auto tame = [](auto& array) {
      if (!std::isfinite(array.sum())) array = array.isFinite().select(array, 0);
    };
    tame(by_states_);
    for (Slope& slope : slopes_) tame(slope.values);
  }

  void multiply(const Matrices& a, const Matrices& b, Matrices& out) const {
    out.setZero(a.rows(), a.cols());
    for (Eigen::Index i = 0; i < states_; ++i) {
      for (Eigen::Index j = 0; j < states_; ++j) {
        for (Eigen::Index k = 0; k < states_; ++k)
          out.col(cell(i, j)) += a.col(cell(i, k)) * b.col(cell(k, j));
      }
    }
  }

  /// Gauss and Jordan's method in place. The matrices are near the identity, so it needs no pivots.
  void invert(Matrices& a) {
    for (Eigen::Index k = 0; k < states_; ++k) {
      sum_ = a.col(cell(k, k)).inverse();
      a.col(cell(k, k)).setOnes();
      for (Eigen::Index j = 0; j < states_; ++j) a.col(cell(k, j)) *= sum_;
      for (Eigen::Index i = 0; i < states_; ++i) {
        if (i == k) continue;
        sum_ = a.col(cell(i, k));
        a.col(cell(i, k)).setZero();
        for (Eigen::Index j = 0; j < states_; ++j) a.col(cell(i, j)) -= sum_ * a.col(cell(k, j));
      }
    }
  }

  void prepare_steps() {
    const Eigen::Index n = path_->size() - 1;
    const Eigen::Map<const Eigen::ArrayXd> time(points_.column(points_.count() - 1), n + 1);
    const Eigen::ArrayXd sixth = (time.tail(n) - time.head(n)) / 6;
    middle_ = by_states_.bottomRows(n).colwise() * (3 * sixth);
    const auto side = [&](Eigen::Index first_node, double sign, Matrices& out) {
      end_ = by_states_.middleRows(first_node, n).colwise() * sixth;
      multiply(middle_, end_, out);
      out += sign * (end_ + (middle_ * (2.0 / 3)));
      for (Eigen::Index s = 0; s < states_; ++s) out.col(cell(s, s)) += 1;
    };
    side(1, -1, by_sum_);
    invert(by_sum_);
    side(0, 1, by_fall_);
    multiply(by_sum_, by_fall_, carry_);
    by_sum_.colwise() *= sixth;
    multiply(by_sum_, middle_, by_fall_);
  }

  const Path* path_ = nullptr;
  Eigen::Index states_ = 0;
  Eigen::Index count_ = 0;
  Columns<double> points_;
  BlockTape<double> tape_;
  Eigen::ArrayXXd values_;
  std::vector<Slope> slopes_;
  Matrices by_states_;
  /// S₁ = carry·S₀ + by_sum·(g₀ + 4gₘ + g₁) + by_fall·(g₀ − g₁)
  Matrices carry_;
  Matrices by_sum_;
  Matrices by_fall_;
  Matrices middle_;
  Matrices end_;
  Eigen::ArrayXd sum_;
  Eigen::ArrayXd fall_;
  Eigen::ArrayXXd gains_;      ///< nodes by states and responses
  Eigen::MatrixXd responses_;  ///< the other way round
};

}  // namespace sympost::detail
