#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <sympost/core/progress.hpp>
#include <utility>
#include <vector>

namespace cli {

/// Stands in for the terminal, signals and MPI while a command runs inside another program, such as
/// Python. Each thread may have its own.
struct Host {
  /// Read in place of the files of these names. A table is plain CSV with a header.
  std::map<std::string, std::string_view> files;
  sympost::ProgressCallback progress;

  std::string output;
  std::vector<std::pair<std::string, std::string>> messages;  ///< each with its kind first
  /// What flags such as --json would write, by the flag's name. Each is made when it is called.
  std::map<std::string, std::function<std::string()>> products;
};

/// Null in the program itself.
inline thread_local Host* current_host = nullptr;

}  // namespace cli
