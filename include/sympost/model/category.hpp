#pragma once

#include <map>
#include <string>
#include <sympost/core/math.hpp>
#include <sympost/core/number_text.hpp>
#include <sympost/core/read_number.hpp>
#include <vector>

namespace sympost {

/// A column of names, such as a treatment or a subject. It is no variable of a formula: any
/// constant may differ by its level.
struct Category {
  std::string name;
  std::vector<std::string> levels;
  bool group = false;  ///< it tells runs of one experiment apart, and does not count as an input

  /// Of levels, by their names; NaN for a new one. Where no level has a name exactly, one serves
  /// that differs only in case or is the same number.
  [[nodiscard]] std::vector<double> numbers_of(const std::vector<std::string>& names) const {
    const auto loosely = [](std::string text) {
      double value = 0;
      const auto [end, error] = detail::read_number(text, value);
      if (error == std::errc() && end == text.data() + text.size())
        return detail::number_text(value, 17);
      for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      return text;
    };
    std::map<std::string, double> exact;
    std::map<std::string, double> loose;
    for (std::size_t g = 0; g < levels.size(); ++g) {
      exact.emplace(levels[g], g);
      if (const auto [twin, fresh] = loose.emplace(loosely(levels[g]), g); !fresh)
        twin->second = not_a_number;
    }
    std::vector<double> numbers(names.size(), not_a_number);
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (const auto found = exact.find(names[i]); found != exact.end()) {
        numbers[i] = found->second;
      } else if (const auto near = loose.find(loosely(names[i])); near != loose.end()) {
        numbers[i] = near->second;
      }
    }
    return numbers;
  }

  bool operator==(const Category&) const = default;
  void serialize(auto& archive) { archive(name, levels, group); }
};

/// A level's name, after its category's if that would not be plain.
inline std::string level_label(const std::vector<Category>& categories, std::size_t category,
                               std::size_t level) {
  const Category& own = categories[category];
  return (own.group || categories.size() == 1 ? "" : own.name + "=") + own.levels[level];
}

/// Named constants whose sharing among levels is not left to the evidence.
struct Sharing {
  std::vector<std::string> shared;
  /// Each level of the first category gets its own, which owes nothing to the others.
  std::vector<std::string> separate;

  void serialize(auto& archive) { archive(shared, separate); }
};

}  // namespace sympost
