#pragma once

#include <cstdint>

namespace sympost::detail {

/// Processes and samplers are stored in their users' files, whose version numbers are the users'
/// own. So an object with more state than its basic layout holds says so itself, by a mark in front
/// that is neither a possible length nor, as a double, a number. Returns whether the mark is there;
/// `present` matters only in writing.
template <class Archive>
bool serialize_extension_mark(Archive& archive, [[maybe_unused]] bool present) {
  constexpr std::uint64_t mark = 0xFFFF'FFFF'FFFF'FF01;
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
