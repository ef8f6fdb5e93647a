#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <sympost/formula/elementary.hpp>
#include <type_traits>
#include <vector>

// Elementary functions on vector registers, with the C library's results at the edges.
namespace sympost::detail::simd {

template <class T>
using Pack = xsimd::batch<T>;

template <class T>
using Buffer = std::vector<T, xsimd::aligned_allocator<T, 64>>;

/// Rows are padded to a multiple of this, which every register's width divides.
template <class T>
inline constexpr std::size_t padding = 64 / sizeof(T);

template <class T>
constexpr std::size_t padded(std::size_t count) {
  return (count + padding<T> - 1) / padding<T> * padding<T>;
}

/// Below 256 bits, the C library beats xsimd's transcendental functions.
inline constexpr bool wide = Pack<double>::size >= 4;

template <class T>
Pack<T> load(const T* from) {
  return Pack<T>::load_aligned(from);
}

template <class T>
std::array<T, Pack<T>::size> lanes(const Pack<T>& pack) {
  std::array<T, Pack<T>::size> values{};
  pack.store_unaligned(values.data());
  return values;
}

template <class T, class Function>
Pack<T> each_lane(const Pack<T>& a, const Pack<T>& b, const Function& function) {
  auto left = lanes(a);
  const auto right = lanes(b);
  for (std::size_t i = 0; i < left.size(); ++i)
    left[i] = static_cast<T>(function(left[i], right[i]));
  return Pack<T>::load_unaligned(left.data());
}

template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();

/// Whether every lane that is not NaN lies in (low, high).
template <class T>
[[gnu::always_inline]] inline bool within(const Pack<T>& a, T low, T high) {
  return !xsimd::any((a <= Pack<T>(low)) | (a >= Pack<T>(high)));
}

/// The way out of a vector function's range. It stays out of line, so that the loops stay small.
template <class T>
[[gnu::noinline]] Pack<T> by_lanes(Pack<T> a, T (*function)(T)) {
  return each_lane(a, a, [&](T v, T) { return function(v); });
}

/// The vector functions overflow a little early, and flush subnormal results.
template <class T>
[[gnu::always_inline]] inline Pack<T> exp(const Pack<T>& a) {
  if constexpr (std::is_same_v<T, double>) {
    if (within<T>(a, -708, 708)) return elementary::exp(a);
  } else if constexpr (wide) {
    if (within<T>(a, -87, 87)) return xsimd::exp(a);
  }
  return by_lanes<T>(a, [](T v) { return std::exp(v); });
}

template <class T>
[[gnu::noinline]] Pack<T> log_of_any(Pack<T> a) {
  if constexpr (wide) {
    if (within(a, -largest<T>, largest<T>)) return xsimd::log(a);
  }
  return by_lanes<T>(a, [](T v) { return std::log(v); });
}

template <class T>
[[gnu::always_inline]] inline Pack<T> log(const Pack<T>& a) {
  if constexpr (std::is_same_v<T, double>) {
    const auto normal = (a >= Pack<T>(std::numeric_limits<T>::min())) & (a <= Pack<T>(largest<T>));
    if (xsimd::all(normal)) return elementary::log(a);
  }
  return log_of_any(a);
}

/// In single precision, xsimd's range reduction past 200 is several times slower than the C
/// library's.
template <class T>
[[gnu::always_inline]] inline Pack<T> sin(const Pack<T>& a) {
  if constexpr (std::is_same_v<T, double>) {
    if (within(a, -8e5, 8e5)) return elementary::sin(a, 0);
  } else if constexpr (wide) {
    if (within<T>(a, -200, 200)) return xsimd::sin(a);
  }
  return by_lanes<T>(a, [](T v) { return std::sin(v); });
}

template <class T>
[[gnu::always_inline]] inline Pack<T> cos(const Pack<T>& a) {
  if constexpr (std::is_same_v<T, double>) {
    if (within(a, -8e5, 8e5)) return elementary::sin(a, 1);
  } else if constexpr (wide) {
    if (within<T>(a, -200, 200)) return xsimd::cos(a);
  }
  return by_lanes<T>(a, [](T v) { return std::cos(v); });
}

template <class T>
[[gnu::always_inline]] inline Pack<T> tanh(const Pack<T>& a) {
  if constexpr (std::is_same_v<T, double>) {
    return elementary::tanh(a);
  } else {
    if constexpr (wide) {
      if (within(a, -largest<T>, largest<T>)) return xsimd::tanh(a);
    }
    return by_lanes<T>(a, [](T v) { return std::tanh(v); });
  }
}

template <class T>
Pack<T> asin(const Pack<T>& a) {
  if constexpr (wide) {
    if (within(a, -largest<T>, largest<T>)) return xsimd::asin(a);
  }
  return by_lanes<T>(a, [](T v) { return std::asin(v); });
}

/// xsimd's own is wrong at 0.
template <class T>
Pack<T> pow(const Pack<T>& a, const Pack<T>& b) {
  if constexpr (wide || std::is_same_v<T, double>) {
    const Pack<T> top(largest<T>);
    if (xsimd::all((a > Pack<T>(T{0})) & (a < top) & (xsimd::abs(b) < top))) {
      return simd::exp(b * simd::log(a));
    }
  }
  return each_lane(a, b, [](T u, T v) { return std::pow(u, v); });
}

/// a**(halves/2), by multiplication.
template <class T>
Pack<T> half_integer_power(Pack<T> a, int halves) {
  auto left = static_cast<unsigned>(std::abs(halves));
  Pack<T> result = (left & 1U) != 0 ? xsimd::sqrt(a) : Pack<T>(T{1});
  for (left >>= 1U; left != 0; left >>= 1U) {
    if ((left & 1U) != 0) result *= a;
    if (left > 1) a *= a;
  }
  return halves < 0 ? Pack<T>(T{1}) / result : result;
}

template <class T>
Pack<T> finite_or_zero(const Pack<T>& a) {
  return xsimd::select(xsimd::abs(a) <= Pack<T>(largest<T>), a, Pack<T>(T{0}));
}

template <class T>
T sum_of_lanes(const Pack<T>& pack) {
#if XSIMD_VERSION_MAJOR >= 9
  return xsimd::reduce_add(pack);
#else
  return xsimd::hadd(pack);
#endif
}

}  // namespace sympost::detail::simd
