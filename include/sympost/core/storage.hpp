#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/core/hash.hpp>
#include <type_traits>
#include <utility>

// Versioned binary storage. A type takes part through one member for both directions:
//
//     void serialize(auto& archive) { archive(first, second); }
//
// Numbers, enumerations, strings, vectors, arrays, maps, pairs, optionals and Eigen matrices are
// built in.
namespace sympost {

static_assert(std::endian::native == std::endian::little, "stored files are little-endian");

/// What a stored file holds, and the newest version of its layout that this build writes and reads.
struct StorageFormat {
  std::string_view kind;
  std::uint32_t version = 1;
};

namespace detail {

inline constexpr std::string_view storage_magic{"sympost\0", 8};

template <class T>
concept StoredNumber = std::is_arithmetic_v<T> || std::is_enum_v<T>;
template <class T>
concept StoredMatrix = requires(T& m) { m.resize(m.rows(), m.cols()); };
template <class T>
concept StoredOptional = requires(T& o) { o.has_value(); };
template <class T>
concept StoredPair = requires(T& p) { p.second; };
template <class T>
concept StoredMap = requires { typename T::mapped_type; };
template <class T>
concept StoredList = requires(T& list) { list.emplace_back(); } || std::same_as<T, std::string>;

}  // namespace detail

class Writer {
 public:
  static constexpr bool loading = false;

  explicit Writer(StorageFormat format) : bytes_(detail::storage_magic), version_(format.version) {
    (*this)(std::string(format.kind), format.version);
  }

  template <class... T>
  void operator()(const T&... values) {
    (put(values), ...);
  }

  [[nodiscard]] std::uint32_t version() const { return version_; }

  /// The whole file, closed by a checksum.
  [[nodiscard]] std::string finish() && {
    put(detail::hash_bytes(bytes_));
    return std::move(bytes_);
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (requires(T& object) { object.serialize(*this); }) {
      // One member serves both directions, so it is not const; writing changes nothing.
      const_cast<T&>(value).serialize(*this);
    } else if constexpr (detail::StoredNumber<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (detail::StoredMatrix<T>) {
      (*this)(static_cast<std::uint64_t>(value.rows()), static_cast<std::uint64_t>(value.cols()));
      for (auto i = value.size() * 0; i < value.size(); ++i) put(value.data()[i]);
    } else if constexpr (detail::StoredOptional<T>) {
      put(value.has_value());
      if (value) put(*value);
    } else if constexpr (detail::StoredPair<T>) {
      (*this)(value.first, value.second);
    } else {
      if constexpr (detail::StoredList<T> || detail::StoredMap<T>)
        put(static_cast<std::uint64_t>(value.size()));
      for (const auto& element : value) put(element);
    }
  }

  std::string bytes_;
  std::uint32_t version_;
};

/// Reads what a `Writer` wrote. A truncated, corrupted, newer or foreign file is refused by name.
class Reader {
 public:
  static constexpr bool loading = true;

  /// `bytes` must outlive the reader; `source` names them in messages.
  Reader(std::string_view bytes, StorageFormat format, std::string source)
      : rest_(bytes), source_(std::move(source)) {
    const std::string wanted(format.kind);
    if (!rest_.starts_with(detail::storage_magic)) fail("is not a sympost " + wanted + " file");
    std::uint64_t checksum = 0;
    check(bytes.size() >= detail::storage_magic.size() + sizeof checksum, "it ends early");
    rest_.remove_suffix(sizeof checksum);
    std::memcpy(&checksum, bytes.substr(rest_.size()).data(), sizeof checksum);
    check(checksum == detail::hash_bytes(rest_), "its checksum is wrong");
    rest_.remove_prefix(detail::storage_magic.size());
    std::string kind;
    (*this)(kind, version_);
    if (kind != wanted) fail("holds a " + kind + ", not a " + wanted);
    if (version_ > format.version) {
      fail("has format version " + std::to_string(version_) + ", but this release reads up to " +
           std::to_string(format.version) + "; use a newer sympost");
    }
  }

  template <class... T>
  void operator()(T&... values) {
    (get(values), ...);
  }

  /// The version that the file was written in, for migrations.
  [[nodiscard]] std::uint32_t version() const { return version_; }

  /// Refuses a file whose contents make no sense.
  void check(bool condition, std::string_view cause) const {
    if (!condition) fail("is truncated or corrupted: " + std::string(cause));
  }

  [[noreturn]] void fail(const std::string& cause) const { throw InputError({source_}, cause); }

 private:
  /// A count of things that take a byte or more each, so that a bad one cannot exhaust memory.
  std::uint64_t count() {
    std::uint64_t value = 0;
    get(value);
    check(value <= rest_.size(), "a length exceeds the file");
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (requires { value.serialize(*this); }) {
      value.serialize(*this);
    } else if constexpr (std::same_as<T, bool>) {
      std::uint8_t byte = 0;
      get(byte);
      value = byte != 0;
    } else if constexpr (detail::StoredNumber<T>) {
      check(rest_.size() >= sizeof value, "it ends early");
      std::memcpy(&value, rest_.substr(0, sizeof value).data(), sizeof value);
      rest_.remove_prefix(sizeof value);
    } else if constexpr (detail::StoredMatrix<T>) {
      get_matrix(value);
    } else if constexpr (detail::StoredOptional<T>) {
      bool present = false;
      get(present);
      value.reset();
      if (present) get(value.emplace());
    } else if constexpr (detail::StoredPair<T>) {
      (*this)(value.first, value.second);
    } else if constexpr (detail::StoredMap<T>) {
      value.clear();
      for (auto left = count(); left > 0; --left) {
        typename T::key_type key{};
        get(key);
        get(value[key]);
      }
    } else if constexpr (detail::StoredList<T>) {
      value.clear();
      for (auto left = count(); left > 0; --left) {
        value.push_back({});
        get(value.back());
      }
    } else {
      for (auto& element : value) get(element);
    }
  }

  template <class Matrix>
  void get_matrix(Matrix& matrix) {
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    (*this)(rows, columns);
    const auto fits = [](std::int64_t size, int fixed) {
      return fixed < 0 ? size >= 0 && size <= INT32_MAX : size == fixed;
    };
    check(fits(rows, Matrix::RowsAtCompileTime) && fits(columns, Matrix::ColsAtCompileTime) &&
              std::cmp_less_equal(rows * columns, rest_.size()),
          "a matrix has an impossible shape");
    matrix.resize(rows, columns);
    for (std::int64_t i = 0; i < rows * columns; ++i) get(matrix.data()[i]);
  }

  std::string_view rest_;
  std::string source_;
  std::uint32_t version_ = 0;
};

}  // namespace sympost
