#include "console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <ctime>
#include <system_error>

#include "host.hpp"

namespace cli {
namespace {

constexpr std::int64_t echo_milliseconds = 100;
constexpr std::size_t default_width = 80;
constexpr double redraw_seconds = 0.1;
// In a log, the lines grow rarer as the run goes on.
constexpr double log_share = 0.2;
constexpr double least_log_seconds = 3;
constexpr double most_log_seconds = 60;

/// When the first signal came, in milliseconds, or 0.
std::atomic<std::int64_t> stop_time = 0;

/// `timeout` and some schedulers send one request twice, to the process and to its group. So a
/// signal only counts as the second if it comes a moment later.
void on_stop_signal(int number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const std::int64_t time = 1 + (std::int64_t{now.tv_sec} * 1000) + (now.tv_nsec / 1'000'000);
  std::int64_t first = 0;
  if (stop_time.compare_exchange_strong(first, time) || time - first < echo_milliseconds) return;
  if (number == SIGHUP) return;  // the terminal and the shell each send one
  std::signal(number, SIG_DFL);
  std::raise(number);
}

/// That nobody reads the messages is no reason to lose the result.
void write_error(const std::string& text) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::signal(SIGPIPE, before);
}

std::size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                         : default_width;
}

}  // namespace

void print(std::string_view text) {
  if (current_host != nullptr) {
    current_host->output += text;
    return;
  }
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "standard output cannot be written");
  }
}

void tell(std::string_view kind, std::string_view message) {
  if (current_host != nullptr) {
    current_host->messages.emplace_back(kind, printable(message));
    return;
  }
  write_error(fmt::format("sympost: {}: {}\n", kind, printable(message)));
}

std::string printable(std::string_view text) {
  std::string result(text);
  std::ranges::replace_if(result, [](unsigned char c) { return c < ' ' && c != '\n'; }, ' ');
  return result;
}

void catch_stop_signals() {
  if (current_host != nullptr) return;
  struct sigaction action{};
  action.sa_handler = on_stop_signal;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // as under nohup
  sigaction(SIGTERM, &action, nullptr);
}

ProgressLine::~ProgressLine() {
  if (drawn_) std::fputs("\r\033[K", stderr);
}

sympost::ProgressCallback ProgressLine::callback() {
  if (current_host != nullptr) return current_host->progress;
  return [this](const sympost::Progress& progress) {
    if (shown_) show(progress);
    return stop_time == 0;
  };
}

void ProgressLine::show(const sympost::Progress& progress) {
  const bool terminal = isatty(STDERR_FILENO) == 1;
  const double now = clock_.seconds();
  if (now - last_shown_ < (terminal
                               ? redraw_seconds
                               : std::clamp(log_share * now, least_log_seconds, most_log_seconds)))
    return;
  last_shown_ = now;
  const std::string line = fmt::format("{} {:3.0f}%  {:.0f} s  {} done  {}", progress.stage,
                                       100 * progress.fraction, now, progress.done, progress.note);
  write_error(terminal ? fmt::format("\r{}\033[K", line.substr(0, terminal_width() - 1))
                       : line + '\n');
  drawn_ = terminal;
}

}  // namespace cli
