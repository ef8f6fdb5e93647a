#pragma once

#include <cmath>
#include <numeric>
#include <string>
#include <sympost/formula/print.hpp>
#include <sympost/model/catalogue/starts.hpp>
#include <vector>

namespace sympost::detail {

/// A model of a catalogue as a formula in the data's own names.
struct ModelOnData {
  std::string text;
  std::vector<double> starts;  ///< by slot; NaN where the catalogue has none
};

/// The model's inputs x1, x2 and x3 take the data's columns in their order.
inline ModelOnData model_on_data(const StandardModel& standard, const Catalogue& catalogue,
                                 const Dataset& data, const OperatorTable& operators) {
  Vocabulary vocabulary(data.names, operators);
  const BoundModel model(standard, catalogue.source, vocabulary);
  std::vector<std::size_t> columns = model.columns;
  if (!model.fixed) {
    if (columns.size() != data.names.size()) {
      throw InputError({data.source}, in_quotes(standard.names[0]) + " is " + standard.formula +
                                          ", which takes " + std::to_string(columns.size()) +
                                          " of the " + std::to_string(data.names.size()) +
                                          " inputs; choose the inputs, in its order");
    }
    for (std::size_t& column : columns) {
      column =
          std::ranges::count_if(model.columns, [&](std::size_t other) { return other < column; });
    }
  }
  const Formula start = ModelStarts(data, operators)(model, columns);
  const Formula named = model.named(start, vocabulary, {data.target, data.sigma_name});
  return {to_text(named, vocabulary, {.values = false}), start.constants()};
}

/// Throws for words that are no formula, and come near a model's name.
inline void refuse_near_name(const std::string& text, const Catalogue& catalogue) {
  if (text.find_first_of("+-*/^()") != std::string::npos) return;
  std::vector<std::string> names;
  for (const StandardModel& model : catalogue.models)
    names.insert(names.end(), model.names.begin(), model.names.end());
  if (const std::string hint = did_you_mean(text, names); !hint.empty())
    throw InputError({catalogue.source}, "it has no model called " + in_quotes(text) + hint);
}

}  // namespace sympost::detail
