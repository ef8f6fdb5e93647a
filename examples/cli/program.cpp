#include "program.hpp"

#include <csignal>
#include <exception>
#include <ios>
#include <map>
#include <new>
#include <string>
#include <utility>

#include "commands.hpp"
#include "console.hpp"
#include "host.hpp"
#include "processes.hpp"

namespace cli {
namespace {

int fail(const char* cause, int status) {
  tell("error", cause);
  abort_processes(status);
  return status;
}

int run_command(int argc, const char* const* argv) {
  const std::map<std::string, void (*)(const Options&)> commands{
      {"fit", run_fit},           {"score", run_fit},
      {"dynamics", run_dynamics}, {"predict", run_predict},
      {"estimate", run_estimate}, {"next", run_next},
      {"export", run_export},     {"train", run_train},
      {"grammar", run_grammar},   {"catalogue", run_catalogue}};
  const char* no_memory = "out of memory";
  try {
    if (const auto options = parse_options(argc, argv)) {
      if (options->islands > Options().islands) {
        no_memory = "out of memory; each of the --islands keeps its own state, so ask for fewer";
      }
      if (options->command == "fit" || options->command == "dynamics")
        warn_of_binding(options->threads);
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

}  // namespace

int run_program(int argc, const char* const* argv) {
  std::ios::sync_with_stdio(false);  // standard input is the only stream in use
  std::signal(SIGXFSZ, SIG_IGN);     // so that a write beyond a quota fails with a message
  return run_command(argc, argv);
}

int run_hosted(const std::vector<std::string>& arguments, Host& host) {
  std::vector<const char*> words{"sympost"};
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  Host* outer = std::exchange(current_host, &host);  // a progress callback may run a command too
  const int status = run_command(static_cast<int>(words.size()), words.data());
  current_host = outer;
  return status;
}

}  // namespace cli
