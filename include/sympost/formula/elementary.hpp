#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <sympost/formula/twin.hpp>

// Double-precision functions without branches, within three units in the last place on the stated
// ranges. Each reduces its argument (Cody and Waite, 1980) and sums a polynomial, which
// interpolates at the Chebyshev points of the reduced range. A search spends much of its time here,
// and xsimd's own pay on every call for edges that callers have ruled out. `R` is one register or a
// `Twin`.
namespace sympost::detail::elementary {

using Reals = xsimd::batch<double>;
using Words = xsimd::batch<std::uint64_t>;

auto words_of(const auto& x) {
  return each_register([](const Reals& a) { return std::bit_cast<Words>(a); }, x);
}
auto reals_of(const auto& w) {
  return each_register([](const Words& a) { return std::bit_cast<Reals>(a); }, w);
}

/// a b + c and c − a b. With 512 bits they must round once, which xsimd 8 leaves to the optimiser.
template <class R>
[[gnu::always_inline]] inline R fused(const R& a, const R& b, const R& c) {
#ifdef __AVX512F__
  return each_register([](auto& u, auto& v, auto& w) -> Reals { return _mm512_fmadd_pd(u, v, w); },
                       a, b, c);
#else
  return each_register([](auto& u, auto& v, auto& w) { return xsimd::fma(u, v, w); }, a, b, c);
#endif
}
template <class R>
[[gnu::always_inline]] inline R fused_minus(const R& a, const R& b, const R& c) {
#ifdef __AVX512F__
  return each_register([](auto& u, auto& v, auto& w) -> Reals { return _mm512_fnmadd_pd(u, v, w); },
                       a, b, c);
#else
  return each_register([](auto& u, auto& v, auto& w) { return xsimd::fnma(u, v, w); }, a, b, c);
#endif
}

/// Adding this rounds to a whole number, which is then the low bits of the sum.
inline constexpr double rounder = 0x1.8p52;
/// The leading parts end in enough zeros for their whole multiples to be exact.
inline constexpr std::array ln2_parts{0x1.62e42feep-1, 0x1.a39ef35793c76p-33};
inline constexpr std::array half_pi_parts{0x1.921fb544p0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};

/// a/b for b from 1 to 3. Intel's 512-bit division takes as long as 32 multiplications, so this
/// refines an estimate of 1/b, and corrects the quotient by its exact remainder.
template <class R>
[[gnu::always_inline]] inline R quotient(const R& a, const R& b) {
#ifdef __AVX512F__
  const R rough =
      each_register([](const Reals& x) { return Reals(_mm512_maskz_rcp14_pd(0xff, x)); }, b);
  const R inverse = fused(fused_minus(b, rough, R(1)), rough, rough);
  const R first = a * inverse;
  return fused(fused_minus(b, first, a), inverse, first);
#else
  return a / b;
#endif
}

/// Σ terms[i] xⁱ. Even and odd powers are summed apart, which halves the wait for each result.
template <class R, std::size_t Count>
[[gnu::always_inline]] inline R series(const R& x, const std::array<double, Count>& terms) {
  const R square = x * x;
  std::array sums{R(terms[(Count - 1) / 2 * 2]), R(terms[(Count / 2 * 2) - 1])};
#pragma GCC unroll 8
  for (std::size_t i = Count - 2; i > 0; --i) {
    sums[(i - 1) % 2] = fused(sums[(i - 1) % 2], square, R(terms[i - 1]));
  }
  return fused(sums[1], x, sums[0]);
}

/// eˣ as scale · (1 + rest), where the scale is a power of two.
template <class R>
struct Exponential {
  R scale;
  R rest;

  [[gnu::always_inline]] static Exponential of(const R& x) {
    using W = decltype(words_of(x));
    // Of (eʳ − 1 − r)/r², for |r| up to (log 2)/2.
    static constexpr std::array terms{0.5000000000000001,     0.16666666666666669,
                                      0.04166666666662413,    0.008333333333330062,
                                      0.0013888888917213717,  0.00019841269863053618,
                                      2.4801521295954376e-05, 2.7557268459997064e-06,
                                      2.7620088445409746e-07, 2.510038549551032e-08};
    const R rounded = fused(x, R(std::numbers::log2e), R(rounder));
    const R k = rounded - R(rounder);
    const R r = fused(k, R(-ln2_parts[1]), fused(k, R(-ln2_parts[0]), x));
    return {reals_of((words_of(rounded) + W(1023)) << 52), fused(r * r, series(r, terms), r)};
  }
};

/// For |x| < 708.
template <class R>
[[gnu::always_inline]] inline R exp(const R& x) {
  const auto e = Exponential<R>::of(x);
  return e.scale * (e.rest + R(1));
}

/// For any x.
template <class R>
[[gnu::always_inline]] inline R tanh(const R& x) {
  const R size = each_register(
      [](const Reals& a) { return xsimd::select(a > Reals(20), Reals(20), a); }, abs(x));
  const auto e = Exponential<R>::of(size * R(-2));
  const R less_one = fused(e.scale, e.rest, e.scale - R(1));
  return abs(quotient(less_one, less_one + R(2))) | (x & R(-0.0));
}

/// For positive, finite and normal x. With x = 2ᵏ m and s = (m − 1)/(m + 1), log m = 2 atanh s.
template <class R>
[[gnu::always_inline]] inline R log(const R& x) {
  using W = decltype(words_of(x));
  // Of (2 atanh s − 2s)/s³, in powers of s².
  static constexpr std::array terms{0.666666666666667,  0.39999999999899505, 0.28571428625975487,
                                    0.2222221113479508, 0.18182889125261723, 0.15331721600556042,
                                    0.14616449685043406};
  constexpr auto least = std::bit_cast<std::uint64_t>(std::numbers::sqrt2 / 2);  // of m
  const W shifted = words_of(x) + W(std::bit_cast<std::uint64_t>(1.0) - least);
  const R k = reals_of((shifted >> 52) | words_of(R(0x1p52))) - R(0x1p52 + 1023);
  const R f = reals_of((shifted & W(~std::uint64_t{0} >> 12U)) + W(least)) - R(1);
  const R s = quotient(f, f + R(2));
  const R small = fused_minus(s, fused_minus(s * s, series(s * s, terms), f), k * R(ln2_parts[1]));
  return fused(k, R(ln2_parts[0]), f + small);
}

/// sin(x + quarters · π/2), for |x| < 8·10⁵.
template <class R>
[[gnu::always_inline]] inline R sin(const R& x, std::uint64_t quarters) {
  using W = decltype(words_of(x));
  // Of (r − sin r)/r³ and (1 − cos r)/r², in powers of −r², for |r| up to π/4.
  static constexpr std::array sine_terms{0.16666666666666666,    0.008333333333330948,
                                         0.00019841269836756774, 2.7557316101617874e-06,
                                         2.505113165023518e-08,  1.5918115263265974e-10};
  static constexpr std::array cosine_terms{0.5,
                                           0.04166666666666664,
                                           0.001388888888888077,
                                           2.4801587293690305e-05,
                                           2.755731556524682e-07,
                                           2.0875886564482672e-09,
                                           1.1367988423294987e-11};
  const R rounded = fused(x, R(2 * std::numbers::inv_pi), R(rounder));
  const R k = rounded - R(rounder);
  R r = x;
#pragma GCC unroll 3
  for (const double part : half_pi_parts) r = fused(k, R(-part), r);
  const R z = fused_minus(r, r, R(0));
  const W sine = words_of(fused(r * z, series(z, sine_terms), r));
  const W cosine = words_of(fused(z, series(z, cosine_terms), R(1)));
  const W quadrant = words_of(rounded) + W(quarters);
  const W even = (quadrant & W(1)) - W(1);  // all ones or all zeros
  return reals_of(cosine ^ ((cosine ^ sine) & even) ^ ((quadrant >> 1) << 63));
}

/// For x from 2⁻⁹⁰⁰ to 2⁹⁰⁰. As in `quotient`, this refines an estimate of 1/√x (Goldschmidt) and
/// rounds by the exact remainder (Markstein, 1990).
template <class R>
[[gnu::always_inline]] inline R sqrt(const R& x) {
#ifdef __AVX512F__
  const R estimate =
      each_register([](const Reals& a) { return Reals(_mm512_maskz_rsqrt14_pd(0xff, a)); }, x);
  R root = x * estimate;
  R slope = estimate * R(0.5);
  const R error = fused_minus(root, slope, R(0.5));
  root = fused(root, error, root);
  slope = fused(slope, error, slope);
  root = fused(fused_minus(root, root, x), slope, root);
  return fused(fused_minus(root, root, x), slope, root);
#else
  return each_register([](const Reals& a) { return xsimd::sqrt(a); }, x);
#endif
}

}  // namespace sympost::detail::elementary
