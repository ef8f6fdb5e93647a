#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <numeric>
#include <optional>
#include <string>
#include <sympost/formula/read.hpp>
#include <sympost/model/catalogue.hpp>
#include <sympost/model/data/headings.hpp>
#include <sympost/model/rates/system.hpp>
#include <sympost/model/time_series.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Reads the user's equations into a scheme for each choice among rivals.
class SchemeReader {
 public:
  /// The data must outlive it.
  SchemeReader(const std::vector<std::string>& entries, const TimeSeries& data,
               const OperatorTable& operators, bool uses_time)
      : data_(&data), states_(data.states), vocabulary_(columns(), operators) {
    for (const std::string& entry : entries) add_entry(entry);
    if (states_.size() > max_states) {
      throw InputError({data.source}, "there are " + std::to_string(states_.size()) +
                                          " states, and a system has at most " +
                                          std::to_string(max_states) + "; name those that matter");
    }
    vocabulary_ = Vocabulary(columns(), operators);
    for (std::size_t j = 0; j + (uses_time ? 0 : 1) < vocabulary_.columns().size(); ++j) {
      if (j < data.states.size() || j >= states_.size()) searched_columns_.push_back(j);
    }
  }

  /// The measured ones first.
  [[nodiscard]] const std::vector<std::string>& states() const { return states_; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }

  [[nodiscard]] std::optional<std::size_t> column_named(const std::string& name) const {
    if (const auto column = vocabulary_.find_variable(name)) return column;
    return find_heading(name, vocabulary_.columns());
  }

  [[nodiscard]] std::vector<Scheme> schemes() const {
    std::vector<Entry> choices(1);
    for (const std::vector<Entry>& rivals : rivals_) {
      require(choices.size() * rivals.size() <= max_schemes,
              "the rival equations make more than 256 systems; join those that belong together "
              "with ';'");
      std::vector<Entry> longer;
      for (const Entry& choice : choices) {
        for (const Entry& rival : rivals)
          longer.emplace_back(choice).insert(rival.begin(), rival.end());
      }
      choices = std::move(longer);
    }
    std::vector<Scheme> all;
    all.reserve(choices.size());
    for (const Entry& choice : choices) all.push_back(scheme_of(choice));
    return all;
  }

 private:
  static constexpr std::size_t max_schemes = 256;

  struct Written {
    std::string text;   ///< with blanks up to the derivative, so that a mistake keeps its column
    std::string place;  ///< for messages
  };
  using Entry = std::map<std::size_t, Written>;  ///< by state

  [[nodiscard]] std::vector<std::string> columns() const {
    std::vector<std::string> all = states_;
    all.insert(all.end(), data_->inputs.begin(), data_->inputs.end());
    all.push_back(data_->along);
    return all;
  }

  static std::vector<std::string> split(const std::string& text, char mark) {
    std::vector<std::string> parts;
    for (std::size_t begin = 0; begin <= text.size();) {
      const std::size_t end = std::min(text.find(mark, begin), text.size());
      parts.push_back(trimmed_text(text.substr(begin, end - begin)));
      begin = end + 1;
    }
    return parts;
  }

  /// It may be written as `x`, `x'` or `dx/dt`. A new name is an unobserved state.
  std::size_t state_named(std::string name, const std::string& place) {
    const std::size_t bar = name.rfind("/d");
    if (!column_named(name) && name.ends_with('\'')) {
      name.pop_back();
    } else if (!column_named(name) && name.starts_with('d') && bar != std::string::npos) {
      name = name.substr(1, bar - 1);
    }
    const auto column = column_named(name);
    if (column && *column < data_->states.size()) return *column;
    if (column) {
      throw InputError({place}, in_quotes(name) + " is an input or the time, and has no equation");
    }
    for (const std::string& own : data_->states) {
      if (ascii_lower(own) == ascii_lower(name))
        throw InputError(
            {place}, in_quotes(name) + " is not a column; did you mean " + in_quotes(own) + "?");
    }
    if (!is_identifier(name)) throw InputError({place}, in_quotes(name) + " cannot name a state");
    if (std::ranges::count(states_, name) == 0) states_.push_back(name);
    return std::ranges::find(states_, name) - states_.begin();
  }

  void add_entry(const std::string& text) {
    Entry entry;
    for (std::string equation : split(text, ';')) {
      if (equation.empty() && !entry.empty()) continue;
      const std::string place = "the equation " + in_quotes(equation);
      const std::size_t sign = equation.find('=');
      if (sign == std::string::npos) throw InputError({place}, "write it as state = derivative");
      const std::size_t state = state_named(trimmed_text(equation.substr(0, sign)), place);
      equation.replace(0, sign + 1, sign + 1, ' ');
      if (!entry.emplace(state, Written{equation, place}).second)
        throw InputError({place}, "its state already has an equation before the ';'");
    }
    std::vector<Entry> rivals;
    std::erase_if(rivals_, [&](const std::vector<Entry>& group) {
      const auto overlaps = [&](const Entry& other) {
        return std::ranges::any_of(other, [&](auto& own) { return entry.contains(own.first); });
      };
      if (std::ranges::none_of(group, overlaps)) return false;
      if (!rivals.empty()) {
        throw InputError({"the equations " + in_quotes(text)},
                         "they rival equations that were given apart; join those with ';'");
      }
      rivals = group;
      return true;
    });
    rivals.push_back(std::move(entry));
    rivals_.push_back(std::move(rivals));
  }

  [[nodiscard]] bool unknown(const std::string& name) const {
    const auto& operators = vocabulary_.operators();
    const bool function =
        operators.find(name) != nullptr || name == "ln" ||
        (name.starts_with("arc") && operators.find("a" + name.substr(3)) != nullptr);
    return !function && vocabulary_.unused(name) == name;
  }

  /// Replaces each call of an unknown name by that name alone, and lists it among the holes.
  void take_holes(Written& equation, std::vector<std::string>& names, Scheme& scheme) const {
    std::string& text = equation.text;
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = std::max(end, begin + 1)) {
      for (end = begin; end < text.size() && is_name_part(text[end]);) ++end;
      const std::string name = text.substr(begin, end - begin);
      const std::size_t open = std::min(text.find_first_not_of(' ', end), text.size());
      if (!is_identifier(name) || text[open] != '(' || !unknown(name)) continue;
      const auto fail = [&](const std::string& cause) {
        throw InputError({equation.place}, "the hole " + in_quotes(name) + " " + cause);
      };
      if (vocabulary_.operators().find(ascii_lower(name)) != nullptr)
        fail("is named like a function; did you mean " + in_quotes(ascii_lower(name)) + "?");
      const std::size_t close = text.find(')', open);
      if (close == std::string::npos) fail("lacks its ')'");
      std::vector<std::size_t> arguments;
      for (const std::string& argument : split(text.substr(open + 1, close - open - 1), ',')) {
        const auto column = column_named(argument);
        if (!column)
          fail("takes only states, inputs and the time, and " + in_quotes(argument) + " is none");
        if (std::ranges::count(arguments, *column) == 0) arguments.push_back(*column);
      }
      std::ranges::sort(arguments);
      const auto known = std::ranges::find(names, name);
      if (known == names.end()) {
        names.push_back(name);
        scheme.holes.push_back(arguments);
      } else if (scheme.holes[known - names.begin()] != arguments) {
        fail("stands elsewhere with other arguments; give each function a name of its own");
      }
      text.replace(end, close + 1 - end, close + 1 - end, ' ');
    }
  }

  std::vector<Node> read(const Written& equation, Vocabulary& names, Scheme& scheme) const {
    const Formula formula = read_formula(equation.text, names, equation.place);
    refuse_fitted_e(formula, names, equation.place);
    std::vector<Node> code(formula.code().begin(), formula.code().end());
    for (Node& node : code) {
      if (node.op != Op::constant) continue;
      const std::string name = node.name == 0 ? "" : names.constants()[node.name - 1];
      if (const auto column = node.name == 0 ? std::nullopt : column_named(name)) {
        node = Node::variable(*column);  // a heading without its unit
        continue;
      }
      if (name == "t") {
        throw InputError({equation.place}, "'t' would be a constant to fit; the time is " +
                                               in_quotes(vocabulary_.variables().back()));
      }
      if (node.name != 0 && find_heading(name, data_->unused)) {
        throw InputError({equation.place}, "the column " + in_quotes(name) +
                                               " is neither a state nor an input; add it to them, "
                                               "or give the constant another name");
      }
      const std::size_t known = std::ranges::find(scheme.constants, name, &Scheme::Constant::name) -
                                scheme.constants.begin();
      const std::size_t place = name.empty() ? scheme.constants.size() : known;
      if (place == scheme.constants.size()) scheme.constants.push_back({name});
      node = {Op::constant, static_cast<std::uint16_t>(place)};
    }
    return code;
  }

  [[nodiscard]] Scheme scheme_of(Entry entry) const {
    Scheme scheme{Equations(states_.size(), {Node::number(0)}), vocabulary_.columns().size()};
    std::vector<std::string> holes;
    for (auto& [state, equation] : entry) take_holes(equation, holes, scheme);
    holes.insert(holes.begin(), vocabulary_.variables().begin(), vocabulary_.variables().end());
    Vocabulary names(holes, vocabulary_.operators());
    for (const auto& [state, equation] : entry)
      scheme.equations[state] = read(equation, names, scheme);
    for (std::size_t state = 0; state < data_->states.size(); ++state) {
      if (entry.contains(state)) continue;
      scheme.equations[state] = {Node::variable(scheme.first_hole + scheme.holes.size())};
      scheme.holes.push_back(searched_columns_);
    }
    require(scheme.holes.size() <= max_holes,
            "at most 8 holes and whole equations can be searched");
    return scheme;
  }

  const TimeSeries* data_;
  std::vector<std::string> states_;
  Vocabulary vocabulary_;
  std::vector<std::size_t> searched_columns_;
  std::vector<std::vector<Entry>> rivals_;
};

}  // namespace sympost::detail
