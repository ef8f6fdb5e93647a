#pragma once

#include <sympost/core/compiled.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/posterior/findings.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>

namespace sympost {

/// Reads the posterior from a search's ledgers: counts each formula's prior mass, refits the
/// leaders, merges spellings of one family and checks the run. Throws if no formula has evidence.
SYMPOST_API Posterior make_posterior(const Problem& problem, const Findings& findings,
                                     PosteriorOptions options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/posterior/families/posterior_reader.hpp>
#endif
