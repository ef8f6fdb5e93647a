// The only file that compiles the search. It seldom changes.
#include "laws.hpp"

#include <sympost/fit.hpp>

sympost::Posterior find_laws(const sympost::Dataset& data, std::uint64_t evaluations) {
  return sympost::fit(data, {.evaluations = evaluations});
}
