#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <sympost/grammar/grammar.hpp>
#include <sympost/io/table.hpp>
#include <sympost/model/catalogue.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/time_series.hpp>

#include "options.hpp"

namespace cli {

/// A file's bytes, or those of standard input for "-".
std::string read_text(const std::string& path);
/// What messages call that file.
std::string source_name(const std::string& path);

sympost::Table read_rows(const Options& options);
sympost::Dataset read_data(const Options& options);
/// The same columns as the data's, from the file of `--test`.
std::optional<sympost::Dataset> read_test_data(const Options& options,
                                               const sympost::Dataset& data);

/// That of `dynamics`.
sympost::TimeSeries read_series(const Options& options);

/// The grammar of `--grammar`. PonyGE2's notation can ask for the number of inputs.
std::optional<sympost::Grammar<std::string>> read_grammar(const Options& options,
                                                          std::size_t inputs);

/// That of `--catalogue`, which is empty for "none".
std::optional<sympost::Catalogue> read_catalogue(const Options& options);

}  // namespace cli
