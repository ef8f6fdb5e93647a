#pragma once

// From data to a posterior, and from a posterior to files. With the target sympost::compiled it
// holds only values and declarations, and compiles in seconds. Engines and moves need `fit.hpp`.
#include <map>
#include <string>
#include <sympost/api/declarations.hpp>
#include <sympost/core/file.hpp>
#include <sympost/dynamics.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/io/csv.hpp>
#include <sympost/io/export.hpp>
#include <sympost/io/figure.hpp>
#include <sympost/io/json.hpp>
#include <sympost/io/report.hpp>
#include <sympost/io/series.hpp>
#include <sympost/io/systems.hpp>
#include <sympost/model/arrays.hpp>
#include <sympost/model/count_noise.hpp>
#include <sympost/model/shapes.hpp>
#include <sympost/posterior/estimate.hpp>
#include <sympost/posterior/level_table.hpp>
#include <sympost/posterior/next.hpp>
#include <sympost/posterior/test_errors.hpp>
#include <vector>

namespace sympost {

/// Fits the given formulas, or models of the catalogue by name, and compares them with one another.
/// `starts` has starting values for their named constants. They are equally probable beforehand
/// unless the options have a grammar, a template, operators or a cap on rules. The noise is even
/// and Gaussian unless they name another. The options of a search are ignored.
SYMPOST_API Posterior score(Dataset data, const std::vector<std::string>& formulas,
                            const FitOptions& options = {},
                            const std::map<std::string, double>& starts = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/api/score.hpp>
#include <sympost/fit.hpp>
#endif
