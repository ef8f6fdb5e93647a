#pragma once

#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/report/options.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/posterior/posterior.hpp>

namespace sympost {

/// An SVG figure of the data with the leading curves and the posterior's bands; or, if several
/// inputs matter, of observed against predicted values.
SYMPOST_API std::string to_figure(const Posterior& posterior, const Dataset& data,
                                  const FigureOptions& options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/report/plots.hpp>
#endif
