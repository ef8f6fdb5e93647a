#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/mentions.hpp>
#include <vector>

namespace sympost::detail {

/// The columns that formulas name. Any other name in a formula is fitted, so none that means a
/// column may go unnoticed.
class NamedColumns {
 public:
  /// `usual` would be the inputs without formulas, and `outputs` are the target and its error bars.
  NamedColumns(const Table& table, const std::vector<std::string>& formulas,
               const std::vector<std::size_t>& usual, const std::vector<std::size_t>& outputs)
      : table_(&table), outputs_(outputs) {
    if (formulas.empty()) return;
    const std::vector<std::string> headings = table.names();
    for (const std::string& text : formulas) {
      const auto heading = std::ranges::find(headings, text);  // as a grammar's terminal may be
      if (heading == headings.end() || is_identifier(text) || is_digit(text[0])) {
        mentions_.add(text);
      } else {
        columns_.insert(heading - headings.begin());
      }
    }
    std::erase_if(mentions_.names, [&](const std::string& name) {
      return name == "pi" || name == "var" || name == "const" || operators_.reserves(name);
    });
    std::map<std::string, std::size_t> by_alias = aliases_of(usual);
    by_alias.merge(aliases_of(all_but({})));
    for (const auto& [alias, j] : by_alias) {
      if (!mentions_.names.contains(alias)) continue;
      named_as_.emplace(alias, j);
      columns_.insert(j);
    }
    for (const auto& [alias, j] : by_alias) refuse_near_name(alias, j);
    for (const std::size_t j : columns_) refuse_unusable(j);
  }

  [[nodiscard]] const std::set<std::size_t>& columns() const { return columns_; }

  /// Adds the columns that must be inputs for x[i] to count as PonyGE2 does: by place in the file.
  void count_places() {
    if (mentions_.places.empty()) return;
    std::vector<std::size_t> counted = all_but(outputs_);
    const auto is_text = [&](std::size_t j) {
      const TableColumn& column = table_->columns[j];
      return !column.problem.empty() && column.kind != TableColumn::Kind::faulty;
    };
    // An index that would fall on a column of text was not meant to count such columns.
    if (std::ranges::any_of(mentions_.places, [&](std::size_t place) {
          return place < counted.size() && is_text(counted[place]);
        })) {
      std::erase_if(counted, is_text);
    }
    const std::size_t last = *mentions_.places.rbegin();
    for (std::size_t place = 0; place <= last && place < counted.size(); ++place) {
      if (is_text(counted[place])) {
        throw InputError({table_->source},
                         "x[" + std::to_string(last) + "] may or may not count column " +
                             heading(counted[place]) +
                             ", which has no numbers; list the columns that count with --inputs");
      }
      columns_.insert(counted[place]);
    }
  }

  /// Throws unless each name means the same column among these inputs.
  void check(const std::vector<std::size_t>& inputs) const {
    for (const std::size_t j : columns_) {
      if (std::ranges::count(inputs, j) > 0) continue;
      throw InputError({table_->source}, "a formula names column " + heading(j) +
                                             ", which --inputs leaves out; add it there, or give "
                                             "the constant another name");
    }
    if (named_as_.empty()) return;
    for (const auto& [alias, j] : aliases_of(inputs)) {
      const auto named = std::ranges::find(named_as_, j, [](auto& entry) { return entry.second; });
      if (named == named_as_.end() || named->first == alias) continue;
      throw InputError({table_->source}, "among these inputs, column " + heading(j) +
                                             " is called " + alias + ", not " + named->first +
                                             "; fix the inputs with --inputs");
    }
  }

 private:
  [[nodiscard]] std::string heading(std::size_t j) const {
    return in_quotes(table_->columns[j].name);
  }

  [[nodiscard]] std::vector<std::size_t> all_but(const std::vector<std::size_t>& left_out) const {
    std::vector<std::size_t> rest;
    for (std::size_t j = 0; j < table_->columns.size(); ++j) {
      if (std::ranges::count(left_out, j) == 0) rest.push_back(j);
    }
    return rest;
  }

  [[nodiscard]] std::map<std::string, std::size_t> aliases_of(
      const std::vector<std::size_t>& inputs) const {
    std::vector<std::string> names;
    names.reserve(inputs.size());
    for (const std::size_t j : inputs) names.push_back(table_->columns[j].name);
    const Vocabulary vocabulary(std::move(names), operators_);
    std::map<std::string, std::size_t> aliases;
    for (std::size_t i = 0; i < inputs.size(); ++i) aliases[vocabulary.variables()[i]] = inputs[i];
    return aliases;
  }

  /// `T` beside a column `T (K)` is clearly a constant only where `T_K` is used too.
  void refuse_near_name(const std::string& alias, std::size_t j) const {
    if (columns_.contains(j) || std::ranges::count(outputs_, j) > 0) return;
    const std::string& name = table_->columns[j].name;
    const std::string near = alias_stem(without_unit(name, operators_), j);
    if (!mentions_.names.contains(near) || named_as_.contains(near)) return;
    throw InputError({table_->source}, in_quotes(near) + " in a formula could be column " +
                                           heading(j) + " or a constant; write " + alias +
                                           " for the column, or give the constant another name");
  }

  void refuse_unusable(std::size_t j) const {
    if (std::ranges::count(outputs_, j) > 0) {
      throw InputError({table_->source},
                       heading(j) +
                           " names the target or its error bars, so it cannot stand in a formula; "
                           "give the constant another name, or see --target");
    }
    const std::string& problem = table_->columns[j].problem;
    if (problem.empty()) return;
    throw InputError(problem + " (a formula names the column; a constant needs another name)");
  }

  const Table* table_;
  std::vector<std::size_t> outputs_;
  OperatorTable operators_;
  Mentions mentions_;
  std::map<std::string, std::size_t> named_as_;
  std::set<std::size_t> columns_;
};

}  // namespace sympost::detail
