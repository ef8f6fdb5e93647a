#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <sstream>
#include <string>
#include <sympost/formula/read.hpp>
#include <sympost/model/catalogue.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// What a start may ask about an input, in this order.
inline constexpr std::array<std::string_view, 6> input_statistics{"low",  "high", "mid",
                                                                  "span", "peak", "half"};

/// A model of the catalogue, or a user's guess, read for one data set.
struct BoundModel {
  /// Throws with the model's place.
  BoundModel(const StandardModel& model, const std::string& source, const Vocabulary& data)
      : names(model.names), place(Place{source, model.line}.text()) {
    Vocabulary vocabulary({"x", "x1", "x2", "x3"}, data.operators());
    Formula written = read_formula(model.formula, vocabulary, place);
    fixed = names.empty() || !written.uses_any_column() ||
            names_columns(model, written, vocabulary, data);
    if (fixed) {
      vocabulary = data;
      written = read_formula(model.formula, vocabulary, place);
    }
    if (!written.uses_any_column()) {
      throw InputError({place}, "it uses no input; write x, or x1, x2 and x3, or a column's name");
    }
    refuse_fitted_e(written, vocabulary, place);
    constant_names = vocabulary.constant_names(written);
    take_form(written, data.constants().size());
    read_starts(model.starts, vocabulary);
  }

  /// The formula on these columns, one for each input.
  [[nodiscard]] Formula on(std::span<const std::size_t> assigned) const {
    std::vector<Node> code(form.code().begin(), form.code().end());
    for (Node& node : code) {
      if (node.op == Op::variable) node = Node::variable(assigned[node.index]);
    }
    return Formula(std::move(code));
  }

  /// A formula of this model, with its constants under their own names. They join the vocabulary,
  /// lengthened where they would name something else.
  [[nodiscard]] Formula named(const Formula& fitted, Vocabulary& vocabulary,
                              const std::vector<std::string>& avoided) const {
    std::vector<std::uint16_t> numbers;
    numbers.reserve(constant_names.size());
    for (const std::string& name : constant_names) {
      numbers.push_back(vocabulary.add_constant(
          vocabulary.unused(std::ranges::count(avoided, name) > 0 ? name + '_' : name)));
    }
    std::vector<Node> code(fitted.code().begin(), fitted.code().end());
    for (Node& node : code) {
      if (node.op == Op::constant) node.name = numbers[node.index];
    }
    return Formula(std::move(code));
  }

  static constexpr char hidden_mark = '#';  ///< begins the names of constants that recur

  std::vector<std::string> names;  ///< none for a guess
  std::string place;               ///< for messages
  bool fixed = false;              ///< to `columns`, where others stand for any
  /// Its inputs are numbered as they first appear. A constant of its own has a name only if it
  /// recurs, and then one of those that follow the data's vocabulary.
  Formula form;
  std::vector<std::size_t> columns;  ///< as they were written, by input
  std::size_t recurring = 0;         ///< constants
  std::vector<std::string> constant_names;
  /// A slot, and its start as a formula in each input's `input_statistics`.
  std::vector<std::pair<std::size_t, Formula>> starts;

 private:
  /// Whether a user's formula, such as `a*x/T`, is in the names of columns, of which one is x.
  static bool names_columns(const StandardModel& model, const Formula& written,
                            const Vocabulary& generic, const Vocabulary& data) {
    const auto is_column = [&](const std::string& name) {
      return data.find_variable(name).has_value();
    };
    for (std::size_t j = 0; j < generic.columns().size(); ++j) {
      if (written.uses(j) && !is_column(generic.columns()[j])) return false;
    }
    return std::ranges::any_of(generic.constants(), is_column) &&
           std::ranges::count(default_catalogue().models, model.formula, &StandardModel::formula) ==
               0;
  }

  /// A formula in the columns' names shares the `known` constants with the grammar.
  void take_form(const Formula& written, std::size_t known) {
    std::vector<Node> code(written.code().begin(), written.code().end());
    std::vector<std::uint16_t> names_by_slot;
    for (const Node& constant : written.constant_nodes()) {
      const bool recurs =
          constant.name != 0 && std::ranges::count(code, constant.name, &Node::name) > 1;
      const bool shared = fixed && constant.name <= known;
      names_by_slot.push_back(shared ? constant.name : recurs ? known + ++recurring : 0);
    }
    for (Node& node : code) {
      if (node.op == Op::constant) node.name = names_by_slot[node.index];
      if (node.op != Op::variable) continue;
      if (std::ranges::count(columns, node.index) == 0) columns.push_back(node.index);
      node = Node::variable(std::ranges::find(columns, node.index) - columns.begin());
    }
    form = Formula(std::move(code));
  }

  void read_starts(std::string text, const Vocabulary& written) {
    if (text.empty()) return;
    std::vector<std::string> statistics;
    for (const std::size_t column : columns) {
      for (const std::string_view statistic : input_statistics) {
        const std::string call = std::string(statistic) + '(' + written.variables()[column] + ')';
        statistics.push_back(std::string(statistic) + "_of_" + written.variables()[column]);
        for (auto at = text.find(call); at != std::string::npos; at = text.find(call, at)) {
          text.replace(at, call.size(), statistics.back());
        }
      }
    }
    const Vocabulary vocabulary(std::move(statistics), written.operators());
    std::istringstream items(text);
    for (std::string item; std::getline(items, item, ',');) {
      const std::size_t equals = item.find('=');
      const auto slot = std::ranges::find(constant_names, trimmed_text(item.substr(0, equals)));
      if (equals == std::string::npos || slot == constant_names.end()) {
        throw InputError({place},
                         "a start must be one of the formula's constants, = and a value, not " +
                             in_quotes(trimmed_text(item)));
      }
      starts.emplace_back(
          slot - constant_names.begin(),
          read_formula(item.substr(equals + 1), vocabulary, place + ", the start of " + *slot));
    }
  }
};

}  // namespace sympost::detail
