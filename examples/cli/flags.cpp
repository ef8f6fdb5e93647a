#include "flags.hpp"

#include <algorithm>
#include <iterator>

#include "baseline_options.hpp"
#include "commands.hpp"
#include "declarations.hpp"
#include "values.hpp"

namespace cli {
namespace {

Declarations::Read list_into(std::vector<std::string>& names) {
  return [&names](auto& text) { std::ranges::move(read_list(text), std::back_inserter(names)); };
}

void declare_layout(Declarations& declare, Options& o) {
  sympost::TableOptions& table = o.table;
  declare.group("Layout of the file (worked out unless given)");
  declare.add("--delimiter", "C", "Between fields: , ; | : tab or space",
              [&](auto& text) { table.delimiter = read_character(text); });
  declare.choice("--decimal", {".", ","}, "The decimal mark",
                 [&](auto& text) { table.decimal = text[0]; });
  declare.choice("--header", {"yes", "no"}, "Whether the first row names the columns",
                 [&](auto& text) { table.header = text == "yes"; });
  declare.count("--skip", "Lines to ignore at the top", table.skip, 0);
  declare.choice("--comments", {"yes", "no"},
                 "Whether lines that start with #, // or % are comments",
                 [&](auto& text) { table.comments = text == "yes"; });
  declare.choice("--packed-dates", {"yes", "no"}, "Whether numbers such as 20240131 are dates",
                 [&](auto& text) { table.packed_dates = text == "yes"; });
  declare.flag("--keep-fill-values", "Read -999 and the like as numbers", table.keep_fill_values);
  declare.text("--encoding", "NAME", "Such as WINDOWS-1252 or UTF-16 (default: UTF-8)", o.encoding);
}

void declare_data(Declarations& declare, Options& o) {
  declare.text("DATA", " ", "A table of measurements, or - for standard input", o.data);
  declare.group("Data");
  declare.text("--target", "COLUMN", "The column to explain (default: the last)", o.target);
  declare.repeated("--inputs", "A,B", "The columns to explain it by (default: all others)",
                   list_into(o.inputs));
  declare.text("--group", "COLUMN", "Tells apart runs that share a form, such as subjects",
               o.group);
  declare.text("--test", "DATA", "Also give each formula's error on this file", o.test);
  declare.flag("--keep-summaries", "Fit rows such as Total and Mean too", o.table.keep_summaries);
  declare.flag("--count-copies", "Count rows that look pasted twice as measurements",
               o.count_copies);
  declare_layout(declare, o);
  declare.group("Noise");
  declare.add("--sigma", "X", "The standard deviation of every measurement (default: estimated)",
              [&](auto& text) { o.sigma = read_positive(text); });
  declare.text("--sigma-column", "COLUMN", "The standard deviation of each measurement",
               o.sigma_column);
  declare.choice(
      "--noise",
      {"auto", "gaussian", "student", "relative", "lognormal", "correlated", "poisson", "binomial"},
      "auto, the default of fit, weighs several kinds and stray rows; score takes gaussian",
      [&](auto& text) { o.noise = text; });
  declare.text("--trials", "COLUMN", "Of which the target counts the successes", o.trials);
  declare.repeated("--input-sigma", "x=0.1,T=COLUMN", "The standard deviations of inputs",
                   [&](auto& text) { read_input_sigmas(text, o); });
}

void declare_operators(Declarations& declare, Options& o) {
  declare.add("--operators", "LIST", "Limit the default grammar to these, such as '+,-,*,/,exp'",
              [&](auto& text) { o.operators = read_list(text); });
}

void declare_grammar(Declarations& declare, Options& o, const std::string& max_rules_help) {
  declare.text("--grammar", "FILE", "Your own grammar, in NLTK's notation or as .bnf", o.grammar);
  declare_operators(declare, o);
  declare.count("--max-rules", max_rules_help, o.max_rules, 1, most_rules);
}

void declare_constants(Declarations& declare, Options& o) {
  declare.repeated("--bound", "K=LOW:HIGH", "Keep a named constant in a range, such as K=0:inf",
                   [&](auto& text) { read_bound(text, o); });
  declare.repeated("--prior", "'K=LAW(A,B)'",
                   "normal(MEAN,SD), lognormal(MEAN,SD) or uniform(LOW,HIGH)",
                   [&](auto& text) { read_prior(text, o); });
}

void declare_knowledge(Declarations& declare, Options& o) {
  declare.group("What you know");
  declare_grammar(declare, o, "Rules in a derivation (default: 80, or 128 for your own grammar)");
  declare.text("--catalogue", "FILE|none", "Named models, as 'sympost catalogue' prints them",
               o.catalogue);
  declare.choice("--constant-scales", {"natural", "none"},
                 "none puts no price on fast waves, large exponents and poles",
                 [&](auto& text) { o.flat_constants = text == "none"; });
  declare_constants(declare, o);
  declare.repeated("--shared", "K,...", "Named constants that all groups share",
                   list_into(o.sharing.shared));
  declare.repeated("--separate", "K,...", "Named constants that each group has for itself",
                   list_into(o.sharing.separate));
  declare.repeated("--units", "'m=kg,v=km/h'|none",
                   "Of the columns (default: those in the headings)",
                   [&](auto& text) { read_units(text, o); });
  declare.repeated("--shape", "positive,increasing:x",
                   "Of the curve; also decreasing, convex and concave", list_into(o.shapes));
}

void declare_work(Declarations& declare, Options& o) {
  declare.count("--seed", "Of the random numbers (default: 1)", o.seed, 0);
  declare.count("--threads", "Default: all cores; the result does not depend on it", o.threads, 1,
                most_threads);
}

void declare_budget(Declarations& declare, Options& o, const std::string& work) {
  declare.group("Search");
  declare.add("--time", "SECONDS", "Stop after this long (default: 10)",
              [&](auto& text) { o.seconds = read_positive(text); });
  declare.count("--evaluations",
                "Stop after N " + work + " instead; one seed then gives one answer", o.evaluations,
                1);
}

void declare_rounds(Declarations& declare, Options& o) {
  declare_work(declare, o);
  declare.count("--islands", "Parts of the search; the most cores it can use (default: 8)",
                o.islands, 1, most_islands);
  declare.text("--checkpoint", "FILE", "Save the search regularly, and at its end", o.checkpoint);
  declare
      .add("--save-every", "SECONDS", "Between checkpoints (default: 30)",
           [&](auto& text) { o.checkpoint_seconds = read_positive(text); })
      ->needs("--checkpoint");
  declare.flag("--resume", "Continue from the checkpoint, if it exists", o.resume);
}

void declare_result_files(Declarations& declare, Options& o) {
  declare.text("--json", "FILE", "The result, for predict and export; - for standard output",
               o.json);
  declare.text("--report", "FILE.html", "A page with plots that needs no network", o.report);
}

void declare_outputs(Declarations& declare, Options& o) {
  declare.group("Results");
  declare.count("--top", "Formulas to list (default: 10)", o.top, 1, most_formulas);
  declare_result_files(declare, o);
  declare.text("--figure", "FILE.svg", "The main plot, for a paper", o.figure);
  declare.text("--draws", "FILE.npy", "The first formula's constants, as [chain, draw, constant]",
               o.draws);
  declare.flag("--linearise", "Sample no constants, even where their posterior is skewed",
               o.linearise);
}

void declare_fit(Declarations declare, Options& o) {
  declare_data(declare, o);
  declare_knowledge(declare, o);
  declare.text("--template", "F", "A formula with holes to fill, such as 'V*f(s)/(1 + g(i))'",
               o.formula_template);
  declare.repeated("--guess", "F", "A formula to start from, such as 'a*x/(b + x)'",
                   [&](auto& text) { o.guesses.push_back(text); });
  declare_budget(declare, o, "proposals");
  declare.choice("--engine", engine_names(), "How formulas are proposed (default: auto)",
                 [&](auto& text) { o.engine = text; });
  declare.text("--model", "FILE", "A latent space from 'sympost train'", o.model);
  declare_rounds(declare, o);
  declare.group("The engines ge and sindy");
  declare.text("--parameters", "FILE", "PonyGE2's settings for ge; it may name the data",
               o.parameters);
  declare.text("--stats", "FILE.tsv", "Write ge's statistics of each generation", o.stats);
  declare.repeated("--library", "LIST",
                   "The terms for sindy, such as 'degree=3,sin,1/var,x*exp(-x)'",
                   [&](auto& text) { read_library(text, o); });
  declare_outputs(declare, o);
}

void declare_score(Declarations declare, Options& o) {
  declare
      .repeated("--formula", "F",
                "A formula such as 'a*x/(b + x)', or a model's name; give one or more",
                [&](auto& text) { o.formulas.push_back(text); })
      ->required();
  declare.repeated("--start", "a=2,b=0.5", "Starting values of its constants",
                   [&](auto& text) { read_starts(text, o.start); });
  declare_work(declare, o);
  declare_data(declare, o);
  declare_knowledge(declare, o);
  declare_outputs(declare, o);
}

void declare_dynamics(Declarations declare, Options& o) {
  declare.text("DATA", " ", "A time series, or - for standard input", o.data)->required();
  declare.group("Data");
  declare.text("--along", "COLUMN", "The time", o.along)->required();
  declare.repeated("--states", "A,B", "What changes with it (default: all other columns)",
                   list_into(o.states));
  declare.repeated("--inputs", "U,V", "What drives the system from outside; the time may be one",
                   list_into(o.inputs));
  declare.text("--group", "COLUMN", "Tells apart trajectories, each with its own start", o.group);
  declare.choice("--noise", {"auto", "gaussian", "relative", "lognormal", "correlated"},
                 "auto, the default, weighs the kinds; states may share a level",
                 [&](auto& text) { o.noise = text; });
  declare.flag("--keep-summaries", "Fit rows such as Total and Mean too", o.table.keep_summaries);
  declare_layout(declare, o);
  declare.group("What you know");
  declare.repeated("--equation", "'S=-b*S*I'",
                   "A state's rate, with holes such as f(S); give rivals to compare them",
                   [&](auto& text) { o.equations.push_back(text); });
  declare.repeated("--initial", "S=760,I=3", "States that begin at a known value",
                   [&](auto& text) { read_starts(text, o.initial); });
  declare.repeated("--start", "a=2,b=0.5", "First guesses at named constants",
                   [&](auto& text) { read_starts(text, o.start); });
  declare_constants(declare, o);
  declare.text("--grammar", "FILE", "An edited copy of 'sympost grammar --rates'", o.grammar);
  declare_operators(declare, o);
  declare_budget(declare, o, "systems");
  declare_rounds(declare, o);
  declare.group("Results");
  declare.count("--top", "Systems to list (default: 10)", o.top, 1, most_formulas);
  declare_result_files(declare, o);
}

void declare_result(Declarations& declare, Options& o) {
  declare.text("RESULT", " ", "The file that --json wrote", o.result)->required();
}

void declare_level(Declarations& declare, Options& o) {
  declare.add("--level", "P", "The probability of the intervals (default: 0.9)",
              [&](auto& text) { o.level = read_share(text); });
}

void declare_new_rows(Declarations& declare, Options& o) {
  declare_result(declare, o);
  declare.text("DATA", " ", "A table with the inputs' columns, or - for standard input", o.data);
  declare.repeated("--grid", "x=0:10:101",
                   "Instead of DATA: FIRST:LAST:POINTS or a value, by input",
                   [&](auto& text) { read_grid(text, o); });
}

void declare_predict(Declarations declare, Options& o) {
  declare_new_rows(declare, o);
  declare.repeated("--from", "hare=30,lynx=4", "After dynamics: a start in place of the data's",
                   [&](auto& text) { read_starts(text, o.initial); });
  declare_level(declare, o);
  declare_layout(declare, o);
}

void declare_next(Declarations declare, Options& o) {
  declare_new_rows(declare, o);
  declare.count("--count", "Measurements to plan (default: 1)", o.count, 1, most_measurements);
  declare_layout(declare, o);
}

void declare_estimate(Declarations declare, Options& o) {
  using Kind = AskedQuantity::Kind;
  declare_result(declare, o);
  declare.group("Quantities");
  declare.repeated("--where", "Y|50%",
                   "The input at which the curve reaches Y, or that share of its rise",
                   [&](auto& text) { read_where(text, o); });
  declare.flag("--peak", "The place and the height of its maximum", o.peak);
  declare.repeated("--area", "LOW:HIGH", "The area under it", [&](auto& text) {
    const auto [low, high] = read_range(text);
    o.quantities.push_back({Kind::area, low, high});
  });
  declare.repeated("--slope", "X", "Its slope there", [&](auto& text) {
    o.quantities.push_back({Kind::slope, read_input_value(text)});
  });
  declare.group("The curve");
  declare.text("--along", "COLUMN", "The input that it runs along, if several matter", o.along);
  declare.repeated("--at", "T=300", "The values of the others",
                   [&](auto& text) { read_at(text, o); });
  declare.add("--within", "LOW:HIGH", "The range to search (default: the data's)",
              [&](auto& text) { o.within = read_range(text); });
  declare_level(declare, o);
}

void declare_export(Declarations declare, Options& o) {
  declare_result(declare, o);
  declare
      .choice("--as", {"python", "cpp", "latex"}, "The language",
              [&](auto& text) { o.language = text; })
      ->required();
  declare.count("--rank", "The formula's place in the list (default: 1)", o.rank, 1, most_formulas);
}

void declare_train(Declarations declare, Options& o) {
  declare.text("--out", "FILE", "Where to save the model", o.out)->required();
  declare_grammar(declare, o, "Rules in the longest draw (default: 32)");
  declare.text("--corpus", "FILE", "Learn from these formulas, one to a line", o.corpus);
  declare.add("--inputs", "A,B", "The inputs' names in a corpus (default: all its names)",
              [&](auto& text) { o.inputs = read_list(text); });
  declare.choice("--vae", {"grammar", "character"}, "The kind of model (default: grammar)",
                 [&](auto& text) { o.vae = text; });
  declare.count("--steps", "Of training (default: 5000)", o.steps, 1);
  declare.count("--latent-size", "Dimensions of the latent space (default: 16)", o.latent_size, 1,
                most_latent_size);
  declare_work(declare, o);
}

}  // namespace

void declare_commands(CLI::App& app, Options& o) {
  const auto command = [&](const char* name, const char* help, const char* example) {
    return Declarations(app.add_subcommand(name, help)
                            ->group("Commands")
                            ->footer(std::string("Example:\n  ") + example));
  };
  declare_fit(command("fit", "Find the formulas that could be behind a table of measurements",
                      "sympost fit planets.csv --target period --report planets.html"),
              o);
  declare_score(command("score", "Fit your own formulas and compare them",
                        "sympost score data.csv --formula 'a*x/(b + x)' --formula 'a*x**b'"),
                o);
  declare_dynamics(command("dynamics", "Find the differential equations behind a time series",
                           "sympost dynamics reaction.csv --along time --report reaction.html"),
                   o);
  declare_predict(command("predict", "Predict with intervals, averaged over formulas and constants",
                          "sympost predict result.json --grid x=0:10:101 --grid T=300"),
                  o);
  declare_estimate(
      command("estimate", "Read a number such as an EC50 from the curve, with its interval",
              "sympost estimate result.json --where 50%"),
      o);
  declare_next(command("next", "Choose the measurements that would best tell the formulas apart",
                       "sympost next result.json --grid x=0:10:101 --count 3"),
               o);
  declare_export(command("export", "Write a formula or a system as Python, C++ or LaTeX",
                         "sympost export result.json --as python > law.py"),
                 o);
  declare_train(command("train", "Train a latent space for a grammar, once, for fit --model",
                        "sympost train --grammar my.grammar --out my.model"),
                o);
  Declarations grammar = command("grammar", "Print the default grammar, to edit for --grammar",
                                 "sympost grammar --operators '+,-,*,/,exp' > my.grammar");
  declare_operators(grammar, o);
  grammar.flag("--rates", "That of dynamics, for each equation", o.rates);
  command("catalogue", "Print the standard models, to edit for --catalogue",
          "sympost catalogue > my.catalogue");
  app.footer("'sympost COMMAND --help' lists a command's options.");
}

}  // namespace cli
