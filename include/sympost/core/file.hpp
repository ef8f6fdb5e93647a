#pragma once

#if __has_include(<unistd.h>)
#include <unistd.h>
#endif

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <system_error>

namespace sympost {

namespace detail {

inline std::ifstream open_to_read(const std::filesystem::path& path) {
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) {
    throw InputError({path.string()}, "is a folder, not a file");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    throw InputError({path.string()}, "cannot be read: " + std::generic_category().message(errno));
  }
  return file;
}

/// Follows links, also to a file that is not there yet. It stops at one that stands for an open
/// descriptor, such as /dev/fd/3.
inline std::filesystem::path link_target(std::filesystem::path path) {
  namespace fs = std::filesystem;
  constexpr int most_links = 40;
  std::error_code error;
  for (int count = 0; count < most_links && fs::is_symlink(path, error); ++count) {
    if (fs::canonical(path.parent_path(), error).string().starts_with("/proc/")) break;
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

inline bool reach_disk([[maybe_unused]] std::FILE* file) {
#if __has_include(<unistd.h>)
  return fsync(fileno(file)) == 0 || errno == EINVAL;  // not every file system can
#else
  return true;
#endif
}

}  // namespace detail

/// A file's bytes.
inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << detail::open_to_read(path).rdbuf();
  return std::move(bytes).str();
}

/// Writes a file whole or not at all, by renaming a finished neighbour over it, and keeps its
/// permissions. A device, a pipe or an open descriptor is appended to, and a link is followed.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path target = detail::link_target(path);
  const fs::file_status before = fs::status(target, error);
  const bool in_place = fs::is_other(before) || fs::is_symlink(target, error);
  const fs::path draft =
      in_place ? target : target.parent_path() / (".part" + std::to_string(std::random_device()()));

  std::FILE* file = std::fopen(draft.string().c_str(), in_place ? "ab" : "wb");
  if (file != nullptr && !in_place && fs::exists(before))
    fs::permissions(draft, before.permissions(), error);
  bool written = file != nullptr &&
                 std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size() &&
                 std::fflush(file) == 0 && (in_place || detail::reach_disk(file));
  if (file != nullptr) written = std::fclose(file) == 0 && written;
  error = written ? std::error_code() : std::error_code(errno, std::generic_category());
  if (written && !in_place) fs::rename(draft, target, error);
  if (written && !error) return;

  const std::string cause = error.message();
  if (!in_place) fs::remove(draft, error);
  throw InputError({path.string()}, "cannot be written: " + cause);
}

}  // namespace sympost
