#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <sympost/core/eigen.hpp>
#include <xsimd/xsimd.hpp>

// Double-precision functions without branches, within three units in the last place on the stated
// ranges. Each reduces its argument (Cody and Waite, 1980) and sums a Taylor series. A search
// spends much of its time here, and xsimd's own pay on every call for edges that callers have ruled
// out.
namespace sympost::detail::elementary {

using Reals = xsimd::batch<double>;
using Words = xsimd::batch<std::uint64_t>;

inline Words words_of(const Reals& x) { return std::bit_cast<Words>(x); }
inline Reals reals_of(const Words& w) { return std::bit_cast<Reals>(w); }

/// Adding this rounds to a whole number, which is then the low bits of the sum.
inline constexpr double rounder = 0x1.8p52;
/// The leading parts end in enough zeros for their whole multiples to be exact.
inline constexpr std::array ln2_parts{0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
inline constexpr std::array half_pi_parts{0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};

/// 1/first!, 1/(first + stride)!, and so on.
template <std::size_t Count>
constexpr std::array<double, Count> inverse_factorials(std::size_t first, std::size_t stride) {
  std::array<double, Count> terms{};
  double factorial = 1;
  for (std::size_t n = 1, i = 0; i < Count; ++n) {
    factorial *= static_cast<double>(n);
    if (n == first + (i * stride)) terms[i++] = 1 / factorial;
  }
  return terms;
}

/// Σ terms[i] xⁱ. Even and odd powers are summed apart, which halves the wait for each result.
template <std::size_t Count>
  requires(Count % 2 == 0)
[[gnu::always_inline]] inline Reals series(const Reals& x, const std::array<double, Count>& terms) {
  const Reals square = x * x;
  Reals even(terms[Count - 2]);
  Reals odd(terms[Count - 1]);
#pragma GCC unroll 8
  for (std::size_t i = Count - 2; i > 0; i -= 2) {
    even = xsimd::fma(even, square, Reals(terms[i - 2]));
    odd = xsimd::fma(odd, square, Reals(terms[i - 1]));
  }
  return xsimd::fma(odd, x, even);
}

/// eˣ as scale · (1 + rest), where the scale is a power of two.
struct Exponential {
  Reals scale;
  Reals rest;

  [[gnu::always_inline]] explicit Exponential(const Reals& x) {
    static constexpr auto terms = inverse_factorials<12>(2, 1);
    const Reals rounded = xsimd::fma(x, Reals(std::numbers::log2e), Reals(rounder));
    const Reals k = rounded - rounder;
    const Reals r = xsimd::fma(k, Reals(-ln2_parts[1]), xsimd::fma(k, Reals(-ln2_parts[0]), x));
    scale = reals_of((words_of(rounded) + Words(1023)) << 52);
    rest = xsimd::fma(r * r, series(r, terms), r);
  }
};

/// For |x| < 708.
[[gnu::always_inline]] inline Reals exp(const Reals& x) {
  const Exponential e(x);
  return e.scale * (e.rest + 1.0);
}

/// For any x.
[[gnu::always_inline]] inline Reals tanh(const Reals& x) {
  const Reals size = xsimd::abs(x);
  const Exponential e(xsimd::select(size > Reals(20), Reals(20), size) * -2.0);
  const Reals less_one = xsimd::fma(e.scale, e.rest, e.scale - 1.0);
  return xsimd::abs(less_one / (less_one + 2.0)) | (x & Reals(-0.0));
}

/// For positive, finite and normal x. With x = 2ᵏ m and s = (m − 1)/(m + 1), log m = 2 atanh s.
[[gnu::always_inline]] inline Reals log(const Reals& x) {
  static constexpr std::array terms{2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11,
                                    2.0 / 13, 2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21};
  constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);  // of m
  const Words shifted = words_of(x) + Words(std::bit_cast<std::uint64_t>(1.0) - least);
  const Reals k = reals_of((shifted >> 52) | words_of(Reals(0x1p52))) - (0x1p52 + 1023);
  const Reals f = reals_of(((shifted << 12) >> 12) + Words(least)) - 1.0;
  const Reals s = f / (f + 2.0);
  const Reals small = xsimd::fma(s, xsimd::fms(s * s, series(s * s, terms), f), k * ln2_parts[1]);
  return xsimd::fma(k, Reals(ln2_parts[0]), f + small);
}

/// sin(x + quarters · π/2), for |x| < 8·10⁵.
[[gnu::always_inline]] inline Reals sin(const Reals& x, std::uint64_t quarters) {
  static constexpr auto sine_terms = inverse_factorials<8>(3, 2);
  static constexpr auto cosine_terms = inverse_factorials<8>(2, 2);
  const Reals rounded = xsimd::fma(x, Reals(2 * std::numbers::inv_pi), Reals(rounder));
  const Reals k = rounded - rounder;
  Reals r = x;
#pragma GCC unroll 3
  for (const double part : half_pi_parts) r = xsimd::fma(k, Reals(-part), r);
  const Reals z = -(r * r);
  const Words sine = words_of(xsimd::fma(r * z, series(z, sine_terms), r));
  const Words cosine = words_of(xsimd::fma(z, series(z, cosine_terms), Reals(1)));
  const Words quadrant = words_of(rounded) + Words(quarters);
  const Words even = (quadrant & Words(1)) - Words(1);  // all ones or all zeros
  return reals_of(cosine ^ ((cosine ^ sine) & even) ^ ((quadrant >> 1) << 63));
}

}  // namespace sympost::detail::elementary
