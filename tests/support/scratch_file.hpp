#pragma once

#include <filesystem>
#include <random>
#include <string>

/// A path in the temporary folder, whose file is removed at the end.
struct ScratchFile {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("sympost-test-" + std::to_string(std::random_device()()));
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
};
