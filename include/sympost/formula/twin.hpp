#pragma once

#include <cstddef>
#include <sympost/formula/xsimd.hpp>

namespace sympost::detail {

/// Two vector registers, or two twins, that take each step together. A polynomial's steps wait for
/// each other, and a core looks too few instructions ahead to fill those waits by itself.
template <class Half>
struct Twin {
  using value_type = typename Half::value_type;
  static constexpr std::size_t size = 2 * Half::size;

  Half first;
  Half second;

  Twin(const Half& a, const Half& b) : first(a), second(b) {}
  explicit Twin(value_type value) : first(value), second(value) {}

  static Twin load_aligned(const value_type* from) {
    return {Half::load_aligned(from), Half::load_aligned(from + Half::size)};
  }
  void store_aligned(value_type* to) const {
    first.store_aligned(to);
    second.store_aligned(to + Half::size);
  }

  Twin operator+(const Twin& b) const { return {first + b.first, second + b.second}; }
  Twin operator-(const Twin& b) const { return {first - b.first, second - b.second}; }
  Twin operator*(const Twin& b) const { return {first * b.first, second * b.second}; }
  Twin operator/(const Twin& b) const { return {first / b.first, second / b.second}; }
  Twin operator&(const Twin& b) const { return {first & b.first, second & b.second}; }
  Twin operator|(const Twin& b) const { return {first | b.first, second | b.second}; }
  Twin operator^(const Twin& b) const { return {first ^ b.first, second ^ b.second}; }
  Twin operator<<(int bits) const { return {first << bits, second << bits}; }
  Twin operator>>(int bits) const { return {first >> bits, second >> bits}; }

  friend Twin abs(const Twin& a) { return {abs(a.first), abs(a.second)}; }
};

/// `function` of every register in `x`, and of those in the same place of the others.
template <class Function, class R, class... Others>
[[gnu::always_inline]] inline auto each_register(const Function& function, const R& x,
                                                 const Others&... others) {
  if constexpr (requires { x.second; }) {
    return Twin(each_register(function, x.first, others.first...),
                each_register(function, x.second, others.second...));
  } else {
    return function(x, others...);
  }
}

/// The lanes in which `test` holds for every register in `x`.
template <class R, class Test>
auto flags_of(const R& x, const Test& test) {
  if constexpr (requires { x.second; }) {
    return flags_of(x.first, test) & flags_of(x.second, test);
  } else {
    return test(x);
  }
}

}  // namespace sympost::detail
