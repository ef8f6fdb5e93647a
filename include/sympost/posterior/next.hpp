#pragma once

#include <cstddef>
#include <sympost/core/compiled.hpp>
#include <sympost/posterior/derived/suggestion.hpp>
#include <sympost/posterior/posterior.hpp>
#include <vector>

namespace sympost {

/// The candidate rows that would best tell the probable formulas apart, in the order to measure
/// them. A row may come twice. Where no formula has a rival, they are those that best fix its
/// constants. `candidates` and `options` are as for `Posterior::predict`.
SYMPOST_API std::vector<Suggestion> next_measurements(const Posterior& posterior,
                                                      const Eigen::MatrixXd& candidates,
                                                      std::size_t count = 1,
                                                      const PredictOptions& options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/posterior/derived/planner.hpp>
#endif
