#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <sympost/model/likelihood.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// That a data set has any stray rows.
inline constexpr double usual_stray_probability = 0.1;

struct WeightedLikelihood {
  AnyLikelihood likelihood;
  double probability = 1;        ///< before the data
  double stray_probability = 0;  ///< that under it, some rows are stray
};

/// The noise models that a run weighs, of which one holds for all rows. Their densities must be
/// whole, with no constant left out, or their evidences cannot be compared.
class LikelihoodMixture {
 public:
  /// Leaves the choice to the library: `auto_noise` in `fit`, and even Gaussian noise in a
  /// `Problem`.
  LikelihoodMixture() = default;

  template <class L>
    requires std::constructible_from<AnyLikelihood, const L&>
  LikelihoodMixture(const L& likelihood) : parts_{{likelihood}}, chosen_(true) {
    // Who asks for Student's t expects outliers, and its tails are too light for a slip of the pen.
    if (parts_[0].likelihood.kind == NoiseKind::student)
      parts_[0].stray_probability = usual_stray_probability;
  }

  /// The probabilities need only be in proportion.
  explicit LikelihoodMixture(std::vector<WeightedLikelihood> parts)
      : parts_(std::move(parts)), chosen_(true) {
    detail::require(!parts_.empty() && parts_.size() <= max_parts,
                    "a mixture needs 1 to 1000 likelihoods");
    double total = 0;
    for (const WeightedLikelihood& part : parts_) {
      detail::require(part.probability > 0 && std::isfinite(part.probability),
                      "a likelihood's probability must be positive");
      detail::require(part.stray_probability == 0 ||
                          (part.stray_probability > 0 && part.stray_probability < 1 &&
                           (part.likelihood.link || part.likelihood.kind == NoiseKind::student) &&
                           !part.likelihood.process),
                      "stray rows need a probability below 1, and independent errors that are "
                      "Gaussian on a link, or Student's t");
      total += part.probability;
    }
    for (WeightedLikelihood& part : parts_) part.probability /= total;
  }

  /// A choice that the library made, and which a later release may make otherwise.
  static LikelihoodMixture by_default(std::vector<WeightedLikelihood> parts) {
    LikelihoodMixture mixture(std::move(parts));
    mixture.chosen_ = false;
    return mixture;
  }

  [[nodiscard]] const std::vector<WeightedLikelihood>& parts() const {
    static const std::vector<WeightedLikelihood> even(1);
    return parts_.empty() ? even : parts_;
  }
  /// Whether the user chose it.
  [[nodiscard]] bool chosen() const { return chosen_; }

 private:
  static constexpr std::size_t max_parts = 1000;

  /// Empty by default: where a later option's initialiser throws, g++ 12 destroys this twice.
  std::vector<WeightedLikelihood> parts_;
  bool chosen_ = false;
};

}  // namespace sympost
