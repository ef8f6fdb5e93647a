#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <sympost/formula/formula.hpp>
#include <vector>

namespace sympost::detail {

/// The nodes around one use of a constant.
struct ConstantSite {
  static constexpr std::size_t none = ~std::size_t{0};

  std::size_t node = 0;
  std::size_t product = 0;     ///< the largest subtree that is in proportion to a power of it
  std::size_t sibling = none;  ///< what that product is added to
  std::size_t sum = 0;         ///< the largest sum around the product
  std::size_t context = none;  ///< what takes that sum
};

/// Finds what the constants of one formula do in it.
class ConstantSites {
 public:
  /// The formula must outlive the use.
  void prepare(const Formula& formula) {
    code_ = formula.code();
    find_subtree_starts(code_, starts_);
    parents_.assign(code_.size(), none);
    varies_.resize(code_.size());
    for (std::size_t i = 0; i < code_.size(); ++i) {
      const int operands = arity(code_[i].op);
      if (operands > 0) parents_[i - 1] = i;
      if (operands == 2) parents_[left(i)] = i;
      varies_[i] =
          static_cast<char>(code_[i].op == Op::variable || (operands > 0 && varies(i - 1)) ||
                            (operands == 2 && varies(left(i))));
    }
  }

  [[nodiscard]] std::span<const Node> code() const { return code_; }
  [[nodiscard]] std::size_t start(std::size_t node) const { return starts_[node]; }
  [[nodiscard]] std::size_t left(std::size_t node) const { return starts_[node - 1] - 1; }
  [[nodiscard]] std::size_t parent(std::size_t node) const { return parents_[node]; }
  /// From row to row.
  [[nodiscard]] bool varies(std::size_t node) const { return varies_[node] != 0; }
  /// `Op::number` for `none`.
  [[nodiscard]] Op op(std::size_t node) const { return node == none ? Op::number : code_[node].op; }

  [[nodiscard]] std::span<const Node> subtree(std::size_t node) const {
    return code_.subspan(starts_[node], node + 1 - starts_[node]);
  }
  [[nodiscard]] std::ptrdiff_t count_constants(std::size_t node) const {
    return std::ranges::count(subtree(node), Op::constant, &Node::op);
  }
  [[nodiscard]] bool holds_constant(std::size_t node) const { return count_constants(node) > 0; }

  [[nodiscard]] bool is_sum(std::size_t node) const {
    return op(node) == Op::add || op(node) == Op::subtract;
  }
  [[nodiscard]] bool in_angle(const ConstantSite& site) const {
    return op(site.context) == Op::sin || op(site.context) == Op::cos;
  }
  [[nodiscard]] bool in_exponent(const ConstantSite& site) const {
    return op(site.context) == Op::power && site.context == site.sum + 1;
  }

  [[nodiscard]] ConstantSite locate(std::size_t node) const {
    ConstantSite site{.node = node, .product = node};
    while (scales_parent(site.product)) site.product = parents_[site.product];
    site.sum = site.product;
    if (const std::size_t above = parents_[site.sum]; is_sum(above)) {
      site.sibling = above == site.sum + 1 ? left(above) : above - 1;
    }
    while (is_sum(parents_[site.sum]) || op(parents_[site.sum]) == Op::negate) {
      site.sum = parents_[site.sum];
    }
    site.context = parents_[site.sum];
    return site;
  }

  /// The power of the constant that the product is in proportion to. `exponent` gives the value of
  /// a node that is one.
  [[nodiscard]] double degree(const ConstantSite& site, const auto& exponent) const {
    double degree = 1;
    for (std::size_t node = site.node; node != site.product; node = parents_[node]) {
      const std::size_t above = parents_[node];
      if (op(above) == Op::divide && above == node + 1) degree = -degree;
      if (op(above) == Op::sqrt) degree /= 2;
      if (op(above) == Op::power) degree *= exponent(above - 1);
    }
    return degree;
  }

 private:
  static constexpr std::size_t none = ConstantSite::none;

  /// The base of a fitted power keeps a scale of its own, near 1, unless it is the same on all
  /// rows.
  [[nodiscard]] bool scales_parent(std::size_t node) const {
    const std::size_t above = parents_[node];
    if (op(above) == Op::power) {
      return above != node + 1 && !varies(above - 1) &&
             (!varies(node) || !holds_constant(above - 1));
    }
    return op(above) == Op::multiply || op(above) == Op::divide || op(above) == Op::negate ||
           op(above) == Op::sqrt || op(above) == Op::abs;
  }

  std::span<const Node> code_;
  std::vector<std::uint32_t> starts_;
  std::vector<std::size_t> parents_;
  std::vector<char> varies_;
};

}  // namespace sympost::detail
