#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <sympost/core/hash.hpp>
#include <sympost/formula/tokens.hpp>
#include <utility>

namespace sympost::detail {

/// A hash of a text that is the same in every order of its terms and factors. It needs no canonical
/// form.
class OrderFreeHash {
 public:
  explicit OrderFreeHash(std::span<const Token> tokens) : tokens_(tokens) {}

  /// Up to the end, or past the bracket that closes.
  std::uint64_t read() {
    std::uint64_t sums = 0;  // a function's arguments, in order
    std::uint64_t terms = 0;
    std::uint64_t factors = 0;
    std::uint64_t factor = 0;
    Op sign = Op::add;
    Op side = Op::multiply;
    const auto end_factor = [&](Op next) {
      factors += with(std::exchange(factor, 0), std::exchange(side, next));
    };
    const auto end_term = [&](Op next) {
      end_factor(Op::multiply);
      terms += with(std::exchange(factors, 0), std::exchange(sign, next));
    };
    for (bool after_operand = false; next_ < tokens_.size();) {
      const auto& [kind, node, offset] = tokens_[next_++];
      if (kind == Kind::close) break;
      const bool binary =
          std::exchange(after_operand, kind != Kind::infix && kind != Kind::comma) &&
          kind == Kind::infix;
      if (kind == Kind::open) {
        factor = hash_combine(factor, read());
      } else if (kind == Kind::comma) {
        end_term(Op::add);
        sums = hash_combine(sums, std::exchange(terms, 0));
      } else if (binary && (node.op == Op::add || node.op == Op::subtract)) {
        end_term(node.op);
      } else if (binary && (node.op == Op::multiply || node.op == Op::divide)) {
        end_factor(node.op);
      } else {
        factor =
            hash_combine(with(factor, node.op), (std::uint64_t{node.name} << 16U) | node.index);
        factor = hash_combine(factor, std::bit_cast<std::uint64_t>(node.value));
      }
    }
    end_term(Op::add);
    return hash_combine(sums, terms);
  }

 private:
  using Kind = Token::Kind;

  static std::uint64_t with(std::uint64_t hash, Op op) {
    return hash_combine(hash, static_cast<std::uint64_t>(op));
  }

  std::span<const Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace sympost::detail
