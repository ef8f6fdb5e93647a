#pragma once

#include <fmt/format.h>

#include <optional>
#include <string>
#include <sympost/model/dataset.hpp>
#include <sympost/posterior/posterior.hpp>

#include "baselines.hpp"
#include "options.hpp"

namespace cli {

/// All that a fit has to show.
struct Results {
  const Options& options;
  const sympost::Dataset& data;
  const std::optional<sympost::Dataset>& test;
  const sympost::Posterior& posterior;
  const Evolution& evolution;

  /// The command that repeats the run. No count repeats a hurried one.
  [[nodiscard]] std::string command() const {
    if (options.command != "fit") return options.repeat;
    const sympost::RunRecord& run = posterior.diagnostics().run;
    return run.thoroughness < 1
               ? fmt::format("{} --time {}", options.repeat, options.seconds)
               : fmt::format("{} --evaluations {}", options.repeat, run.evaluations);
  }
};

/// The table for standard output.
std::string summary(const Results& results);

}  // namespace cli
