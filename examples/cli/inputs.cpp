#include "inputs.hpp"

#include <iostream>
#include <sstream>
#include <sympost/core/file.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/io/csv.hpp>
#include <utility>

namespace cli {
namespace {

sympost::Table read_table(const std::string& path, const Options& options) {
  return path == "-" ? sympost::read_table(std::cin, options.table, source_name(path))
                     : sympost::read_table(path, options.table);
}

sympost::Dataset to_dataset(sympost::Table table, const sympost::CsvOptions& columns,
                            const Options& options) {
  auto data = sympost::to_dataset(std::move(table), columns);
  if (options.sigma) data.sigma.setConstant(data.y.size(), *options.sigma);
  return data;
}

}  // namespace

std::string read_text(const std::string& path) {
  if (path != "-") return sympost::read_file(path);
  std::ostringstream text;
  text << std::cin.rdbuf();
  return std::move(text).str();
}

std::string source_name(const std::string& path) { return path == "-" ? "standard input" : path; }

sympost::Table read_rows(const Options& options) { return read_table(options.data, options); }

sympost::Dataset read_data(const Options& options) {
  return to_dataset(read_rows(options), {options.target, options.inputs, options.sigma_column},
                    options);
}

std::optional<sympost::Dataset> read_test_data(const Options& options,
                                               const sympost::Dataset& data) {
  if (options.test.empty()) return std::nullopt;
  sympost::Table table = read_table(options.test, options);
  const std::string sigma = table.contains(data.sigma_name) ? data.sigma_name : "";
  return to_dataset(std::move(table), {data.target, data.names, sigma}, options);
}

std::optional<sympost::Grammar<std::string>> read_grammar(const Options& options,
                                                          std::size_t inputs) {
  const std::string& path = options.grammar;
  if (path.empty()) return std::nullopt;
  const std::string text = sympost::read_file(path);
  return path.ends_with(".bnf") ? sympost::read_bnf(text, path, {.variables = inputs})
                                : sympost::read_nltk(text, path);
}

}  // namespace cli
