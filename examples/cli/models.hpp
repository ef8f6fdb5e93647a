#pragma once

#include <sympost/io/report/options.hpp>
#include <sympost/posterior/posterior.hpp>

#include "options.hpp"

namespace sympost {
class LatentModel;
class Prior;
}  // namespace sympost

namespace cli {

/// Where draws from the prior and the leading formulas lie in the latent space of `--model`, or of
/// the built-in model. Empty if neither knows the grammar.
sympost::LatentMap latent_map(const Options& options, const sympost::Prior& prior,
                              const sympost::Posterior& posterior);

/// That of `--model`, or none.
sympost::LatentModel read_model(const Options& options);

}  // namespace cli
