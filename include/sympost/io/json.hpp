#pragma once

#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/io/json/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/test_errors.hpp>

namespace sympost {

/// The posterior as a result file, which docs/posterior.md describes. Numbers that are not finite
/// become null, and bytes that are not UTF-8 become U+FFFD.
SYMPOST_API std::string to_json(const Posterior& posterior, const JsonOptions& options = {});

/// Reads what `to_json` wrote; `source` names it in messages. The posterior has the formulas that
/// were listed, at least 20 if there were as many, and all that its predictions need. If the fit
/// had functions or a forward model of your own, pass them.
SYMPOST_API Posterior read_result(std::string_view text, const std::string& source,
                                  OperatorTable operators = {}, AnyForwardModel forward = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/json/reader.hpp>
#include <sympost/io/json/writer.hpp>
#endif
