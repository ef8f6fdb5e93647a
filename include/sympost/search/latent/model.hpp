#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <string_view>
#include <sympost/search/latent/space.hpp>
#include <sympost/vae/instances.hpp>
#include <utility>

namespace sympost {

/// A trained model of either kind, with the name that messages call it by; or none.
class LatentModel {
 public:
  LatentModel() = default;

  template <class VAE>
    requires std::constructible_from<AnyVAE, VAE>
  LatentModel(VAE vae, std::string name = "the model")
      : vae_(std::make_shared<const AnyVAE>(std::move(vae))), name_(std::move(name)) {}

  /// From the bytes of a model file.
  LatentModel(std::string_view bytes, const std::string& name)
      : LatentModel(load_model(bytes, name), name) {}

  /// Null if there is none.
  [[nodiscard]] const AnyVAE* vae() const { return vae_.get(); }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::shared_ptr<const AnyVAE> vae_;
  std::string name_;
};

}  // namespace sympost
