#pragma once

#include <memory>
#include <utility>

namespace sympost::detail {

/// Owns an object through its base class, and copies it through `clone()`.
template <class Base>
class Cloned {
 public:
  explicit Cloned(std::unique_ptr<Base> held) : held_(std::move(held)) {}
  Cloned(const Cloned& other) : held_(other.held_->clone()) {}
  Cloned(Cloned&&) noexcept = default;
  Cloned& operator=(Cloned other) noexcept {
    held_ = std::move(other.held_);
    return *this;
  }
  ~Cloned() = default;

  [[nodiscard]] Base* get() const { return held_.get(); }
  Base* operator->() const { return held_.get(); }

 private:
  std::unique_ptr<Base> held_;
};

}  // namespace sympost::detail
