#pragma once

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cstddef>
#include <istream>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>

namespace sympost::detail {

/// The lines of a UTF-8 stream, ended by LF, CRLF or CR. It holds one block of text at a time.
class CsvLines {
 public:
  CsvLines(std::istream& stream, std::string source, std::size_t longest)
      : stream_(&stream), source_(std::move(source)), longest_(longest) {
    refill(preview_bytes);
    refuse_containers();
    if (buffer_.starts_with("\xEF\xBB\xBF")) position_ = 3;
  }

  /// A reader of the whole lines already in memory. It leaves the stream alone, so that a pipe too
  /// can be looked at before it is read.
  [[nodiscard]] CsvLines preview() const {
    CsvLines copy = *this;
    copy.stream_ = nullptr;
    const std::size_t end = buffer_.find_last_of("\r\n");
    if (stream_ != nullptr && end != std::string::npos) copy.buffer_.resize(end + 1);
    return copy;
  }

  /// `line` is valid until the next call.
  bool next(std::string_view& line) {
    std::size_t length = line_length();
    // One byte beyond the line's end must be in view, to tell CRLF from CR.
    while (stream_ != nullptr && length <= longest_ && position_ + length + 1 >= buffer_.size()) {
      refill(block_bytes);
      length = line_length();
    }
    if (position_ >= buffer_.size()) return false;
    const std::string_view rest = std::string_view(buffer_).substr(position_);
    line = rest.substr(0, length);
    position_ += length + (rest.substr(length).starts_with("\r\n") ? 2 : 1);
    position_ = std::min(position_, buffer_.size());
    ++number_;
    check_length(length);
    check_encoding(line);
    return true;
  }

  void check_length(std::size_t bytes) const {
    if (bytes <= longest_) return;
    throw InputError({source_, number_},
                     "is longer than the limit of " + std::to_string(longest_) + " bytes");
  }

  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] const std::string& source() const { return source_; }

 private:
  static constexpr std::size_t preview_bytes = std::size_t{1} << 21;
  static constexpr std::size_t block_bytes = std::size_t{1} << 18;

  [[nodiscard]] std::size_t line_length() const {
    const char* begin = buffer_.data() + position_;
    const char* end = buffer_.data() + buffer_.size();
    return std::find_if(begin, end, [](char c) { return c == '\n' || c == '\r'; }) - begin;
  }

  void refill(std::size_t bytes) {
    buffer_.erase(0, position_);
    position_ = 0;
    const std::size_t kept = buffer_.size();
    buffer_.resize(kept + bytes);
    stream_->read(buffer_.data() + kept, static_cast<std::streamsize>(bytes));
    buffer_.resize(kept + stream_->gcount());
    if (stream_->bad()) throw InputError({source_}, "cannot be read to its end");
    if (!*stream_) stream_ = nullptr;
  }

  void refuse_containers() const {
    if (buffer_.starts_with("PK\x03\x04") || buffer_.starts_with("\xD0\xCF\x11\xE0")) {
      throw InputError({source_},
                       "is a workbook or a zip archive; save the sheet as \"CSV UTF-8\"");
    }
    if (buffer_.starts_with("\x1F\x8B")) {
      throw InputError(
          {source_},
          "is a gzip archive; unpack it, or pipe it in with zcat and give - as the file");
    }
  }

  void check_encoding(std::string_view line) const {
    namespace utf = boost::locale::utf;
    for (auto at = line.begin(); at != line.end();) {
      const utf::code_point point = utf::utf_traits<char>::decode(at, line.end());
      if (point != 0 && point != utf::illegal && point != utf::incomplete) continue;
      throw InputError({source_, number_},
                       "is not UTF-8 text; name its encoding, as in --encoding WINDOWS-1252 or "
                       "--encoding UTF-16, or save it as \"CSV UTF-8\"");
    }
  }

  std::istream* stream_;  ///< null once it has ended
  std::string source_;
  std::size_t longest_;
  std::string buffer_;
  std::size_t position_ = 0;
  std::size_t number_ = 0;
};

}  // namespace sympost::detail
