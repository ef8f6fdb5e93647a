#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/formula/formula.hpp>
#include <unordered_map>
#include <vector>

namespace sympost::detail {

/// Code that evaluates many formulas and computes each subtree that they share once. Relatives in a
/// population differ in a few nodes, so this removes most of the arithmetic. The code reads a table
/// whose columns are the `inputs()` and then the shared subtrees.
class SharedPlan {
 public:
  static constexpr std::size_t none = ~std::size_t{0};

  struct Piece {
    std::vector<Node> code;     ///< with numbers in place of constants
    std::size_t column = none;  ///< where later pieces expect its values
    bool whole = false;         ///< whether it is one of the formulas
  };

  /// `fold(code)` gives the value of code that reads no column.
  SharedPlan(std::span<const Formula> formulas, const auto& fold) {
    for (const Formula& formula : formulas) roots_.push_back(add(formula));
    columns_ = inputs_.size();
    for (Subtree& subtree : subtrees_) {
      if (!subtree.varies && arity(subtree.node.op) > 0) {
        std::vector<Node> code;
        write(subtree, code);
        subtree.node = Node::number(fold(code));
        subtree.left = subtree.right = none;
      }
      const bool shared =
          subtree.uses > 1 && arity(subtree.node.op) > 0 && columns_ < inputs_.size() + max_shared;
      if (!shared && !subtree.whole) continue;
      subtree.piece = pieces_.size();
      Piece& piece = pieces_.emplace_back();
      write(subtree, piece.code);
      piece.whole = subtree.whole;
      if (shared) piece.column = subtree.column = columns_++;
    }
  }

  /// In an order in which they can be evaluated.
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] std::size_t piece_of(std::size_t formula) const {
    return subtrees_[roots_[formula]].piece;
  }
  /// The data's columns that the formulas use.
  [[nodiscard]] const std::vector<std::size_t>& inputs() const { return inputs_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }

 private:
  /// Bounds the table's memory.
  static constexpr std::size_t max_shared = 2000;

  struct Subtree {
    Node node;
    std::uint64_t hash = 0;
    std::size_t left = none;
    std::size_t right = none;
    std::size_t uses = 0;
    std::size_t column = none;
    std::size_t piece = none;
    bool varies = false;
    bool whole = false;
  };

  std::size_t add(const Formula& formula) {
    std::vector<std::size_t> stack;
    for (const Node& node : formula.code()) {
      Subtree subtree{node.op == Op::constant ? Node::number(node.value) : node};
      subtree.hash = hash_combine(
          scramble(std::bit_cast<std::uint64_t>(node.value)),
          (std::uint64_t{subtree.node.index} << 8U) | static_cast<std::uint64_t>(subtree.node.op));
      for (int operand = arity(node.op); operand > 0; --operand) {
        (operand == 2 ? subtree.right : subtree.left) = stack.back();
        subtree.hash = hash_combine(subtree.hash, subtrees_[stack.back()].hash);
        stack.pop_back();
      }
      const auto [place, added] = places_.try_emplace(subtree.hash, subtrees_.size());
      if (added) insert(subtree);
      stack.push_back(place->second);
    }
    ++subtrees_[stack.back()].uses;
    subtrees_[stack.back()].whole = true;
    return stack.back();
  }

  void insert(Subtree subtree) {
    if (subtree.node.op == Op::variable) {
      subtree.varies = true;
      subtree.column = inputs_.size();
      inputs_.push_back(subtree.node.index);
    }
    for (const std::size_t operand : {subtree.left, subtree.right}) {
      if (operand == none) continue;
      ++subtrees_[operand].uses;
      subtree.varies = subtree.varies || subtrees_[operand].varies;
    }
    subtrees_.push_back(subtree);
  }

  void write(const Subtree& subtree, std::vector<Node>& code) const {
    if (subtree.column != none) {
      code.push_back(Node::variable(subtree.column));
      return;
    }
    if (subtree.left != none) write(subtrees_[subtree.left], code);
    if (subtree.right != none) write(subtrees_[subtree.right], code);
    code.push_back(subtree.node);
  }

  std::vector<Subtree> subtrees_;  ///< each after its operands
  std::unordered_map<std::uint64_t, std::size_t> places_;
  std::vector<std::size_t> roots_;
  std::vector<std::size_t> inputs_;
  std::vector<Piece> pieces_;
  std::size_t columns_ = 0;
};

}  // namespace sympost::detail
