#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <sympost/model/likelihood_mixture.hpp>
#include <sympost/model/noise/target.hpp>
#include <vector>

namespace sympost::detail {

/// A `NoiseTarget` for each likelihood of a mixture. Each is made when it is first asked for, since
/// on large data most never are. Any thread may ask.
class NoiseTargets {
 public:
  NoiseTargets(std::shared_ptr<const Dataset> data, const LikelihoodMixture& mixture,
               bool keep_matrix)
      : data_(std::move(data)),
        rows_(std::make_shared<const Rows>(*data_, keep_matrix)),
        slots_(mixture.parts().size()) {
    for (std::size_t i = 0; i < slots_.size(); ++i)
      slots_[i].likelihood = mixture.parts()[i].likelihood;
    static_cast<void>((*this)[0]);  // refuses a target that cannot be fitted
  }

  /// In the data's order.
  [[nodiscard]] const Rows& rows() const { return *rows_; }

  const NoiseTarget& operator[](std::size_t likelihood) const {
    Slot& slot = slots_[likelihood];
    if (!slot.made.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(slot.mutex);
      if (!slot.target) slot.target.emplace(*data_, rows_, slot.likelihood);
      slot.made.store(true, std::memory_order_release);
    }
    return *slot.target;
  }

 private:
  /// `std::call_once` would do, but it hangs after an exception on some platforms.
  struct Slot {
    AnyLikelihood likelihood;
    std::atomic<bool> made = false;
    std::mutex mutex;
    std::optional<NoiseTarget> target;
  };

  std::shared_ptr<const Dataset> data_;
  std::shared_ptr<const Rows> rows_;
  mutable std::vector<Slot> slots_;
};

}  // namespace sympost::detail
