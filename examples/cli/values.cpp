#include "values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cmath>
#include <sympost/core/read_number.hpp>
#include <sympost/io/csv/dates.hpp>
#include <utility>

namespace cli {
namespace {

using sympost::ConstantPrior;

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto at = text.begin(); at != text.end();) {
    const utf::code_point point = utf::utf_traits<char>::decode(at, text.end());
    if (point == utf::illegal || point == utf::incomplete) return false;
  }
  return true;
}

void expect(bool condition, std::string_view wanted, std::string_view text) {
  if (!condition) throw sympost::InputError(fmt::format("expected {}, not '{}'", wanted, text));
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

/// NaN unless all of the text is a number.
double number_in(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = sympost::detail::read_number(text, value);
  return error == std::errc() && end == text.data() + text.size() ? value : sympost::not_a_number;
}

double read_finite(std::string_view text) {
  const double value = number_in(text);
  expect(std::isfinite(value), "a number", text);
  return value;
}

/// Splits at the last '=', because a column's name may hold one.
std::pair<std::string, std::string_view> read_assignment(std::string_view text,
                                                         std::string_view shape) {
  const std::size_t at = text.rfind('=');
  expect(at != std::string_view::npos && !trimmed(text.substr(0, at)).empty(), shape, text);
  return {std::string(trimmed(text.substr(0, at))), trimmed(text.substr(at + 1))};
}

void narrow(ConstantPrior& prior, double lower, double upper, const std::string& name) {
  require(lower >= upper || (lower < prior.upper && prior.lower < upper),
          "the ranges given for " + name + " do not overlap");
  prior.lower = std::max(prior.lower, lower);
  prior.upper = std::min(prior.upper, upper);
  prior.validate(name);
}

}  // namespace

void require(bool condition, const std::string& message) {
  if (!condition) throw sympost::InputError(message);
}

std::vector<std::string> read_list(std::string_view text, char separator) {
  std::vector<std::string> items;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(separator, begin), text.size());
    items.emplace_back(trimmed(text.substr(begin, end - begin)));
    expect(!items.back().empty(), fmt::format("items with '{}' between them", separator), text);
    begin = end + 1;
  }
  return items;
}

double read_positive(std::string_view text) {
  const double value = number_in(text);
  expect(value > 0 && std::isfinite(value), "a positive number", text);
  return value;
}

double read_share(std::string_view text) {
  const double value = number_in(text);
  expect(value > 0 && value < 1, "a number between 0 and 1, such as 0.9", text);
  return value;
}

std::uint64_t read_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
  constexpr double exactly_whole = 1e15;  // a double holds every whole number below it
  constexpr std::uint64_t worth_stating = 1'000'000'000;
  std::uint64_t count = 0;
  const auto [end, error] = sympost::detail::read_number(text, count);
  bool whole = error == std::errc() && end == text.data() + text.size();
  if (const double value = number_in(text); !whole && value >= 0 && value < exactly_whole) {
    whole = value == std::round(value);
    count = static_cast<std::uint64_t>(value);
  }
  expect(whole && count >= least && count <= most,
         most > worth_stating ? fmt::format("a whole number of {} or more", least)
                              : fmt::format("a whole number from {} to {}", least, most),
         text);
  return count;
}

char read_character(std::string_view text) {
  if (text == "tab" || text == "\\t") return '\t';
  if (text == "space") return ' ';
  expect(text.size() == 1, "one character, 'tab' or 'space'", text);
  return text[0];
}

void read_bound(std::string_view text, Options& options) {
  constexpr std::string_view shape = "NAME=LOW:HIGH, such as K=0:inf";
  const auto [name, range] = read_assignment(text, shape);
  const std::size_t colon = range.find(':');
  expect(colon != std::string_view::npos, shape, text);
  const double lower = colon == 0 ? -sympost::infinity : number_in(range.substr(0, colon));
  const double upper =
      colon + 1 == range.size() ? sympost::infinity : number_in(range.substr(colon + 1));
  expect(!std::isnan(lower) && !std::isnan(upper), shape, text);
  narrow(options.constants[name], lower, upper, name);
}

void read_prior(std::string_view text, Options& options) {
  constexpr std::string_view shape =
      "NAME=normal(MEAN,SD), NAME=lognormal(MEAN,SD) or NAME=uniform(LOW,HIGH)";
  const auto [name, call] = read_assignment(text, shape);
  const std::size_t open = call.find('(');
  expect(open != std::string_view::npos && call.ends_with(')'), shape, text);
  const std::string_view family = trimmed(call.substr(0, open));
  const auto arguments = read_list(call.substr(open + 1, call.size() - open - 2));
  expect(arguments.size() == 2, shape, text);
  const auto make = family == "normal"      ? ConstantPrior::normal
                    : family == "lognormal" ? ConstantPrior::lognormal
                    : family == "uniform"   ? ConstantPrior::uniform
                                            : nullptr;
  expect(make != nullptr, shape, text);

  ConstantPrior& prior = options.constants[name];
  if (prior.shape != ConstantPrior::Shape::none) {
    throw sympost::InputError(name + " has two priors");
  }
  const ConstantPrior bounds =
      std::exchange(prior, make(read_finite(arguments[0]), read_finite(arguments[1])));
  narrow(prior, bounds.lower, bounds.upper, name);
}

void read_starts(std::string_view text, std::map<std::string, double>& starts) {
  for (const std::string& item : read_list(text)) {
    const auto [name, value] = read_assignment(item, "NAME=VALUE");
    if (!starts.emplace(name, read_finite(value)).second) {
      throw sympost::InputError(name + " has two starting values");
    }
  }
}

void read_grid(std::string_view text, Options& options) {
  constexpr std::string_view shape = "NAME=FIRST:LAST:POINTS or NAME=VALUE";
  constexpr std::size_t most_rows = 10'000'000;
  for (const std::string& item : read_list(text)) {
    const auto [name, range] = read_assignment(item, shape);
    const auto parts = read_list(range, ':');
    expect(parts.size() == 1 || parts.size() == 3, shape, item);
    const bool fixed = parts.size() == 1;
    if (fixed && std::isnan(number_in(range)) && !sympost::detail::iso_date(range)) {
      options.grid.push_back(
          {name, sympost::not_a_number, sympost::not_a_number, 1, std::string(range)});
      continue;
    }
    options.grid.push_back(
        {name, read_input_value(parts[0]), read_input_value(parts[fixed ? 0 : 1]),
         fixed ? 1 : read_count(parts[2], 2, most_rows), std::string(fixed ? range : "")});
    std::size_t rows = 1;
    for (const GridAxis& axis : options.grid) rows *= axis.points;
    if (rows > most_rows) throw sympost::InputError(fmt::format("more than {} points", most_rows));
  }
}

double read_input_value(std::string_view text) {
  const auto days = sympost::detail::iso_date(text);
  return days ? *days : read_finite(text);
}

std::pair<double, double> read_range(std::string_view text) {
  const auto ends = read_list(text, ':');
  expect(ends.size() == 2, "LOW:HIGH", text);
  return {read_input_value(ends[0]), read_input_value(ends[1])};
}

void read_input_sigmas(std::string_view text, Options& options) {
  for (const std::string& item : read_list(text)) {
    const auto [name, bar] = read_assignment(item, "INPUT=NUMBER or INPUT=COLUMN");
    options.input_sigmas[name] =
        std::isnan(number_in(bar)) ? sympost::InputSigma(std::string(bar)) : read_positive(bar);
  }
}

void read_units(std::string_view text, Options& options) {
  for (const std::string& item : read_list(text)) {
    if (item == "none") {
      options.heading_units = false;
      continue;
    }
    const auto [name, unit] = read_assignment(item, "COLUMN=UNIT or none");
    require(options.units.emplace(name, unit).second, name + " has two units");
  }
}

void read_at(std::string_view text, Options& options) {
  for (const std::string& item : read_list(text)) {
    const auto [name, value] = read_assignment(item, "NAME=VALUE");
    options.at[name] = value;
  }
}

void read_where(std::string_view text, Options& options) {
  using enum AskedQuantity::Kind;
  options.quantities.push_back(
      text.ends_with('%') ? AskedQuantity{share, read_finite(text.substr(0, text.size() - 1)) / 100}
                          : AskedQuantity{where, read_finite(text)});
}

std::string shell_word(std::string_view word) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string_view::npos) {
    return std::string(word);
  }
  if (!is_utf8(word)) {  // a result or a report could not hold its bytes
    std::string escaped = "$'";
    for (const char c : word) {
      escaped += plain.find(c) != std::string_view::npos
                     ? std::string(1, c)
                     : fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    }
    return escaped + "'";
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace cli
