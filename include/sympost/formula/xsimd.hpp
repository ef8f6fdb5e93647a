#pragma once

#include <sympost/core/eigen.hpp>

// Without optimisation, g++ makes these two intrinsics macros whose casts refuse xsimd 8's types.
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVX512BW__) && !defined(__OPTIMIZE__)
namespace sympost::detail {
inline __m512i blend8(__mmask64 k, __m512i a, __m512i b) { return _mm512_mask_blend_epi8(k, a, b); }
inline __m512i blend16(__mmask32 k, __m512i a, __m512i b) {
  return _mm512_mask_blend_epi16(k, a, b);
}
}  // namespace sympost::detail
#undef _mm512_mask_blend_epi8
#undef _mm512_mask_blend_epi16
#define _mm512_mask_blend_epi8 ::sympost::detail::blend8
#define _mm512_mask_blend_epi16 ::sympost::detail::blend16
#endif

#include <xsimd/xsimd.hpp>

#if (XSIMD_VERSION_MAJOR * 100) + XSIMD_VERSION_MINOR < 801
#error "sympost needs xsimd 8.1 or later"
#endif
