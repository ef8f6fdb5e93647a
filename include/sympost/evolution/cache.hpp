#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <sympost/core/hash.hpp>
#include <sympost/grammar/derivation.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A hash of what a derivation yields. Among a million phenotypes, two share one with a probability
/// of 3·10⁻⁸.
inline std::uint64_t phenotype_key(const RuleSet& rules, const Derivation& derivation) {
  std::uint64_t key = 0;
  for_each_terminal(rules, derivation, [&](std::uint32_t i) { key = hash_combine(key, i); });
  return key;
}

/// The fitness of the latest phenotypes: when it is full, the oldest entry goes.
class FitnessCache {
 public:
  explicit FitnessCache(std::size_t capacity) : capacity_(capacity) {}

  [[nodiscard]] std::optional<double> find(std::uint64_t key) const {
    const auto entry = values_.find(key);
    return entry == values_.end() ? std::nullopt : std::optional(entry->second);
  }

  void insert(std::uint64_t key, double fitness) {
    if (capacity_ == 0 || !values_.emplace(key, fitness).second) return;
    keys_.push_back(key);
    if (keys_.size() <= capacity_) return;
    values_.erase(keys_.front());
    keys_.pop_front();
  }

  template <class Archive>
  void serialize(Archive& archive) {
    std::vector<std::pair<std::uint64_t, double>> entries;
    entries.reserve(keys_.size());
    for (const std::uint64_t key : keys_) entries.emplace_back(key, values_.at(key));
    archive(entries);
    if constexpr (Archive::loading) {
      *this = FitnessCache(capacity_);
      for (const auto& [key, fitness] : entries) insert(key, fitness);
    }
  }

 private:
  std::size_t capacity_;
  std::deque<std::uint64_t> keys_;  ///< oldest first
  std::unordered_map<std::uint64_t, double> values_;
};

}  // namespace sympost::detail
