#pragma once

#include <algorithm>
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

/// A function `F` at any argument. Its `quick` form is for doubles that it `covers`, and its `rest`
/// for all else.
template <class F, class T>
[[gnu::noinline, gnu::flatten]] Pack<T> at(Pack<T> a) {
  if constexpr (std::is_same_v<T, double>) {
    if (xsimd::all(F::covers(a))) return F::quick(a);
  }
  return F::rest(a);
}

/// The same for whole registers of numbers in memory, which may be replaced in place.
template <class F, class T>
[[gnu::noinline, gnu::flatten]] void map(const T* from, T* to, std::size_t count) {
  using Pair = Twin<Pack<T>>;
  using Group = std::conditional_t<EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS >= 32, Twin<Pair>, Pair>;
  for (std::size_t i = 0; i < count;) {
    if constexpr (std::is_same_v<T, double>) {
      for (; i + Group::size <= count; i += Group::size) {
        const auto x = Group::load_aligned(from + i);
        if (!xsimd::all(flags_of(x, F::covers))) break;
        F::quick(x).store_aligned(to + i);
      }
    }
    for (const std::size_t end = std::min(count, i + Group::size); i < end; i += Pack<T>::size) {
      at<F>(load(from + i)).store_aligned(to + i);
    }
  }
}

using Doubles = Pack<double>;

struct Sqrt {
  static auto covers(const Doubles& a) { return (a > Doubles(0x1p-900)) & (a < Doubles(0x1p900)); }
  static auto quick(const auto& a) { return elementary::sqrt(a); }
  static auto rest(const auto& a) { return xsimd::sqrt(a); }
};

/// The vector functions overflow a little early, and flush subnormal results.
struct Exp {
  static auto covers(const Doubles& a) { return ~(xsimd::abs(a) >= Doubles(708)); }
  static auto quick(const auto& a) { return elementary::exp(a); }
  template <class T>
  static Pack<T> rest(const Pack<T>& a) {
    if constexpr (wide && std::is_same_v<T, float>) {
      if (within<T>(a, -87, 87)) return xsimd::exp(a);
    }
    return by_lanes<T>(a, [](T v) { return std::exp(v); });
  }
};

struct Log {
  static auto covers(const Doubles& a) {
    return (a >= Doubles(std::numeric_limits<double>::min())) & (a <= Doubles(largest<double>));
  }
  static auto quick(const auto& a) { return elementary::log(a); }
  template <class T>
  static Pack<T> rest(const Pack<T>& a) {
    if constexpr (wide) {
      // xsimd misjudges subnormal numbers.
      const auto subnormal = (a > Pack<T>(0)) & (a < Pack<T>(std::numeric_limits<T>::min()));
      if (within(a, -largest<T>, largest<T>) && !xsimd::any(subnormal)) return xsimd::log(a);
    }
    return by_lanes<T>(a, [](T v) { return std::log(v); });
  }
};

/// In single precision, xsimd's range reduction past 200 is several times slower than the C
/// library's.
template <bool Cosine>
struct Wave {
  static auto covers(const Doubles& a) { return ~(xsimd::abs(a) >= Doubles(8e5)); }
  static auto quick(const auto& a) { return elementary::sin(a, Cosine ? 1 : 0); }
  template <class T>
  static Pack<T> rest(const Pack<T>& a) {
    if constexpr (wide && std::is_same_v<T, float>) {
      if (within<T>(a, -200, 200)) return Cosine ? xsimd::cos(a) : xsimd::sin(a);
    }
    return by_lanes<T>(a, [](T v) { return Cosine ? std::cos(v) : std::sin(v); });
  }
};
using Sin = Wave<false>;
using Cos = Wave<true>;

struct Tanh {
  static auto covers(const Doubles& /*any*/) { return Doubles::batch_bool_type(true); }
  static auto quick(const auto& a) { return elementary::tanh(a); }
  template <class T>
  static Pack<T> rest(const Pack<T>& a) {
    if constexpr (wide && std::is_same_v<T, float>) {
      if (within(a, -largest<T>, largest<T>)) return xsimd::tanh(a);
    }
    return by_lanes<T>(a, [](T v) { return std::tanh(v); });
  }
};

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
      return at<Exp>(b * at<Log>(a));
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
