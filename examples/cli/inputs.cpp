#include "inputs.hpp"

#include <iconv.h>

#include <algorithm>
#include <boost/interprocess/streams/bufferstream.hpp>
#include <cstdint>
#include <iostream>
#include <sstream>
#include <sympost/core/file.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/io/csv.hpp>
#include <sympost/io/csv/mentions.hpp>
#include <sympost/io/series.hpp>
#include <sympost/model/catalogue/proportions.hpp>
#include <utility>

#include "host.hpp"

namespace cli {
namespace {

std::string as_utf8(std::string bytes, const std::string& encoding, const std::string& source) {
  constexpr std::size_t longest_character = 4;
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw sympost::InputError({"--encoding"},
                              "'" + encoding + "' is unknown; iconv -l lists the names");
  }
  std::string text(longest_character * bytes.size(), '\0');
  char* from = bytes.data();
  char* to = text.data();
  std::size_t unread = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &unread, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  if (unread == 0) return text;
  const auto line = static_cast<std::size_t>(std::ranges::count(text, '\n')) + 1;
  throw sympost::InputError({source, line}, "is not " + encoding + " text");
}

/// Joins again what `--inputs` split at the comma in a heading such as "Mass, kg".
std::vector<std::string> input_names(const std::vector<std::string>& items,
                                     const sympost::Table& table) {
  std::vector<std::string> names;
  for (const std::string& item : items) {
    const std::string before = names.empty() ? "" : names.back() + ',';
    if (!names.empty() && table.contains(before + ' ' + item)) {
      names.back() += ", " + item;
    } else if (!names.empty() && table.contains(before + item)) {
      names.back() = before + item;
    } else {
      names.push_back(item);
    }
  }
  return names;
}

std::optional<std::string_view> hosted_file(const std::string& path) {
  if (current_host == nullptr || !current_host->files.contains(path)) return std::nullopt;
  return current_host->files.at(path);
}

sympost::Table read_table(const std::string& path, const Options& options) {
  if (const auto text = hosted_file(path)) {
    sympost::TableOptions plain = options.table;
    plain.delimiter = ',';
    plain.decimal = '.';
    plain.header = true;
    plain.skip = 0;
    plain.comments = false;
    boost::interprocess::ibufferstream stream(text->data(), text->size());
    return sympost::read_table(stream, plain, path);
  }
  if (!options.encoding.empty()) {
    std::istringstream text(as_utf8(read_text(path), options.encoding, source_name(path)));
    return sympost::read_table(text, options.table, source_name(path));
  }
  return path == "-" ? sympost::read_table(std::cin, options.table, source_name(path))
                     : sympost::read_table(path, options.table);
}

sympost::Dataset to_dataset(sympost::Table table, const sympost::CsvOptions& columns,
                            const Options& options) {
  auto data = sympost::to_dataset(std::move(table), columns);
  if (options.sigma) data.sigma.setConstant(data.y.size(), *options.sigma);
  return data;
}

/// Those of `score`'s formulas that are written out, unlike the names of models.
std::vector<std::string> written_formulas(const Options& options) {
  const auto given = read_catalogue(options);
  const sympost::Catalogue& catalogue =
      given ? *given : sympost::detail::catalogue_of_proportions();
  std::vector<std::string> formulas = options.formulas;
  std::erase_if(formulas, [&](const std::string& text) { return catalogue.find(text) != nullptr; });
  return formulas;
}

/// A named model takes whichever inputs there are, as a search does.
bool fits_only_written_formulas(const Options& options) {
  return options.command == "score" && written_formulas(options) == options.formulas;
}

/// Given formulas and the baselines' engines fit only the columns that they are told to.
bool takes_categories(const Options& options) {
  return options.command == "fit" && options.input_sigmas.empty() &&
         options.noise != "correlated" && options.engine != "ge" && options.engine != "genetic" &&
         options.engine != "sindy";
}

/// Every text in which the user may have named a column.
std::vector<std::string> formula_texts(const Options& options, std::size_t columns) {
  std::vector<std::string> texts = written_formulas(options);
  texts.insert(texts.end(), options.guesses.begin(), options.guesses.end());
  if (!options.formula_template.empty()) texts.push_back(options.formula_template);
  texts.insert(texts.end(), options.library.begin(), options.library.end());
  if (const auto grammar = read_grammar(options, columns)) {
    // No input has the last column's index, so only a range over all columns reaches it.
    const auto parts = sympost::detail::formula_parts(*grammar, columns - 1);
    texts.insert(texts.end(), parts.begin(), parts.end());
  }
  return texts;
}

/// The inputs that the results may depend on.
std::vector<std::string> needed_inputs(const Options& options, const sympost::Dataset& data) {
  if (!fits_only_written_formulas(options)) return data.names;
  sympost::detail::Mentions mentions;
  for (const std::string& text : options.formulas) mentions.add(text);
  const sympost::Vocabulary vocabulary(data.names);
  std::vector<std::string> names;
  for (std::size_t j = 0; j < data.names.size(); ++j) {
    if (mentions.names.contains(vocabulary.variables()[j]) || mentions.places.contains(j))
      names.push_back(data.names[j]);
  }
  return names.empty() ? data.names : names;
}

}  // namespace

std::string read_text(const std::string& path) {
  if (const auto text = hosted_file(path)) return std::string(*text);
  if (path != "-") return sympost::read_file(path);
  std::ostringstream text;
  text << std::cin.rdbuf();
  return std::move(text).str();
}

std::string source_name(const std::string& path) { return path == "-" ? "standard input" : path; }

sympost::Table read_rows(const Options& options) { return read_table(options.data, options); }

sympost::Dataset read_data(const Options& options) {
  sympost::Table table = read_rows(options);
  const sympost::CsvOptions columns{.target = options.target,
                                    .inputs = input_names(options.inputs, table),
                                    .sigma_column = options.sigma_column,
                                    .formulas = formula_texts(options, table.columns.size()),
                                    .formulas_only = fits_only_written_formulas(options),
                                    .group = options.group,
                                    .trials = options.trials,
                                    .input_sigmas = options.input_sigmas,
                                    .categories = takes_categories(options)};
  return to_dataset(std::move(table), columns, options);
}

std::optional<sympost::Dataset> read_test_data(const Options& options,
                                               const sympost::Dataset& data) {
  if (options.test.empty()) return std::nullopt;
  sympost::Table table = read_table(options.test, options);
  const std::string sigma = table.contains(data.sigma_name) ? data.sigma_name : "";
  const std::vector<std::string> needed = needed_inputs(options, data);
  sympost::CsvOptions columns{data.target, needed, sigma};
  columns.trials = data.trials_name;
  columns.formulas = sympost::Vocabulary(needed).variables();  // which keeps them numbers
  std::vector<sympost::TableColumn> categories;
  for (const sympost::Category& category : data.categories) {
    if (table.contains(category.name)) categories.push_back(table.column(category.name));
  }
  const std::vector<std::size_t> lines = table.lines;
  auto test = to_dataset(std::move(table), columns, options);
  for (const sympost::TableColumn& column : categories) {
    std::vector<std::string> levels;
    levels.reserve(test.lines.size());
    for (const std::size_t line : test.lines)
      levels.push_back(column.level(std::ranges::lower_bound(lines, line) - lines.begin()));
    test.add_category(column.name, levels);
  }
  if (needed != data.names) {
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(test.x.rows(), data.x.cols());
    for (Eigen::Index j = 0; j < test.x.cols(); ++j)
      all.col(std::ranges::find(data.names, needed[j]) - data.names.begin()) = test.x.col(j);
    test.x = std::move(all);
  }
  test.names = data.names;  // its headings may have units
  return test;
}

sympost::TimeSeries read_series(const Options& options) {
  sympost::Table table = read_rows(options);
  const sympost::SeriesOptions columns{.along = options.along,
                                       .states = input_names(options.states, table),
                                       .inputs = input_names(options.inputs, table),
                                       .group = options.group,
                                       .equations = options.equations};
  return sympost::to_time_series(std::move(table), columns);
}

std::optional<sympost::Grammar<std::string>> read_grammar(const Options& options,
                                                          std::size_t inputs) {
  const std::string& path = options.grammar;
  if (path.empty()) return std::nullopt;
  const std::string& text = options.grammar_text;
  return path.ends_with(".bnf") ? sympost::read_bnf(text, path, {.variables = inputs})
                                : sympost::read_nltk(text, path);
}

std::optional<sympost::Catalogue> read_catalogue(const Options& options) {
  if (options.catalogue.empty()) return std::nullopt;
  if (options.catalogue == "none") return sympost::Catalogue();
  return sympost::read_catalogue(options.catalogue_text, options.catalogue);
}

}  // namespace cli
