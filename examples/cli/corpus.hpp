#pragma once

#include <string>
#include <sympost/grammar/grammar.hpp>
#include <vector>

#include "options.hpp"

namespace cli {

/// The derivations of the formulas in the file of `--corpus`. Those that the grammar cannot derive
/// are left out with a warning.
std::vector<sympost::Derivation> read_corpus(const Options& options,
                                             const sympost::Grammar<std::string>& grammar);

}  // namespace cli
