#pragma once

#include <span>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/vae/model_file.hpp>
#include <sympost/vae/trainer.hpp>
#include <type_traits>
#include <vector>

// The instances that sympost::compiled has: what is slow to compile of both kinds of model.
#ifdef SYMPOST_COMPILED
#ifdef SYMPOST_UNIT_NETWORKS
#define SYMPOST_TEMPLATE template
#else
#define SYMPOST_TEMPLATE extern template
#endif
#define SYMPOST_INSTANCE SYMPOST_TEMPLATE SYMPOST_API

namespace sympost {

// clang can export these members only with their class, and g++ only one by one.
#ifdef __clang__
#define SYMPOST_VAE_MEMBERS(...) SYMPOST_TEMPLATE class SYMPOST_API detail::SequenceVAE<__VA_ARGS__>
#else
#define SYMPOST_VAE_MEMBERS(...)                                                                   \
  SYMPOST_INSTANCE Encoding detail::SequenceVAE<__VA_ARGS__>::encode(const Sequence&, Workspace&)  \
      const;                                                                                       \
  SYMPOST_INSTANCE std::vector<Encoding> detail::SequenceVAE<__VA_ARGS__>::encode(                 \
      std::span<const Sequence>, int) const;                                                       \
  SYMPOST_INSTANCE Decoded detail::SequenceVAE<__VA_ARGS__>::decode(const Eigen::VectorXd&,        \
                                                                    Random&, Workspace&) const;    \
  SYMPOST_INSTANCE Decoded detail::SequenceVAE<__VA_ARGS__>::decode_greedy(const Eigen::VectorXd&, \
                                                                           Workspace&) const;      \
  SYMPOST_INSTANCE double detail::SequenceVAE<__VA_ARGS__>::log_probability(                       \
      const Sequence&, const Eigen::VectorXd&, Workspace&) const;                                  \
  SYMPOST_INSTANCE void detail::SequenceVAE<__VA_ARGS__>::set_weights(const nn::Vector<float>&)
#endif

#define SYMPOST_VAE_INSTANCES(VAE, ...)                                                 \
  SYMPOST_VAE_MEMBERS(__VA_ARGS__);                                                     \
  SYMPOST_INSTANCE std::vector<TrainingRecord> train<VAE>(                              \
      std::add_lvalue_reference_t<VAE>, std::vector<Sequence>, const TrainingOptions&); \
  SYMPOST_INSTANCE std::string save_model(const VAE&, WeightPrecision)

SYMPOST_VAE_INSTANCES(GrammarVAE, detail::RuleLanguage, detail::ConvolutionalEncoder, nn::GRU);
SYMPOST_VAE_INSTANCES(CharacterVAE, detail::StringLanguage, detail::RecurrentEncoder, nn::LSTM);
SYMPOST_INSTANCE GrammarVAE load_model<GrammarVAE>(std::string_view, const std::string&);
SYMPOST_INSTANCE AnyVAE load_model<AnyVAE>(std::string_view, const std::string&);

}  // namespace sympost

#undef SYMPOST_VAE_INSTANCES
#undef SYMPOST_VAE_MEMBERS
#undef SYMPOST_INSTANCE
#undef SYMPOST_TEMPLATE
#endif
