#pragma once

#include <filesystem>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/csv/series_options.hpp>
#include <sympost/io/table.hpp>
#include <sympost/model/time_series.hpp>

namespace sympost {

/// Gives a table's columns their parts in a time series. An empty cell is a gap.
SYMPOST_API TimeSeries to_time_series(Table table, const SeriesOptions& options);

/// Reads a data file. Whatever was assumed or left out is in the result's notes and warnings.
inline TimeSeries read_time_series(const std::filesystem::path& path,
                                   const SeriesOptions& options) {
  return to_time_series(read_table(path, options.table), options);
}

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/csv/to_time_series.hpp>
#endif
