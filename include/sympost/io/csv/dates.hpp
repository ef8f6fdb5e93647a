#pragma once

#include <chrono>
#include <cmath>
#include <optional>
#include <string_view>

// A date is a number of days since 1 January 1970, so that it means the same in every file.
namespace sympost::detail {

inline std::optional<double> days_of(int year, int month, int day) {
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return {};
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// Reads ISO 8601 from left to right.
class IsoDateReader {
 public:
  explicit IsoDateReader(std::string_view text) : rest_(text) {}

  /// Such as 2024-01-31, 2024-01-31 08:30 or 2024-01-31T08:30:15.25+01:00.
  std::optional<double> days() && {
    const int year = digits(4);
    const int month = after('-', 2);
    const int day = after('-', 2);
    double minutes = 0;
    if (take('T') || take(' ')) {
      minutes = clock();
      if (take(':')) minutes += seconds() / minutes_per_hour;
      const double sign = take('+') ? -1 : take('-') ? 1 : 0;
      if (sign != 0) minutes += sign * clock();
      if (sign == 0) take('Z');
    }
    const auto date = valid_ && rest_.empty() ? days_of(year, month, day) : std::nullopt;
    if (!date) return {};
    return *date + (minutes / (hours_per_day * minutes_per_hour));
  }

 private:
  static constexpr double minutes_per_hour = 60;
  static constexpr double hours_per_day = 24;

  bool take(char mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
  }
  int digits(int count) {
    int value = 0;
    for (; count > 0 && at_digit(); --count, rest_.remove_prefix(1))
      value = (10 * value) + (rest_[0] - '0');
    valid_ = valid_ && count == 0;
    return value;
  }
  int after(char mark, int count) {
    valid_ = take(mark) && valid_;
    return digits(count);
  }
  /// In minutes.
  double clock() {
    const int hours = digits(2);
    const int minutes = after(':', 2);
    valid_ = valid_ && hours <= hours_per_day && minutes < minutes_per_hour;
    return (hours * minutes_per_hour) + minutes;
  }
  double seconds() {
    double value = digits(2);
    if (!take('.')) return value;
    for (int place = 1; at_digit(); ++place) value += digits(1) * std::pow(10, -place);
    return value;
  }

  std::string_view rest_;
  bool valid_ = true;
};

inline std::optional<double> iso_date(std::string_view text) { return IsoDateReader(text).days(); }

/// A number such as 20240131, from 1900 to 2099.
inline std::optional<double> packed_date(double value) {
  constexpr double first = 1900'00'00;
  constexpr double last = 2100'00'00;
  if (!(value > first && value < last) || value != std::round(value)) return {};
  const auto whole = static_cast<int>(value);
  return days_of(whole / 10'000, whole / 100 % 100, whole % 100);
}

}  // namespace sympost::detail
