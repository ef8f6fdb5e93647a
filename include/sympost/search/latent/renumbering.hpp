#pragma once

#include <cstddef>
#include <cstdint>
#include <sympost/vae/autoencoder.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Translates between a model's symbols and a grammar's rules or terminals, of which the model may
/// know only some.
class Renumbering {
 public:
  Renumbering() = default;

  /// `numbers` has the grammar's number, below `count`, for each of the model's symbols.
  Renumbering(Sequence numbers, std::size_t count)
      : numbers_(std::move(numbers)), symbols_(count, unknown) {
    for (std::size_t i = 0; i < numbers_.size(); ++i) {
      symbols_[numbers_[i]] = static_cast<std::uint16_t>(i);
    }
  }

  /// The grammar's number for each of the model's symbols.
  [[nodiscard]] const Sequence& known() const { return numbers_; }

  /// What the model does not know becomes a symbol that it does not accept.
  [[nodiscard]] Sequence to_model(Sequence sequence) const {
    for (auto& number : sequence) number = number < symbols_.size() ? symbols_[number] : unknown;
    return sequence;
  }

  [[nodiscard]] Sequence to_grammar(Sequence sequence) const {
    for (auto& symbol : sequence) symbol = numbers_[symbol];
    return sequence;
  }

 private:
  static constexpr std::uint16_t unknown = 0xFFFF;

  Sequence numbers_;
  Sequence symbols_;
};

}  // namespace sympost::detail
