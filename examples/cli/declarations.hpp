#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <string>
#include <sympost/core/suggest.hpp>
#include <utility>
#include <vector>

#include "values.hpp"

namespace cli {

/// Declares the options of one command.
class Declarations {
 public:
  using Read = std::function<void(const std::string&)>;

  explicit Declarations(CLI::App* command) : command_(command) {}

  /// Puts the options that follow under a heading.
  void group(std::string heading) { group_ = std::move(heading); }

  CLI::Option* add(const std::string& name, const std::string& shape, const std::string& help,
                   Read read) {
    const auto read_all = [name, read = std::move(read)](const CLI::results_t& values) {
      try {
        for (const std::string& value : values) {
          require(!value.empty(), "the value is empty");
          read(value);
        }
      } catch (const sympost::InputError& error) {
        throw sympost::InputError({name}, error.what());
      }
      return true;
    };
    return command_->add_option(name, read_all, help)
        ->option_text(shape)
        ->type_name("value")
        ->group(group_);
  }

  CLI::Option* repeated(const std::string& name, const std::string& shape, const std::string& help,
                        Read read) {
    return add(name, shape, help, std::move(read))->take_all();
  }

  CLI::Option* text(const std::string& name, const std::string& shape, const std::string& help,
                    std::string& value) {
    return add(name, shape, help, [&value](auto& given) { value = given; });
  }

  template <class Count>
  CLI::Option* count(const std::string& name, const std::string& help, Count& value,
                     std::uint64_t least, std::uint64_t most = std::numeric_limits<Count>::max()) {
    return add(name, "N", help, [=, &value](auto& given) {
      value = static_cast<Count>(read_count(given, least, most));
    });
  }

  CLI::Option* choice(const std::string& name, const std::vector<std::string>& choices,
                      const std::string& help, Read read) {
    const std::string shape = CLI::detail::join(choices, "|");
    return add(name, shape, help, [=, read = std::move(read)](auto& given) {
      require(
          std::ranges::count(choices, given) != 0,
          "expected " + shape + ", not '" + given + "'" + sympost::did_you_mean(given, choices));
      read(given);
    });
  }

  void flag(const std::string& name, const std::string& help, bool& value) {
    command_->add_flag(name, value, help)->group(group_);
  }

 private:
  CLI::App* command_;
  std::string group_ = "Options";
};

}  // namespace cli
