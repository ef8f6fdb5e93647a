#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sympost/core/storage.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A table of bounded size in which a new key overwrites the one that equals it modulo `capacity`.
/// Its memory grows with the keys that it holds, which does not change what it remembers.
template <class Value>
class Memo {
 public:
  static constexpr std::size_t capacity = std::size_t{1} << 16U;

  /// Valid until the next `store`.
  [[nodiscard]] Value* find(std::uint64_t key) {
    if (slots_.empty()) return nullptr;
    Slot& slot = slot_of(key);
    return slot.key == key ? &slot.value : nullptr;
  }

  void store(std::uint64_t key, Value value) {
    if (2 * used_ >= slots_.size() && slots_.size() < capacity) grow();
    Slot& slot = slot_of(key);
    if (slot.key == 0) ++used_;
    slot = {key, value};
  }

  template <class Archive>
  void serialize(Archive& archive) {
    std::vector<Slot> used;
    for (const Slot& slot : slots_) {
      if (slot.key != 0) used.push_back(slot);
    }
    archive(used);
    if constexpr (Archive::loading) {
      *this = {};
      for (const Slot& slot : used) store(slot.key, slot.value);
    }
  }

 private:
  static constexpr std::size_t first_size = 16;

  struct Slot {
    std::uint64_t key = 0;  ///< 0 if the slot is free
    Value value{};
    void serialize(auto& archive) { archive(key, value); }
  };

  /// By linear probing, which ends at its first slot once the table has its full size.
  Slot& slot_of(std::uint64_t key) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t at = key & mask;
    while (slots_[at].key != 0 && slots_[at].key % capacity != key % capacity) at = (at + 1) & mask;
    return slots_[at];
  }

  void grow() {
    const std::size_t size = std::max(first_size, 2 * slots_.size());
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(size))) {
      if (slot.key != 0) slot_of(slot.key) = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t used_ = 0;
};

}  // namespace sympost::detail
