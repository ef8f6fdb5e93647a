#pragma once

#include <cerrno>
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

}  // namespace detail

/// A file's bytes.
inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << detail::open_to_read(path).rdbuf();
  return std::move(bytes).str();
}

/// Writes a file whole or not at all, by renaming a finished neighbour over it. A device or a pipe
/// is written in place, and a symbolic link is followed.
inline void write_file(const std::filesystem::path& path, std::string_view bytes) {
  namespace fs = std::filesystem;
  std::error_code error;
  const bool in_place = fs::is_other(path, error);
  const fs::path target = !in_place && fs::exists(path, error) ? fs::canonical(path) : path;
  fs::path draft = target;
  if (!in_place) draft += ".part" + std::to_string(std::random_device()());

  std::ofstream file(draft, std::ios::binary);
  file.write(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  if (file) file.close();
  error = file ? std::error_code() : std::error_code(errno, std::generic_category());
  if (file && !in_place) fs::rename(draft, target, error);
  if (file && !error) return;

  const std::string cause = error.message();
  if (!in_place) fs::remove(draft, error);
  throw InputError({path.string()}, "cannot be written: " + cause);
}

}  // namespace sympost
