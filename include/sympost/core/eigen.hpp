#pragma once

// g++ 12 warns about its own AVX intrinsics unless they are first seen with the warnings off.
#if defined(__GNUC__) && !defined(__clang__) && defined(__AVX__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Warray-bounds"
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include <Eigen/Core>

// Eigen's allocator otherwise changes with the instruction set, and matrices cross into the
// library.
#if defined(SYMPOST_COMPILED) && \
    (EIGEN_DEFAULT_ALIGN_BYTES != 64 || EIGEN_MAX_STATIC_ALIGN_BYTES != 64)
#error "sympost::compiled needs EIGEN_MAX_ALIGN_BYTES=64 and EIGEN_MAX_STATIC_ALIGN_BYTES=64"
#endif
