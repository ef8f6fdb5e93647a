#pragma once

#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/figure.hpp>
#include <sympost/io/report/options.hpp>

namespace sympost {

/// One HTML page on a posterior and the data behind it. It has no script and needs no other file.
SYMPOST_API std::string to_report(const Posterior& posterior, const Dataset& data,
                                  const ReportOptions& options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/report/page.hpp>
#endif
