#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/core/error.hpp>
#include <sympost/core/hash.hpp>
#include <sympost/core/math.hpp>
#include <sympost/formula/op.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct Node {
  Op op = Op::number;
  std::uint16_t index = 0;  ///< a variable's column, a constant's slot, or a call's operator
  std::uint16_t name = 0;   ///< of a named constant, from 1; constants without one are all distinct
  double value = 0;         ///< of a number, or of a constant (NaN until it is fitted)

  static constexpr Node number(double value) { return {.value = value}; }
  static constexpr Node variable(std::size_t column) {
    return {.op = Op::variable, .index = static_cast<std::uint16_t>(column)};
  }
  static constexpr Node constant(double value = not_a_number, std::uint16_t name = 0) {
    return {.op = Op::constant, .name = name, .value = value};
  }

  void serialize(auto& archive) { archive(op, index, name, value); }
};

/// Limits that keep the work and the recursion on one formula bounded.
inline constexpr std::size_t max_formula_size = 4000;

namespace detail {

/// Where the subtree that ends at each node begins. The right operand of node i is node i − 1, and
/// the left one is the node before that operand begins.
inline void find_subtree_starts(std::span<const Node> code, std::vector<std::uint32_t>& starts) {
  starts.resize(code.size());
  for (std::uint32_t i = 0; i < code.size(); ++i) {
    std::uint32_t start = i;
    for (int left = arity(code[i].op); left > 0; --left) start = starts[start - 1];
    starts[i] = start;
  }
}

}  // namespace detail

/// A formula as flat postfix code, with the present values of its constants. Names live in a
/// `Vocabulary`, which the formulas of a run share.
class Formula {
 public:
  Formula() : code_(1) {}

  /// Numbers the constants' slots in order of first appearance.
  explicit Formula(std::vector<Node> code) : code_(std::move(code)) { check_and_number(); }

  [[nodiscard]] std::span<const Node> code() const { return code_; }
  [[nodiscard]] std::size_t size() const { return code_.size(); }
  [[nodiscard]] std::size_t constant_count() const { return constant_count_; }

  /// The node of each constant, by slot.
  [[nodiscard]] std::vector<Node> constant_nodes() const {
    std::vector<Node> nodes(constant_count_);
    for (const Node& node : code_) {
      if (node.op == Op::constant) nodes[node.index] = node;
    }
    return nodes;
  }

  [[nodiscard]] std::vector<double> constants() const {
    std::vector<double> values(constant_count_);
    for (const Node& node : code_) {
      if (node.op == Op::constant) values[node.index] = node.value;
    }
    return values;
  }

  void set_constants(std::span<const double> values) {
    detail::require(values.size() == constant_count_, "set_constants needs a value per constant");
    for (Node& node : code_) {
      if (node.op == Op::constant) node.value = values[node.index];
    }
  }

  void forget_constants() {
    for (Node& node : code_) {
      if (node.op == Op::constant) node.value = not_a_number;
    }
  }

  [[nodiscard]] bool uses(std::size_t column) const {
    return std::ranges::any_of(
        code_, [&](const Node& node) { return node.op == Op::variable && node.index == column; });
  }

  [[nodiscard]] bool uses_any_column() const {
    return std::ranges::any_of(code_, [](const Node& node) { return node.op == Op::variable; });
  }

  /// A hash of the form, whatever the values of its constants.
  [[nodiscard]] std::uint64_t key() const {
    std::uint64_t hash = 0;
    for (const Node& node : code_) {
      const std::uint64_t word = static_cast<std::uint64_t>(node.op) |
                                 (std::uint64_t{node.index} << 8U) |
                                 (std::uint64_t{node.name} << 24U);
      hash = detail::hash_combine(hash, word);
      if (node.op == Op::number) {
        hash = detail::hash_combine(hash, std::bit_cast<std::uint64_t>(node.value));
      }
    }
    return hash;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(code_);
    if constexpr (Archive::loading) {
      archive.check(well_formed(), "a formula is malformed");
      check_and_number();
    }
  }

 private:
  [[nodiscard]] bool well_formed() const {
    int depth = 0;
    for (const Node& node : code_) {
      if (!detail::is_instruction(node.op) || depth < arity(node.op)) return false;
      depth += 1 - arity(node.op);
    }
    return depth == 1;
  }

  void check_and_number() {
    detail::require(well_formed(), "a formula's code must be one postfix expression");
    constant_count_ = 0;
    for (auto node = code_.begin(); node != code_.end(); ++node) {
      if (node->op != Op::constant) continue;
      const auto first = node->name == 0 ? node : std::find_if(code_.begin(), node, [&](auto& n) {
        return n.name == node->name;
      });
      if (first == node) {
        node->index = constant_count_++;
      } else {
        *node = *first;
      }
    }
  }

  std::vector<Node> code_;
  std::uint16_t constant_count_ = 0;
};

}  // namespace sympost
