#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <sympost/core/eigen.hpp>
#include <vector>
#include <xsimd/xsimd.hpp>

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

/// Uses the vector function where every lane lies in (low, high), and the scalar one otherwise.
template <class T, class Function>
[[gnu::always_inline]] inline Pack<T> within(const Pack<T>& a, T low, T high,
                                             const Function& function) {
  if constexpr (wide) {
    if (!xsimd::any((a <= Pack<T>(low)) | (a >= Pack<T>(high)))) return function(a);
  }
  return each_lane(a, a, [&](T v, T) { return function(v); });
}

template <class T>
inline constexpr T largest = std::numeric_limits<T>::max();

/// xsimd overflows a little early, and flushes subnormal results.
template <class T>
Pack<T> exp(const Pack<T>& a) {
  constexpr T limit = sizeof(T) == 8 ? 708 : 87;
  return within(a, -limit, limit, [](auto v) {
    using std::exp;
    return exp(v);
  });
}

template <class T>
Pack<T> log(const Pack<T>& a) {
  return within(a, -largest<T>, largest<T>, [](auto v) {
    using std::log;
    return log(v);
  });
}

/// Past this, xsimd's range reduction is several times slower than the C library's.
template <class T>
inline constexpr T largest_quick_angle = sizeof(T) == 8 ? 8e5 : 200;

template <class T>
Pack<T> sin(const Pack<T>& a) {
  return within(a, -largest_quick_angle<T>, largest_quick_angle<T>, [](auto v) {
    using std::sin;
    return sin(v);
  });
}

template <class T>
Pack<T> cos(const Pack<T>& a) {
  return within(a, -largest_quick_angle<T>, largest_quick_angle<T>, [](auto v) {
    using std::cos;
    return cos(v);
  });
}

template <class T>
Pack<T> tanh(const Pack<T>& a) {
  return within(a, -largest<T>, largest<T>, [](auto v) {
    using std::tanh;
    return tanh(v);
  });
}

template <class T>
Pack<T> asin(const Pack<T>& a) {
  return within(a, -largest<T>, largest<T>, [](auto v) {
    using std::asin;
    return asin(v);
  });
}

/// xsimd's own is wrong at 0.
template <class T>
Pack<T> pow(const Pack<T>& a, const Pack<T>& b) {
  if constexpr (wide) {
    const Pack<T> top(largest<T>);
    if (xsimd::all((a > Pack<T>(T{0})) & (a < top) & (xsimd::abs(b) < top))) {
      return simd::exp(b * xsimd::log(a));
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
