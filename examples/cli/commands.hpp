#pragma once

#include <string>
#include <vector>

#include "options.hpp"

namespace cli {

/// What `--engine` accepts.
std::vector<std::string> engine_names();

void run_fit(const Options& options);  ///< and `score`
void run_dynamics(const Options& options);
void run_predict(const Options& options);
void run_estimate(const Options& options);
void run_next(const Options& options);
void run_export(const Options& options);
void run_train(const Options& options);
void run_grammar(const Options& options);
void run_catalogue(const Options& options);

}  // namespace cli
