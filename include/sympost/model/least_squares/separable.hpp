#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <sympost/formula/formula.hpp>
#include <vector>

namespace sympost::detail {

/// A formula split as φ₀(θ) + Σ cⱼ φⱼ(θ): the constants c enter linearly and can be solved for,
/// and only θ needs a search. Each φ is postfix code of its own.
class SeparableForm {
 public:
  /// A column of the Jacobian: the derivative of part `part` by θ number `nonlinear`.
  struct Slope {
    std::size_t part;
    std::size_t nonlinear;
  };

  /// `held` marks the slots that must stay in θ although they may enter linearly.
  void split(const Formula& formula, std::span<const char> held) {
    source_ = formula.code();
    find_subtree_starts(source_, starts_);
    choose_linear(formula.constant_count(), held);
    code_.clear();
    bounds_.assign(1, 0);
    slopes_.clear();
    for (std::size_t part = 0; part <= linear_.size(); ++part) {
      emit(source_.size() - 1, part < linear_.size() ? linear_[part] : offset);
      bounds_.push_back(code_.size());
      for (std::size_t k = 0; k < nonlinear_.size(); ++k) {
        const auto uses = [&](const Node& n) {
          return n.op == Op::constant && n.index == nonlinear_[k];
        };
        if (std::ranges::any_of(code(part), uses)) slopes_.push_back({part, k});
      }
    }
  }

  /// The slots of c and of θ.
  [[nodiscard]] const std::vector<std::size_t>& linear() const { return linear_; }
  [[nodiscard]] const std::vector<std::size_t>& nonlinear() const { return nonlinear_; }
  /// Ordered by part.
  [[nodiscard]] const std::vector<Slope>& slopes() const { return slopes_; }
  [[nodiscard]] std::span<const Node> all_code() const { return code_; }

  /// The code of the part that multiplies `linear()[part]`. The one after those is φ₀, which is
  /// empty if it is zero.
  [[nodiscard]] std::span<const Node> code(std::size_t part) const {
    return std::span(code_).subspan(bounds_[part], bounds_[part + 1] - bounds_[part]);
  }

 private:
  static constexpr std::size_t offset = ~std::size_t{0};

  /// Marks the nodes that depend on the chosen constants; false if the dependence is not linear.
  bool mark_dependence() {
    depends_.resize(source_.size());
    for (std::size_t i = 0; i < source_.size(); ++i) {
      const Op op = source_[i].op;
      if (arity(op) == 0) {
        depends_[i] = static_cast<char>(op == Op::constant && chosen_[source_[i].index] != 0);
        continue;
      }
      const bool right = depends_[i - 1] != 0;
      const bool left = arity(op) == 2 && depends_[starts_[i - 1] - 1] != 0;
      const bool keeps = op == Op::add || op == Op::subtract || op == Op::negate ||
                         (op == Op::multiply && left != right) || (op == Op::divide && !right);
      if ((left || right) && !keeps) return false;
      depends_[i] = static_cast<char>(left || right);
    }
    return true;
  }

  void choose_linear(std::size_t count, std::span<const char> held) {
    chosen_.assign(count, 0);
    linear_.clear();
    nonlinear_.clear();
    for (std::size_t slot = 0; slot < count; ++slot) {
      chosen_[slot] = static_cast<char>(held.empty() || held[slot] == 0);
      if (chosen_[slot] != 0 && !mark_dependence()) chosen_[slot] = 0;
      (chosen_[slot] != 0 ? linear_ : nonlinear_).push_back(slot);
    }
    mark_dependence();
  }

  void copy(std::size_t node) {
    const auto subtree = source_.subspan(starts_[node], node + 1 - starts_[node]);
    code_.insert(code_.end(), subtree.begin(), subtree.end());
  }

  /// Appends the subtree's derivative by a linear slot, or for `offset` its value at c = 0.
  /// Appends nothing and returns false if that is zero.
  bool emit(std::size_t node, std::size_t slot) {
    if (depends_[node] == 0) {
      if (slot == offset) copy(node);
      return slot == offset;
    }
    const Op op = source_[node].op;
    if (op == Op::constant) {
      if (source_[node].index == slot) code_.push_back(Node::number(1));
      return source_[node].index == slot;
    }
    const std::size_t right = node - 1;
    const std::size_t left = op == Op::negate ? right : starts_[right] - 1;
    if (op == Op::multiply || op == Op::divide) {
      const bool in_left = depends_[left] != 0;
      if (!emit(in_left ? left : right, slot)) return false;
      const bool times_one =
          op == Op::multiply && code_.back().op == Op::number && code_.back().value == 1;
      if (times_one) code_.pop_back();
      copy(in_left ? right : left);
      if (!times_one) code_.push_back({op});
      return true;
    }
    const bool first = op != Op::negate && emit(left, slot);
    const bool second = emit(right, slot);
    if (second && (first || op != Op::add)) code_.push_back({first ? op : Op::negate});
    return first || second;
  }

  std::span<const Node> source_;
  std::vector<std::uint32_t> starts_;
  std::vector<char> chosen_;
  std::vector<char> depends_;
  std::vector<std::size_t> linear_;
  std::vector<std::size_t> nonlinear_;
  std::vector<Node> code_;
  std::vector<std::size_t> bounds_;
  std::vector<Slope> slopes_;
};

}  // namespace sympost::detail
