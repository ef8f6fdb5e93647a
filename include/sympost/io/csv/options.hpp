#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <variant>
#include <vector>

namespace sympost {

/// A file beyond any of these is refused as soon as the reader gets there.
struct TableLimits {
  std::size_t rows = 50'000'000;
  std::size_t columns = 10'000;
  std::size_t cells = 250'000'000;
  std::size_t line_bytes = 1'000'000;
};

/// How a file is laid out. What is left unset is worked out from the file; a file that could be
/// read in two ways is refused, with the option that would settle it.
struct TableOptions {
  std::optional<char> delimiter;  ///< ' ' stands for any run of spaces and tabs
  std::optional<char> decimal;    ///< '.' or ','
  std::optional<bool> header;     ///< whether the first row after `skip` names the columns
  std::size_t skip = 0;           ///< lines to ignore at the top, blank ones included
  TableLimits limits;
  std::optional<bool> comments;      ///< whether a line that starts with #, // or % is one
  std::optional<bool> packed_dates;  ///< whether a column of numbers such as 20240131 holds dates
  bool keep_summaries = false;       ///< rows such as "Total"
  bool keep_fill_values = false;     ///< such as −999, as numbers
  bool keep_empty_rows = false;      ///< between the others, so that rows line up with the file's

  void validate() const {
    detail::require(!decimal || decimal == '.' || decimal == ',', "--decimal must be '.' or ','");
    detail::require(!delimiter || std::string_view(",;\t |:").find(*delimiter) != std::string::npos,
                    "--delimiter must be a comma, a semicolon, a tab, a space, '|' or ':'");
  }
};

/// An input's standard deviation, or the column that holds it.
using InputSigma = std::variant<double, std::string>;

/// Which columns play which part.
struct CsvOptions {
  std::string target;               ///< if empty, the last column of numbers
  std::vector<std::string> inputs;  ///< if empty, every other column of numbers
  std::string sigma_column;         ///< the target's error bars, as standard deviations
  TableOptions table;
  /// That will be fitted. A column that one names is an input, or else an error.
  std::vector<std::string> formulas;
  /// Whether no others will be, so that no row need be lost to a column that none names.
  bool formulas_only = false;
  std::string group;                               ///< text or numbers that tell runs apart
  std::string trials;                              ///< of which the target counts the successes
  std::map<std::string, InputSigma> input_sigmas;  ///< by input
  /// Whether a column of a few names that recur is a category without being among `inputs`.
  bool categories = true;
};

}  // namespace sympost
