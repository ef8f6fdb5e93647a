#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <sympost/core/random.hpp>
#include <vector>

namespace sympost {

/// Rule numbers for a `GrammarVAE`; positions in the alphabet for a `CharacterVAE`.
using Sequence = std::vector<std::uint16_t>;

/// q(z | sequence), a Gaussian with independent coordinates.
struct Encoding {
  Eigen::VectorXd mean;
  Eigen::VectorXd log_sd;

  [[nodiscard]] Eigen::VectorXd sample(Random& random) const {
    Eigen::VectorXd z = mean;
    for (Eigen::Index i = 0; i < z.size(); ++i) z[i] += std::exp(log_sd[i]) * random.normal();
    return z;
  }

  [[nodiscard]] double log_density(const Eigen::VectorXd& z) const {
    detail::require(z.size() == mean.size(), "z must have the latent size");
    const double squares = ((z - mean).array() * (-log_sd.array()).exp()).square().sum();
    const double constant = static_cast<double>(z.size()) * std::log(2 * std::numbers::pi);
    return (-(squares + constant) / 2) - log_sd.sum();
  }

  void serialize(auto& archive) { archive(mean, log_sd); }
};

struct Decoded {
  Sequence sequence;
  double log_probability = 0;  ///< log p(sequence | z)
};

/// What a search needs from a model of sequences. `decode` draws from the distribution that
/// `log_probability` states. Any thread may call these, each with its own workspace.
template <class Model>
concept Autoencoder =
    std::default_initializable<typename Model::Workspace> &&
    requires(const Model& model, const Sequence& sequence, std::span<const Sequence> batch,
             const Eigen::VectorXd& z, Random& random, typename Model::Workspace& workspace) {
      { model.latent_size() } -> std::convertible_to<Eigen::Index>;
      { model.max_length() } -> std::convertible_to<std::size_t>;
      { model.encode(sequence, workspace) } -> std::same_as<Encoding>;
      { model.encode(batch) } -> std::same_as<std::vector<Encoding>>;
      { model.decode(z, random, workspace) } -> std::same_as<Decoded>;
      { model.decode_greedy(z, workspace) } -> std::same_as<Decoded>;
      { model.log_probability(sequence, z, workspace) } -> std::same_as<double>;
    };

}  // namespace sympost
