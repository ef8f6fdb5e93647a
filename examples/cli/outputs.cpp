#include "outputs.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <exception>
#include <filesystem>
#include <string>
#include <sympost/core/file.hpp>
#include <system_error>
#include <vector>

#include "console.hpp"

namespace cli {
namespace {

namespace fs = std::filesystem;
using sympost::InputError;

struct NamedFile {
  std::string role;
  std::string path;
};

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path result = fs::weakly_canonical(fs::absolute(path), error);
  return error ? path : result;
}

/// Through any spelling or link. A device, such as /dev/null, may be shared.
bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (fs::is_other(a, ignored)) return false;
  return fs::equivalent(a, b, ignored) || resolved(a) == resolved(b);
}

void check_writable(const std::string& path) {
  const auto check = [&](const fs::path& place, int mode) {
    if (access(place.c_str(), mode) == 0) return;
    throw InputError({path}, "cannot be written: " + std::generic_category().message(errno));
  };
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status) || !fs::path(path).has_filename()) {
    throw InputError({path}, "is a folder, not a file");
  }
  if (status.type() != fs::file_type::not_found) check(path, W_OK);
  // A whole file is renamed into place, which takes the right to change its folder.
  if (!fs::is_other(status)) check(resolved(path).parent_path() / ".", W_OK | X_OK);
}

}  // namespace

void check_outputs(const Options& options) {
  const auto input = [](const std::string& path) { return path == "-" ? "/dev/stdin" : path; };
  std::vector<NamedFile> taken{
      {"the data", input(options.data)}, {"--test", input(options.test)},
      {"--grammar", options.grammar},    {"--model", options.model},
      {"--corpus", options.corpus},      {"--parameters", options.parameters},
      {"standard output", "/dev/stdout"}};
  const std::vector<NamedFile> outputs{{"--json", options.json == "-" ? "" : options.json},
                                       {"--report", options.report},
                                       {"--figure", options.figure},
                                       {"--draws", options.draws},
                                       {"--stats", options.stats},
                                       {"--checkpoint", options.checkpoint},
                                       {"--out", options.out}};
  for (const NamedFile& output : outputs) {
    if (output.path.empty()) continue;
    if (output.path == "-" || output.path.starts_with("--")) {
      throw InputError({output.role}, "expected a file's name, not '" + output.path + "'");
    }
    for (const NamedFile& other : taken) {
      if (other.path.empty() || !same_file(output.path, other.path)) continue;
      throw InputError({output.path}, fmt::format("{} would overwrite {}", output.role,
                                                  other.role[0] == '-' ? "the file of " + other.role
                                                                       : other.role));
    }
    check_writable(output.path);
    taken.push_back(output);
  }
  if (std::error_code error; options.resume && fs::is_other(options.checkpoint, error)) {
    throw InputError({options.checkpoint},
                     "is a pipe or a device, from which --resume cannot read");
  }
  if (!options.resume && fs::is_regular_file(options.checkpoint)) {
    throw InputError({options.checkpoint},
                     "exists; add --resume to continue from it, or delete it to start again");
  }
}

bool try_to_write(const std::string& path, const std::function<std::string()>& text) {
  try {
    if (!path.empty() && path != "-") sympost::write_file(path, text());
    return true;
  } catch (const std::exception& error) {
    tell("error", error.what());
    return false;
  }
}

}  // namespace cli
