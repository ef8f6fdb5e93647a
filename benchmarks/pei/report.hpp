#pragma once

#include <fmt/format.h>

#include <string>
#include <sympost/core/file.hpp>
#include <vector>

#include "../registry.hpp"
#include "results.hpp"

// What every one of Pei's experiments writes, and how it becomes a benchmark.
namespace pei::reports {

struct Report {
  std::string tables;
  std::string figure;  ///< empty if there is none
};

using Arguments = std::vector<std::string>;

inline constexpr auto other_colour = "#f0e442";
inline constexpr auto invalid_colour = "#bbb";

inline std::string row(const std::vector<std::string>& cells) {
  std::string text = "|";
  for (const std::string& cell : cells) text += " " + cell + " |";
  return text + "\n";
}

inline std::string heading(const std::vector<std::string>& cells) {
  return "\n" + row(cells) + row(std::vector<std::string>(cells.size(), "---"));
}

inline bench::Registration experiment(const std::string& name, const std::string& summary,
                                      Report (*make)(const Session&, const Arguments&)) {
  return {name, summary, [=](const bench::Settings& settings) {
            Session session{settings.quick, settings.threads,
                            settings.arguments.empty() ? "build/pei" : settings.arguments[0]};
            if (settings.quick) session.folder /= "quick";
            const Report report = make(session, settings.arguments);
            sympost::write_file(session.folder / (name + ".md"), report.tables);
            if (!report.figure.empty()) {
              sympost::write_file(session.folder / (name + ".svg"), report.figure);
            }
            fmt::print(
                "{}\nTables and figures are in {}; delete its folder runs to measure again.\n",
                report.tables, session.folder.string());
          }};
}

}  // namespace pei::reports
