#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/core/read_number.hpp>
#include <sympost/grammar/lines.hpp>
#include <utility>

namespace sympost::detail {

/// A file of `KEY: value` lines with Python's notation for values. Each setting is taken out as it
/// is read, so that those left over can be refused. `None` and `[]` count as unset.
class SettingsFile {
 public:
  SettingsFile(std::string_view text, std::string source) : source_(std::move(source)) {
    for (LineCursor cursor(text, source_); cursor.next_line();) {
      if (cursor.at_end()) continue;
      const std::size_t colon = cursor.rest().find(':');
      if (colon == 0 || colon == std::string_view::npos) {
        cursor.fail("expected KEY: value, found " + cursor.excerpt());
      }
      const std::string key(without_outer_blanks(cursor.take(colon + 1).substr(0, colon)));
      cursor.skip_blanks();
      const bool quoted = cursor.at_quote();
      const std::string value(quoted ? cursor.take_quoted()
                                     : without_outer_blanks(cursor.take(cursor.rest().find('#'))));
      cursor.skip_blanks();
      if (!cursor.at_end()) cursor.fail("the value of " + key + " goes on after its quotes");
      const bool unset = value.empty() || value == "None" || value == "[]";
      if (!settings_.emplace(key, Setting{value, cursor.line(), unset}).second) {
        throw InputError({source_, cursor.line()}, key + " is set twice");
      }
    }
  }

  /// Whether the file says `None`, as opposed to not naming the setting.
  [[nodiscard]] bool is_none(std::string_view key) const {
    const auto found = settings_.find(key);
    return found != settings_.end() && found->second.unset;
  }

  std::optional<std::string> text(std::string_view key) {
    const auto found = settings_.find(key);
    if (found == settings_.end()) return std::nullopt;
    found->second.taken = true;
    return found->second.unset ? std::nullopt : std::optional(found->second.value);
  }

  std::optional<std::uint64_t> count(std::string_view key, std::uint64_t least,
                                     std::uint64_t most) {
    return number<std::uint64_t>(
        key, least, most,
        "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  }

  std::optional<double> probability(std::string_view key) {
    return number<double>(key, 0, 1, "a number from 0 to 1");
  }

  std::optional<bool> flag(std::string_view key) {
    const auto value = text(key);
    if (value && value != "True" && value != "False") refuse(key, "must be True or False");
    return value ? std::optional(value == "True") : std::nullopt;
  }

  /// One of some names, by default the first. A module path before the name is dropped.
  std::string_view choice(std::string_view key, std::initializer_list<std::string_view> names) {
    const auto value = text(key);
    if (!value) return *names.begin();
    std::string listed;
    for (const std::string_view name : names) {
      if (std::string_view(*value).substr(value->rfind('.') + 1) == name) return name;
      listed.append(listed.empty() ? "" : " or ").append(name);
    }
    refuse(key, "is not supported; use " + listed);
  }

  [[noreturn]] void refuse(std::string_view key, const std::string& cause) const {
    const auto found = settings_.find(key);
    if (found == settings_.end()) throw InputError({source_}, std::string(key) + ' ' + cause);
    const auto& [name, setting] = *found;
    throw InputError({source_, setting.line}, in_quotes(name + ": " + setting.value) + ' ' + cause);
  }

  void refuse_the_rest() const {
    for (const auto& [key, setting] : settings_) {
      if (!setting.taken) refuse(key, "is not a supported setting");
    }
  }

 private:
  struct Setting {
    std::string value;
    std::size_t line;
    bool unset;
    bool taken = false;
  };

  template <class T>
  std::optional<T> number(std::string_view key, T least, T most, const std::string& wanted) {
    const auto value = text(key);
    if (!value) return std::nullopt;
    T result{};
    const char* const last = value->data() + value->size();
    const auto [end, error] = read_number(*value, result);
    const bool in_range = result >= least && result <= most;
    if (error != std::errc() || end != last || !in_range) refuse(key, "must be " + wanted);
    return result;
  }

  std::string source_;
  std::map<std::string, Setting, std::less<>> settings_;
};

}  // namespace sympost::detail
