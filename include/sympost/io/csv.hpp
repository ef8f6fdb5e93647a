#pragma once

#include <filesystem>
#include <istream>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/table.hpp>
#include <sympost/model/dataset.hpp>

namespace sympost {

/// Gives a table's columns their parts. Each is freed once it is copied, so that the numbers are
/// never held twice.
SYMPOST_API Dataset to_dataset(Table table, const CsvOptions& options = {});

/// Reads a data file. Whatever was assumed or left out is in the result's notes and warnings.
inline Dataset read_csv(const std::filesystem::path& path, const CsvOptions& options = {}) {
  return to_dataset(read_table(path, options.table), options);
}

/// The same from a stream, such as standard input, which messages call `source`.
inline Dataset read_csv(std::istream& stream, const CsvOptions& options = {},
                        const std::string& source = "input") {
  return to_dataset(read_table(stream, options.table, source), options);
}

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/csv/to_dataset.hpp>
#endif
