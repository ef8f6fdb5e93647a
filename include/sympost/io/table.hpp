#pragma once

#include <filesystem>
#include <fstream>
#include <istream>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/file.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/options.hpp>

namespace sympost {

/// Reads delimited text in one pass; docs/data-files.md lists the forms. `source` names the stream
/// in messages.
SYMPOST_API Table read_table(std::istream& stream, const TableOptions& options = {},
                             const std::string& source = "input");

inline Table read_table(const std::filesystem::path& path, const TableOptions& options = {}) {
  std::ifstream file = detail::open_to_read(path);
  return read_table(file, options, path.string());
}

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/io/csv/table_reader.hpp>
#endif
