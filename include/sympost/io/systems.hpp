#pragma once

// From a posterior over differential equations to files, and back.
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/io/json/options.hpp>
#include <sympost/io/report/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <variant>
#include <vector>

namespace sympost {

/// The posterior as a result file, which docs/posterior.md describes. It takes no test data.
SYMPOST_API std::string to_json(const SystemPosterior& posterior, const JsonOptions& options = {});

/// Reads what that wrote, with all its systems; `source` names it in messages. If the fit had
/// functions of your own, pass them.
SYMPOST_API SystemPosterior read_systems(std::string_view text, const std::string& source,
                                         const OperatorTable& operators = {});

/// Reads the result of `fit`, `score` or `dynamics`, whichever it is.
SYMPOST_API std::variant<Posterior, SystemPosterior> read_any_result(
    std::string_view text, const std::string& source, const OperatorTable& operators = {});

/// One HTML page with the equations, each state's trajectories and a phase portrait. It has no
/// script and needs no other file.
SYMPOST_API std::string to_report(const SystemPosterior& posterior, const TimeSeries& data,
                                  const ReportOptions& options = {});

/// Each state's derivative, with the constants rounded to their uncertainty.
SYMPOST_API std::vector<std::string> readable_texts(const FittedSystem& system);

/// A Python module with the function `rates` for SciPy's `solve_ivp`, and the first trajectory's
/// `start` and `start_time`. Inputs are further arguments: numbers, or functions of the time.
SYMPOST_API std::string export_scipy(const FittedSystem& system);

/// C++ source of the same for Boost.Odeint: the class `Rates`, whose members are the inputs.
SYMPOST_API std::string export_odeint(const FittedSystem& system);

/// Aligned equations for LaTeX's math mode, with each constant rounded to its uncertainty.
SYMPOST_API std::string export_latex_system(const FittedSystem& system);

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/export/systems.hpp>
#include <sympost/io/json/system_reader.hpp>
#include <sympost/io/json/system_writer.hpp>
#include <sympost/io/report/system_page.hpp>
#endif
