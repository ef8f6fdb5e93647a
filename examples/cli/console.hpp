#pragma once

#include <string>
#include <string_view>
#include <sympost/core/progress.hpp>

namespace cli {

/// Writes to standard output, and throws if that fails.
void print(std::string_view text);

/// Writes a line to standard error: "sympost: KIND: MESSAGE".
void tell(std::string_view kind, std::string_view message);

/// The text without the control characters that would steer a terminal.
std::string printable(std::string_view text);

/// From now on Ctrl-C or SIGTERM only asks to stop, and a second one quits.
void catch_stop_signals();

/// Shows progress on standard error: one line that is redrawn on a terminal, and otherwise a line
/// every few seconds.
class ProgressLine {
 public:
  explicit ProgressLine(bool shown = true) : shown_(shown) {}
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine();

  /// It returns false once a signal has asked to stop.
  sympost::ProgressCallback callback();

 private:
  void show(const sympost::Progress& progress);

  bool shown_;
  bool drawn_ = false;
  sympost::Stopwatch clock_;
  double last_shown_ = 0;
};

}  // namespace cli
