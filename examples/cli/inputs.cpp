#include "inputs.hpp"

#include <iostream>
#include <sstream>
#include <sympost/core/file.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/io/csv.hpp>

namespace cli {
namespace {

sympost::Dataset read_dataset(const std::string& path, const sympost::CsvOptions& columns,
                              const Options& options) {
  auto data = path == "-" ? sympost::read_csv(std::cin, columns, source_name(path))
                          : sympost::read_csv(path, columns);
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

sympost::Table read_rows(const Options& options) {
  return options.data == "-" ? sympost::read_table(std::cin, options.table, source_name("-"))
                             : sympost::read_table(options.data, options.table);
}

sympost::Dataset read_data(const Options& options) {
  return read_dataset(
      options.data, {options.target, options.inputs, options.sigma_column, options.table}, options);
}

std::optional<sympost::Dataset> read_test_data(const Options& options,
                                               const sympost::Dataset& data) {
  if (options.test.empty()) return std::nullopt;
  return read_dataset(options.test, {data.target, data.names, data.sigma_name, options.table},
                      options);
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
