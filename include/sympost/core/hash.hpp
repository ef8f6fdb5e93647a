#pragma once

#include <cstdint>
#include <string_view>

// Hashes that are the same on every platform, as stored files and seeds need.
namespace sympost::detail {

/// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014), a bijection.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xbf58476d1ce4e5b9ULL;
  x = (x ^ (x >> 27U)) * 0x94d049bb133111ebULL;
  return x ^ (x >> 31U);
}

constexpr std::uint64_t hash_combine(std::uint64_t seed, std::uint64_t value) {
  return scramble((seed * 0x9e3779b97f4a7c15ULL) + value + 0x632be59bd9b4e019ULL);
}

/// FNV-1a.
constexpr std::uint64_t hash_bytes(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325ULL;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3ULL;
  return hash;
}

}  // namespace sympost::detail
