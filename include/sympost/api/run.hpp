#pragma once

#include <algorithm>
#include <memory>
#include <sympost/api/declarations.hpp>
#include <sympost/core/compiled.hpp>
#include <sympost/posterior/make_posterior.hpp>
#include <sympost/search/engines/declarations.hpp>
#include <sympost/search/search.hpp>
#include <utility>

namespace sympost {

SYMPOST_API Search make_search(std::shared_ptr<const Problem> problem, const FitOptions& options) {
  constexpr double reading_share = 1.0 / 8;
  constexpr double most_reading_seconds = 0.5;
  const double seconds =
      options.seconds == 0 && options.evaluations == 0 ? default_seconds : options.seconds;
  return {std::move(problem),
          options.engine ? *options.engine : auto_engine(),
          {.seconds = seconds - std::min(most_reading_seconds, seconds * reading_share),
           .evaluations = options.evaluations,
           .seed = options.seed,
           .threads = options.threads,
           .islands = options.islands,
           .progress = options.progress,
           .checkpoint = options.checkpoint,
           .checkpoint_seconds = options.checkpoint_seconds,
           .resume = options.resume,
           .cluster = options.cluster}};
}

SYMPOST_API Posterior fit(Dataset data, const FitOptions& options) {
  const auto problem = make_problem(std::move(data), options);
  Search search = make_search(problem, options);
  return make_posterior(*problem, search.run(), {options.threads, options.linearise});
}

}  // namespace sympost
