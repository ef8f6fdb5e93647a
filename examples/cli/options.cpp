#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <sympost/core/file.hpp>
#include <sympost/core/suggest.hpp>

#include "baseline_options.hpp"
#include "console.hpp"
#include "flags.hpp"
#include "values.hpp"

namespace cli {
namespace {

using sympost::InputError;

#ifdef SYMPOST_PROGRAM_MPI
constexpr const char* version = "sympost " SYMPOST_VERSION ", with MPI";
#else
constexpr const char* version = "sympost " SYMPOST_VERSION;
#endif

void refuse_contradictions(const Options& o) {
  const auto not_both = [](bool both, const std::string& names, const std::string& reason) {
    require(!both, "give only one of " + names + ": " + reason);
  };
  not_both(o.seconds > 0 && o.evaluations > 0, "--time and --evaluations",
           "each says when to stop");
  not_both(o.sigma && !o.sigma_column.empty(), "--sigma and --sigma-column",
           "each gives the error bars");
  not_both(!o.grammar.empty() && !o.operators.empty(), "--grammar and --operators",
           "the list applies to the default grammar");
  require(!o.resume || !o.checkpoint.empty(), "--resume needs --checkpoint FILE");
  require(int{o.data == "-"} + int{o.test == "-"} + int{o.result == "-"} < 2,
          "only one file can come from standard input");
  not_both(!o.data.empty() && !o.grid.empty(), "a DATA file and --grid", "each gives the rows");
  require(o.command != "estimate" || o.peak || !o.quantities.empty(),
          "estimate needs --where, --peak, --area or --slope");
  require(o.trials.empty() || o.noise.empty() || o.noise == "auto" || o.noise == "binomial",
          "--trials needs --noise binomial");
  for (const char* kind : {".png", ".pdf", ".jpg", ".jpeg", ".eps"}) {
    require(!o.figure.ends_with(kind),
            "--figure writes SVG; name the file .svg and convert it, as with rsvg-convert");
  }
  o.table.validate();
}

/// CLI11 would name a missing option before a mistyped one, and suggest nothing.
void refuse_unknown_words(const CLI::App& app) {
  const auto commands = app.get_subcommands();
  const CLI::App& place = commands.empty() ? app : *commands[0];
  std::vector<std::string> known;
  for (const CLI::App* command : place.get_subcommands({})) known.push_back(command->get_name());
  for (const CLI::Option* option : place.get_options()) known.push_back(option->get_name());
  for (const std::string& word : app.remaining(true)) {
    if (word == "--") continue;
    throw InputError("unexpected '" + word + "' (see '" +
                     (commands.empty() ? "sympost" : "sympost " + place.get_name()) + " --help')" +
                     sympost::did_you_mean(word.substr(0, word.find('=')), known));
  }
}

void refuse_repeats(const CLI::App& app) {
  for (const CLI::App* command : app.get_subcommands()) {
    for (const CLI::Option* option : command->get_options()) {
      const bool single = option->get_multi_option_policy() == CLI::MultiOptionPolicy::Throw;
      require(!single || option->count() < 2, option->get_name() + " is given more than once");
    }
  }
}

std::string repeat_command(const CLI::App& command) {
  const std::vector<std::string> left_out{"--time",   "--evaluations", "--threads", "--checkpoint",
                                          "--resume", "--save-every",  "--json",    "--report",
                                          "--figure", "--stats",       "--draws"};
  std::string files;
  std::string flags;
  for (const CLI::Option* option : command.get_options()) {
    if (std::ranges::count(left_out, option->get_name()) != 0) continue;
    for (const std::string& value : option->results()) {
      if (option->get_positional()) {
        files += " " + shell_word(value.size() > 1 && value[0] == '-' ? "./" + value : value);
      } else {
        flags += " " + option->get_name();
        if (option->get_expected_max() > 0) flags += " " + shell_word(value);
      }
    }
  }
  return "sympost " + command.get_name() + files + flags;
}

}  // namespace

std::optional<Options> parse_options(int argc, const char* const* argv) {
  Options options;
  CLI::App app("sympost: which formulas could be behind these data, and how probable is each?",
               "sympost");
  app.set_version_flag("--version", std::string(version), "Print the version");
  app.set_help_flag("-h,--help", "Print this help");
  app.require_subcommand(0, 1);
  app.get_formatter()->column_width(28);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  declare_commands(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    print(app.help());
    return std::nullopt;
  } catch (const CLI::CallForVersion&) {
    print(app.version() + "\n");
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    refuse_unknown_words(app);
    refuse_repeats(app);
    throw InputError(error.what());
  }
  require(!app.get_subcommands().empty(), "a command is missing\n\n" + app.help());
  options.command = app.get_subcommands()[0]->get_name();
  options.repeat = repeat_command(*app.get_subcommands()[0]);
  refuse_contradictions(options);
  if (options.command == "fit" || options.command == "score") {
    settle_baseline_options(options, [&](const std::string& name) {
      const CLI::Option* option = app.get_subcommands()[0]->get_option_no_throw(name);
      return option != nullptr && option->count() > 0;
    });
  }
  if (!options.grammar.empty()) options.grammar_text = sympost::read_file(options.grammar);
  if (!options.catalogue.empty() && options.catalogue != "none")
    options.catalogue_text = sympost::read_file(options.catalogue);
  return options;
}

}  // namespace cli
