#pragma once

#include <cstdint>
#include <sympost/core/storage.hpp>
#include <vector>

namespace sympost::detail {

/// A table of fixed size in which a new key overwrites whatever shares its slot.
template <class Value>
class Memo {
 public:
  [[nodiscard]] Value* find(std::uint64_t key) {
    if (slots_.empty()) return nullptr;
    Slot& slot = slots_[key % capacity];
    return slot.key == key ? &slot.value : nullptr;
  }

  void store(std::uint64_t key, const Value& value) {
    slots_.resize(capacity);
    slots_[key % capacity] = {key, value};
  }

  template <class Archive>
  void serialize(Archive& archive) {
    std::vector<Slot> used;
    for (const Slot& slot : slots_) {
      if (slot.key != 0) used.push_back(slot);
    }
    archive(used);
    if constexpr (Archive::loading) {
      slots_.clear();
      for (const Slot& slot : used) store(slot.key, slot.value);
    }
  }

 private:
  static constexpr std::size_t capacity = std::size_t{1} << 16U;

  struct Slot {
    std::uint64_t key = 0;
    Value value{};
    void serialize(auto& archive) { archive(key, value); }
  };

  std::vector<Slot> slots_;
};

}  // namespace sympost::detail
