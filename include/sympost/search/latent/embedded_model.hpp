#pragma once

#include <string>
#include <sympost/search/latent/base64.hpp>
#include <sympost/search/latent/embedded_model_text.hpp>
#include <sympost/vae/model_file.hpp>

namespace sympost {

/// The trained model of `default_grammar()` that comes with the library.
inline const GrammarVAE& embedded_model() {
  static const auto model = [] {
    std::string text;
    for (const char* part : detail::embedded_model_text) text += part;
    return load_model<GrammarVAE>(detail::from_base64(text), "the embedded model");
  }();
  return model;
}

}  // namespace sympost
