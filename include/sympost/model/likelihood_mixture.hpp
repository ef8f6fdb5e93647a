#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <sympost/model/likelihood.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct WeightedLikelihood {
  AnyLikelihood likelihood;
  double probability = 1;  ///< before the data
};

/// The noise models that a run weighs, of which one holds for all rows. Their densities must be
/// whole, with no constant left out, or their evidences cannot be compared.
class LikelihoodMixture {
 public:
  /// Leaves the choice to the library.
  LikelihoodMixture() = default;

  template <class L>
    requires std::constructible_from<AnyLikelihood, const L&>
  LikelihoodMixture(const L& likelihood) : parts_{{likelihood}}, chosen_(true) {}

  /// The probabilities need only be in proportion.
  explicit LikelihoodMixture(std::vector<WeightedLikelihood> parts)
      : parts_(std::move(parts)), chosen_(true) {
    detail::require(!parts_.empty() && parts_.size() <= max_parts,
                    "a mixture needs 1 to 1000 likelihoods");
    double total = 0;
    for (const WeightedLikelihood& part : parts_) {
      detail::require(part.probability > 0 && std::isfinite(part.probability),
                      "a likelihood's probability must be positive");
      total += part.probability;
    }
    for (WeightedLikelihood& part : parts_) part.probability /= total;
  }

  [[nodiscard]] const std::vector<WeightedLikelihood>& parts() const { return parts_; }
  /// Whether the user chose it.
  [[nodiscard]] bool chosen() const { return chosen_; }

 private:
  static constexpr std::size_t max_parts = 1000;

  std::vector<WeightedLikelihood> parts_ = std::vector<WeightedLikelihood>(1);
  bool chosen_ = false;
};

}  // namespace sympost
