// What one core can do at best, in single precision.
#include <fmt/format.h>

#include <array>
#include <sympost/formula/vector_math.hpp>

#include "../../registry.hpp"
#include "../../timing.hpp"

namespace limit_workload {

using Pack = sympost::detail::simd::Pack<float>;

/// Keeps the compiler from knowing what is read from the address, or written to it.
inline void escape(void* address) { asm volatile("" : : "r"(address) : "memory"); }

/// Independent multiply-adds in registers.
double operations_per_second() {
  constexpr int rounds = 10'000;
  std::array<Pack, 12> stored;
  stored.fill(Pack(1));
  const double seconds = bench::seconds_per_call(0.3, [&] {
    escape(&stored);
    auto sums = stored;
    for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
      for (Pack& sum : sums) sum = xsimd::fma(sum, Pack(0.5F), Pack(1));
    }
    stored = sums;
  });
  return 2.0 * rounds * stored.size() * Pack::size / seconds;
}

/// An interpreter's least work for a node: two loads and a store, within the first-level cache.
double sums_per_second() {
  constexpr std::size_t block = 512;
  constexpr std::size_t blocks = 8;
  sympost::detail::simd::Buffer<float> cells(blocks * block);
  const double seconds = bench::seconds_per_call(0.3, [cell = cells.data()] {
    for (std::size_t i = 2 * block; i < blocks * block; i += Pack::size) {
      const Pack sum = Pack::load_aligned(cell + i - block) +  //
                       Pack::load_aligned(cell + i - (2 * block));
      sum.store_aligned(cell + i);
    }
    escape(cell);
  });
  return (blocks - 2) * block / seconds;
}

void run(const bench::Settings& /*unused*/) {
  fmt::print("operations {}\nsums {}\n", operations_per_second(), sums_per_second());
}

const bench::Registration registration("limits", "this core's greatest rates", run);

}  // namespace limit_workload
