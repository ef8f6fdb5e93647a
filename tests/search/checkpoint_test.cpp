#include <support/catch.hpp>
#include <support/scratch_file.hpp>
#include <support/simulate.hpp>
#include <sympost/fit.hpp>
#include <sympost/io/csv.hpp>
#include <sympost/io/json.hpp>

namespace checkpoint_test {
using namespace sympost;
using detail::Checkpoint;

std::string fixture(const std::string& name) {
  return read_file(SYMPOST_SOURCE_DIR "/tests/fixtures/" + name);
}

Dataset planets() { return read_csv(SYMPOST_SOURCE_DIR "/tests/fixtures/checkpoint_1.csv"); }

Posterior resume(const std::string& bytes, FitOptions options) {
  const ScratchFile file;
  write_file(file.path, bytes);
  options.checkpoint = file.path;
  options.resume = true;
  return fit(planets(), options);
}

/// The options of each fixture's run, with no work left, and what 0.1.0 reports on resuming it.
struct Released {
  std::string name;
  FitOptions options;
  std::uint64_t evaluations;
  std::size_t formulas;
  std::string form;
  double at_ten;  ///< that formula's value
};

std::vector<Released> released() {
  return {{"checkpoint_1", {.evaluations = 1, .islands = 1}, 60, 25, "k1*distance**2", 19.0135},
          {"checkpoint_1_operators",
           {.evaluations = 1, .islands = 2, .operators = {"+", "*", "/", "sqrt", "erf"}},
           200,
           112,
           "k1*distance**(3/2)",
           31.6039},
          {"checkpoint_1_own",
           {.evaluations = 1,
            .islands = 2,
            .grammar = read_nltk(fixture("checkpoint_1_own.grammar")),
            .scoring = {.likelihood = StudentNoise()},
            .engine = tree_engine()},
           200,
           78,
           "k1*distance**(3/2)",
           31.6038}};
}

TEST_CASE("checkpoints of format 1 open with all their formulas, and go on") {
  Released run = GENERATE(from_range(released()));
  CAPTURE(run.name);
  const std::string bytes = fixture(run.name + ".checkpoint");
  FitOptions as_released = run.options;
  as_released.catalogue.emplace();
  as_released.scoring.scales.reset();
  if (!as_released.scoring.likelihood.chosen()) as_released.scoring.likelihood = GaussianNoise();
  const Posterior opened = resume(bytes, as_released);
  CHECK(opened.diagnostics().run.resumed_from == run.evaluations);
  CHECK(opened.diagnostics().run.evaluations == run.evaluations);
  CHECK(opened.diagnostics().formulas_met == run.formulas);
  CHECK_THAT(to_json(opened), mentions("its formulas were scored again"));
  const auto found = std::ranges::find(opened.formulas(), run.form, &FittedFormula::form);
  REQUIRE(found != opened.formulas().end());
  CHECK((*found)({10}) == Approx(run.at_ten).epsilon(1e-4));

  // Under today's defaults they all stay, beside the catalogue's.
  const auto ledgers = [&](FitOptions options) {
    const ScratchFile file;
    write_file(file.path, bytes);
    options.checkpoint = file.path;
    options.resume = true;
    return make_search(make_problem(planets(), options), options).run().groups;
  };
  const auto before = ledgers(as_released);
  const auto after = ledgers(run.options);
  for (const LedgerEntry& entry : before[0].entries())
    CHECK(after[0].find(entry.formula.key()) != nullptr);

  as_released.evaluations = run.evaluations + 100;
  CHECK(resume(bytes, as_released).diagnostics().formulas_met > run.formulas);
}

TEST_CASE("a checkpoint of format 1 opens on data with error bars and pasted rows") {
  Dataset twice = planets().subset(std::vector{0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7});
  twice.sigma = Eigen::VectorXd::Constant(16, 0.05);
  const ScratchFile file;
  write_file(file.path, fixture("checkpoint_1_bars.checkpoint"));
  const Posterior opened =
      fit(twice, {.evaluations = 1, .islands = 1, .checkpoint = file.path, .resume = true});
  CHECK(opened.diagnostics().run.resumed_from == 60);
  CHECK(opened.diagnostics().rows == 8);
}

TEST_CASE("checkpoints of format 1 are refused by runs that were set up otherwise") {
  const auto refused = [](const std::string& name, const FitOptions& options) {
    return refusal([&] { return resume(fixture(name + ".checkpoint"), options); });
  };
  const std::string grammar = "another grammar";
  CHECK_THAT(refused("checkpoint_1", {.islands = 1, .operators = {"+", "/"}}), mentions(grammar));
  CHECK_THAT(refused("checkpoint_1", {.islands = 1, .max_rules = 30}), mentions(grammar));
  CHECK_THAT(refused("checkpoint_1_operators", {.islands = 2}), mentions(grammar));
  FitOptions own = released()[2].options;
  own.scoring = {};
  CHECK_THAT(refused("checkpoint_1_own", own), mentions("another noise model"));
}

/// What today's release stores, and a way to pass it off as another release's.
struct Stored {
  Stored() {
    const ScratchFile file;
    FitOptions saving = options;
    saving.checkpoint = file.path;
    posterior = fit(planets(), saving);
    const std::string bytes = read_file(file.path);
    Reader(bytes, Checkpoint::format, "")(checkpoint);
  }

  detail::Fingerprint::Part& part(const std::string& difference) {
    return *std::ranges::find(checkpoint.fingerprint.parts, difference,
                              &detail::Fingerprint::Part::difference);
  }

  [[nodiscard]] Posterior resumed() const {
    Writer writer(Checkpoint::format);
    writer(checkpoint);
    return resume(std::move(writer).finish(), options);
  }

  FitOptions options{.evaluations = 600, .islands = 2, .engine = tree_engine()};
  Checkpoint checkpoint{.grammar = default_grammar()};
  std::optional<Posterior> posterior;
};

/// The same grammar with its rules in reverse order, and the derivations renumbered to suit.
void reverse_rules(Checkpoint& checkpoint) {
  const Grammar<std::string> grammar = checkpoint.grammar;
  GrammarBuilder<std::string> builder;
  builder.start(NonTerminal(grammar.name(0)));
  const auto count = static_cast<RuleId>(grammar.rules().size());
  for (RuleId id = count; id-- > 0;) {
    std::vector<GrammarBuilder<std::string>::Item> right;
    for (const Symbol s : grammar.rule(id).right) {
      if (s.terminal) right.emplace_back(grammar.terminals()[s.index]);
      if (!s.terminal) right.emplace_back(NonTerminal(grammar.name(s.index)));
    }
    builder.rule(NonTerminal(grammar.name(grammar.rule(id).left)), right);
  }
  checkpoint.grammar = builder.build();
  for (auto& group : checkpoint.met) {
    for (detail::MetFormula& met : group) {
      for (Derivation& derivation : met.derivations) {
        for (RuleId& id : derivation) id = id < count ? count - 1 - id : id;
      }
    }
  }
}

TEST_CASE("a checkpoint outlives a change of the scoring, the defaults or the engines") {
  Stored stored;
  CHECK_FALSE(stored.resumed().diagnostics().run.rescored);
  stored.checkpoint.state = "what another release's engines stored";
  SECTION("scoring") { --stored.checkpoint.scoring_revision; }
  SECTION("engines") { --stored.checkpoint.state_version; }
  SECTION("noise") { ++stored.part(detail::Fingerprint::noise).digest; }
  SECTION("evidence") { ++stored.part(detail::Fingerprint::evidence).digest; }
  SECTION("grammar") {
    ++stored.part(detail::Fingerprint::grammar).digest;
    reverse_rules(stored.checkpoint);
  }
  const Posterior after = stored.resumed();
  CHECK(after.diagnostics().run.rescored);
  CHECK(after.diagnostics().formulas_met == stored.posterior->diagnostics().formulas_met);
  CHECK(after.best().form == stored.posterior->best().form);
  CHECK(after.best().log_prior == Approx(stored.posterior->best().log_prior).margin(0.02));
  CHECK(after.best().log_evidence == Approx(stored.posterior->best().log_evidence).margin(0.01));
}

TEST_CASE("what the user chose is not taken for an earlier default") {
  Stored stored;
  stored.options.catalogue.emplace();
  CHECK_THAT(refusal([&] { return stored.resumed(); }), mentions("another catalogue"));
  stored.options.catalogue.reset();
  stored.part(detail::Fingerprint::noise) = {detail::Fingerprint::noise, 1, ""};
  CHECK_THAT(refusal([&] { return stored.resumed(); }), mentions("another noise model"));
}

// Where this fails, raise `Scorer::revision` with the values, or checkpoints keep stale evidence.
TEST_CASE("the scoring is that of its revision") {
  const auto problem = make_problem(planets(), {});
  ScorerWorkspace space;
  double sum = 0;
  for (const char* text : {"const*distance**const", "const*exp(const*distance) + const",
                           "const*distance**2/(const + distance)", "const*sin(const*distance)"}) {
    FormulaFits fits{read_formula(text, problem->vocabulary())};
    fits.formula.set_constants(std::vector(fits.formula.constant_count(), 0.05));
    Random random(1);
    problem->scorer().add_variants(fits, problem->scorer().variants(), Effort::thorough(1), random,
                                   space);
    sum += fits.log_evidence();
  }
  CHECK(Scorer::revision == 3);
  CHECK(sum == Approx(-62.5033).margin(1e-3));
}

}  // namespace checkpoint_test
