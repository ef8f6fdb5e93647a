#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/io/report/wording.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <vector>

// A fitted system's figures in words, for the report and for programs that print their own tables.
namespace sympost {

/// One line for each state.
inline std::vector<std::string> noise_text(const FittedSystem& system) {
  std::vector<std::string> lines;
  for (const StateNoise& noise : system.noise) {
    std::string& text = lines.emplace_back(system.vocabulary->columns()[lines.size()] + ": ");
    if (std::isnan(noise.level)) {
      text += "not measured";
      continue;
    }
    const auto rounded = [](double value) { return rounded_to_error(value, value); };
    if (noise.link.identity()) {
      text += "a standard deviation of " + rounded(noise.level);
    } else {
      text += rounded(100 * noise.level) + "% of the value";
      if (noise.link.knee > 0) text += ", and at least " + rounded(noise.level * noise.link.knee);
    }
    if (noise.correlation != 0)
      text += ", correlated by " + detail::number_text(noise.correlation, 2) + " from row to row";
    text += "; RMSE " + rmse_text(noise.rmse);
  }
  return lines;
}

/// Where each trajectory begins, as a table with a heading: its name if there are several, the
/// time, and each state with its standard error.
inline std::vector<std::vector<std::string>> start_texts(const FittedSystem& system,
                                                         const SystemContents& posterior) {
  const bool several = posterior.trajectories.size() > 1;
  std::vector<std::vector<std::string>> rows(1);
  if (several) rows[0].push_back(posterior.group_name);
  rows[0].push_back(posterior.along);
  rows[0].insert(rows[0].end(), posterior.states.begin(), posterior.states.end());
  for (const SystemStart& start : system.starts) {
    if (start.trajectory + 1 < rows.size()) continue;  // a later piece of the same trajectory
    std::vector<std::string>& row = rows.emplace_back();
    if (several) row.push_back(posterior.trajectories[start.trajectory].name);
    row.push_back(detail::number_text(start.time, 10));
    for (Eigen::Index i = 0; i < start.values.size(); ++i) {
      const double sd = start.sd(i);
      row.push_back(rounded_to_error(start.values[i], sd) +
                    (sd > 0 ? " ± " + rounded_to_error(sd, sd) : ""));
    }
  }
  return rows;
}

}  // namespace sympost
