#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

// The layout of what is printed for people.
namespace cli {

using Cells = std::vector<std::string>;

/// In characters, not in bytes.
inline std::size_t width_of(std::string_view cell) {
  return std::ranges::count_if(cell, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
}

/// Indented columns, aligned to the right except for the last. The first row is the heading.
inline std::string aligned(const std::vector<Cells>& rows) {
  std::vector<std::size_t> widths(rows[0].size());
  for (const Cells& row : rows) {
    for (std::size_t j = 0; j + 1 < row.size(); ++j)
      widths[j] = std::max(widths[j], width_of(row[j]));
  }
  std::string text;
  for (const Cells& row : rows) {
    for (std::size_t j = 0; j < row.size(); ++j) text += fmt::format("  {:>{}}", row[j], widths[j]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

/// Lines with a label before the first.
inline std::string labelled(std::string_view label, const Cells& lines) {
  std::string text;
  for (const std::string& line : lines) {
    text += fmt::format("{:<11}{}\n", text.empty() ? label : "", line);
  }
  return text;
}

}  // namespace cli
