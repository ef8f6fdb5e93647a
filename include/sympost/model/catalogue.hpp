#pragma once

#include <algorithm>
#include <cstddef>
#include <sstream>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/core/suggest.hpp>
#include <sympost/model/catalogue/text.hpp>
#include <vector>

namespace sympost {

/// A family of curves that has a name.
struct StandardModel {
  std::vector<std::string> names;  ///< the one that results show, and its synonyms
  /// Its inputs are x, or x1, x2 and x3, which stand for any columns, or else columns by name. Any
  /// other name is a constant.
  std::string formula;
  /// Such as `K=mid(x), n=2`; docs/catalogue.md lists the statistics of an input.
  std::string starts;
  std::size_t line = 0;
};

/// What experts expect before they see the data (Pei, 2025). The prior on formulas is a mixture of
/// these models and the grammar.
struct Catalogue {
  std::vector<StandardModel> models;
  std::string source = "the catalogue";
  /// Of the prior. A small share gives most of the gain, and a large one misleads wherever the law
  /// is not listed.
  double share = 1.0 / 6;

  /// By any of its names, whatever their case, dashes and apostrophes; null if there is none.
  [[nodiscard]] const StandardModel* find(std::string_view name) const {
    const std::string wanted = plain(name);
    for (const StandardModel& model : models) {
      if (std::ranges::find(model.names, wanted, plain) != model.names.end()) return &model;
    }
    return nullptr;
  }

  /// A model's names, with the one that was asked for in front.
  static std::vector<std::string> names_with_first(const StandardModel& model,
                                                   std::string_view name) {
    std::vector<std::string> names = model.names;
    const auto asked = std::ranges::find(names, plain(name), plain);
    if (asked != names.end()) std::rotate(names.begin(), asked, asked + 1);
    return names;
  }

 private:
  static std::string plain(std::string_view name) {
    std::string text = detail::ascii_lower(name);
    for (const std::string_view mark : {"–", "—", "’", "-", "'", " "}) {
      for (auto at = text.find(mark); at != std::string::npos; at = text.find(mark, at)) {
        text.erase(at, mark.size());
      }
    }
    return text;
  }
};

namespace detail {

inline std::string trimmed_text(std::string_view text) {
  constexpr std::string_view space = " \t\r";
  text.remove_prefix(std::min(text.size(), text.find_first_not_of(space)));
  return std::string(text.substr(0, text.find_last_not_of(space) + 1));
}

}  // namespace detail

/// Reads lines of the form `Name; Synonym: formula | constant=start, …`, where `#` begins a
/// comment. The formulas are checked when they meet the data.
inline Catalogue read_catalogue(std::string_view text,
                                const std::string& source = "the catalogue") {
  constexpr std::size_t most_models = 10'000;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  Catalogue catalogue{.source = source};
  std::istringstream lines{std::string(text)};
  std::size_t number = 0;
  for (std::string line; std::getline(lines, line);) {
    const auto check = [&, place = Place{source, ++number}](bool holds, const std::string& cause) {
      if (!holds) throw InputError(place, cause);
    };
    line = detail::trimmed_text(line.substr(0, line.find('#')));
    if (line.empty()) continue;
    const std::size_t bar = std::min(line.find('|'), line.size());
    const std::size_t colon = line.rfind(':', bar);
    check(colon != std::string::npos,
          "expected a name, a colon and a formula, as in 'Line: a + b*x'");
    StandardModel model{.formula = detail::trimmed_text(line.substr(colon + 1, bar - colon - 1)),
                        .starts = detail::trimmed_text(line.substr(std::min(bar + 1, line.size()))),
                        .line = number};
    std::istringstream names(line.substr(0, colon) + ';');
    for (std::string name; std::getline(names, name, ';');) {
      model.names.push_back(detail::trimmed_text(name));
      check(!model.names.back().empty(), "a name is empty");
    }
    check(catalogue.models.size() < most_models, "there are more than 10000 models");
    catalogue.models.push_back(std::move(model));
  }
  if (catalogue.models.empty()) throw InputError({source}, "it holds no model");
  return catalogue;
}

/// The built-in catalogue, in the form that `read_catalogue` takes.
inline std::string_view default_catalogue_text() { return detail::catalogue_text.substr(1); }

inline const Catalogue& default_catalogue() {
  static const Catalogue catalogue =
      read_catalogue(default_catalogue_text(), "the built-in catalogue");
  return catalogue;
}

}  // namespace sympost
