#pragma once

#include <filesystem>
#include <sympost/core/file.hpp>
#include <sympost/core/storage.hpp>
#include <utility>

// Raw results on disk, so that a study can be interrupted, and its figures drawn again.
namespace bench {

/// The result that the file holds, which is made first if there is no such file.
template <class Make>
auto cached(const std::filesystem::path& file, const Make& make) {
  constexpr sympost::StorageFormat format{"benchmark run", 1};
  if (!std::filesystem::exists(file)) {
    sympost::Writer writer(format);
    writer(make());
    std::filesystem::create_directories(file.parent_path());
    sympost::write_file(file, std::move(writer).finish());
  }
  decltype(make()) result;
  sympost::Reader(sympost::read_file(file), format, file.string())(result);
  return result;
}

}  // namespace bench
