#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <span>
#include <sympost/core/hash.hpp>
#include <utility>

namespace sympost {

/// A random stream: xoshiro256++ (Blackman and Vigna, 2021). It brings its own distributions,
/// because the standard library's differ between implementations and hold hidden state.
class Random {
 public:
  using result_type = std::uint64_t;

  /// Streams of one seed are independent: give each chain, island or shard its own number.
  explicit Random(std::uint64_t seed = 1, std::uint64_t stream = 0) {
    std::uint64_t key = detail::hash_combine(detail::scramble(seed), stream);
    for (auto& word : state_) word = key = detail::hash_combine(key, 1);
  }

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return ~result_type{0}; }

  result_type operator()() {
    auto& s = state_;
    const result_type result = std::rotl(s[0] + s[3], 23) + s[0];
    const result_type shifted = s[1] << 17U;
    s[2] ^= s[0];
    s[3] ^= s[1];
    s[1] ^= s[2];
    s[0] ^= s[3];
    s[2] ^= shifted;
    s[3] = std::rotl(s[3], 45);
    return result;
  }

  /// Uniform on the open interval (0, 1), so that its logarithm is finite.
  double uniform() { return (static_cast<double>((*this)() >> 12U) + 0.5) * 0x1p-52; }
  double uniform(double low, double high) { return low + ((high - low) * uniform()); }

  double normal() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }

  /// Uniform on 0 … count − 1.
  std::size_t below(std::size_t count) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(count));
  }

  bool chance(double probability) { return uniform() < probability; }

  /// An index drawn in proportion to its weight. At least one weight must be positive.
  std::size_t categorical(std::span<const double> weights) {
    double left = 0;
    for (const double weight : weights) left += weight;
    left *= uniform();
    std::size_t chosen = 0;
    for (std::size_t i = 0; i < weights.size() && left >= 0; ++i) {
      if (weights[i] > 0) chosen = i;
      left -= weights[i];
    }
    return chosen;
  }

  /// A uniformly drawn element of a range that is not empty.
  template <class Range>
  auto& pick(Range& range) {
    return range[below(std::size(range))];
  }

  template <class Range>
  void shuffle(Range& range) {
    for (std::size_t i = std::size(range); i > 1; --i) std::swap(range[i - 1], range[below(i)]);
  }

  void serialize(auto& archive) { archive(state_); }
  bool operator==(const Random&) const = default;

 private:
  std::array<std::uint64_t, 4> state_{};
};

}  // namespace sympost
