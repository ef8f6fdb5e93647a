#pragma once

#include <cstdint>

namespace sympost::detail {

/// State beyond an object's basic layout. Objects nest, so each has a mark of its own.
enum class Extension : std::uint8_t {
  open_kernel = 1,
  restarts,
  dense_mass,
  no_u_turn,
  whiten_option,
  seeks_whitening,
  whitened,
};

/// Processes and samplers are stored in their users' files, whose version numbers are the users'
/// own. So an object with an extension says so itself, by a mark in front that is neither a
/// possible length nor, as a double, a number. Returns whether the mark is there; `present` matters
/// only in writing.
template <class Archive>
bool serialize_mark(Archive& archive, Extension extension, [[maybe_unused]] bool present) {
  const std::uint64_t mark = 0xFFFF'FFFF'FFFF'FF00 | static_cast<std::uint64_t>(extension);
  std::uint64_t word = mark;
  if constexpr (Archive::loading) {
    Archive ahead = archive;
    ahead(word);
    present = word == mark;
  }
  if (present) archive(word);
  return present;
}

}  // namespace sympost::detail
