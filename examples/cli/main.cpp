// The sympost program. It uses only the library's public headers.

#include <csignal>
#include <exception>
#include <ios>
#include <map>
#include <new>
#include <string>

#include "commands.hpp"
#include "console.hpp"
#include "processes.hpp"

namespace {

int fail(const char* cause, int status) {
  cli::tell("error", cause);
  cli::abort_processes(status);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);  // standard input is the only stream in use
  std::signal(SIGXFSZ, SIG_IGN);     // so that a write beyond a quota fails with a message
  const std::map<std::string, void (*)(const cli::Options&)> commands{
      {"fit", cli::run_fit},           {"score", cli::run_fit},
      {"dynamics", cli::run_dynamics}, {"predict", cli::run_predict},
      {"estimate", cli::run_estimate}, {"next", cli::run_next},
      {"export", cli::run_export},     {"train", cli::run_train},
      {"grammar", cli::run_grammar},   {"catalogue", cli::run_catalogue}};
  const char* no_memory = "out of memory";
  try {
    if (const auto options = cli::parse_options(argc, argv)) {
      if (options->islands > cli::Options().islands) {
        no_memory = "out of memory; each of the --islands keeps its own state, so ask for fewer";
      }
      if (options->command == "fit" || options->command == "dynamics")
        cli::warn_of_binding(options->threads);
      commands.at(options->command)(*options);
    }
    return 0;
  } catch (const sympost::InputError& error) {
    return fail(error.what(), 2);
  } catch (const std::bad_alloc&) {
    return fail(no_memory, 1);
  } catch (const std::exception& error) {
    return fail(error.what(), 1);
  }
}
