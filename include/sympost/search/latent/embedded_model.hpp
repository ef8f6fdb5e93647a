#pragma once

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <string>
#include <sympost/search/latent/embedded_model_text.hpp>
#include <sympost/vae/instances.hpp>

namespace sympost {

/// The trained model of `default_grammar()` that comes with the library.
inline const GrammarVAE& embedded_model() {
  static const auto model = [] {
    std::string text;
    for (const char* part : detail::embedded_model_text) text += part;
    std::erase(text, '\n');
    namespace iterators = boost::archive::iterators;
    using Bytes = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
    const std::string bytes(Bytes(text.c_str()), Bytes(text.c_str() + text.size()));
    return load_model<GrammarVAE>(bytes, "the embedded model");
  }();
  return model;
}

}  // namespace sympost
