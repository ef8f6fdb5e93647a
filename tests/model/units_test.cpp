#include <support/catch.hpp>
#include <support/scratch_file.hpp>
#include <support/simulate.hpp>
#include <sympost/api.hpp>
#include <sympost/model/units/column_units.hpp>
#include <sympost/posterior/score.hpp>
#include <sympost/search/climb/group_columns.hpp>

namespace units_test {
using namespace sympost;
using detail::read_unit;
using detail::Units;

Units units_for(const std::vector<std::string>& texts) {
  detail::ColumnUnits units;
  for (const std::string& text : texts)
    units.push_back(text.empty() ? std::nullopt : std::optional(read_unit(text)));
  return {units, Units::Weight::grammar, true};
}

Formula formula_of(const std::string& text, const std::vector<std::string>& names) {
  Vocabulary vocabulary(names);
  return read_formulas({text}, vocabulary)[0];
}

TEST_CASE("units that are equal by definition are read so") {
  const auto [left, right, ratio] = GENERATE(table<std::string, std::string, double>({
      {"kWh", "MJ", 3.6},
      {"mph", "mi/h", 1},
      {"psi", "lbf/in^2", 1},
      {"atm", "Torr", 760},
      {"mM", "mol m-3", 1},
      {"µmol·L⁻¹", "uM", 1},
      {"J/mol K", "kg*m**2/s^2/(mol*K)", 1},
      {"kg/m*s", "kg.s/m", 1},
      {"g/100 mL", "grams per litre", 10},
      {"10^3/µL", "1/L", 1e9},
      {"kΩ*µF", "Milliseconds", 1},
      {"V*A*min", "kJ", 0.06},
      {"T*m2", "V s", 1},
      {"S/m", "1/(ohm*m)", 1},
      {"cP", "mPa s", 1},
      {"U", "nkat", 50.0 / 3},
      {"Hz^(1/2)", "s^-0.5", 1},
      {"%", "ppm", 1e4},
      {"-", "mg/g", 1000},
      {"°C/d", "K/h", 1.0 / 24},
      {"degrees Celsius/min", "deg F/min", 1.8},
  }));
  CAPTURE(left, right);
  const detail::Dimension quotient = read_unit(left).dimension() - read_unit(right).dimension();
  CHECK(quotient.pure());
  CHECK(std::pow(10, quotient.log_size()) == Approx(ratio));
  CHECK((read_unit(read_unit(left).text()).dimension() - read_unit(left).dimension()).one());
}

TEST_CASE("what is no unit is refused with its cause, and in a heading is a label") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"mg/furlong", "'furlong' is unknown"},
      {"kmin", "'kmin' is unknown"},
      {"m^x", "must be a number"},
      {"m^(1/0)", "too large"},
      {"m/", "ends too soon"},
      {"600 nm", "power of ten"},
      {"mg N/L", "may be an element"},
      {"fl oz", "'fl oz' is unknown"},
      {"m=s", "did not expect '=s'"},
  }));
  CHECK_THAT(refusal([&, unit = text] { return read_unit(unit); }), mentions(cause));
  const auto units = detail::units_in_headings(
      {.names = {"a (" + text + ")", "b [K]", "ln(P)"}, .target = "c, g"});
  CHECK((!units[0] && units[1] && !units[2] && units[3]));
}

TEST_CASE("a heading's brackets are no unit where they likelier mean something else") {
  const auto units = detail::units_in_headings(
      {.names = {"Mass (A)", "Mass (T)", "Th (C)", "p (N2)", "y (10 min)", "I (A)", "n (10^3/µL)"},
       .target = "S (m2)"});
  for (std::size_t j = 0; j < units.size(); ++j) CHECK(units[j].has_value() == (j >= 5));
}

TEST_CASE("a constant changes with the data's units as its own unit says") {
  const std::string text = GENERATE("a*x/(b + x)", "a*x**b", "a*exp(-b*x) + c*sqrt(x)",
                                    "a*b*x/(1 + b*x)", "a/(1 + (b/x)**c)", "a*log(x/b)");
  CAPTURE(text);
  Dataset data = simulate({.formula = "3*x/(1 + x)", .rows = 12, .noise = 0.01});
  const auto fitted = [&](const char* x, const char* y) {
    return score(data, {text}, {.linearise = true, .units = {{"x", x}, {"y", y}}}).best().constants;
  };
  const auto before = fitted("min", "g/L");
  data.x *= 60;
  data.y *= 1000;
  const auto after = fitted("s", "mg/L");
  const auto in_si = [](const FittedConstant& constant) {
    return constant.value * std::pow(10, read_unit(constant.unit).dimension().log_size());
  };
  for (std::size_t k = 0; k < before.size(); ++k)
    CHECK(in_si(after[k]) == Approx(in_si(before[k])).epsilon(2e-3));
}

TEST_CASE("a constant's unit is in the columns' symbols, where they decide it") {
  using Texts = std::vector<std::string>;
  const auto texts = [](const Texts& units, const std::string& text) {
    return units_for(units).texts(formula_of(text, {"m", "v"}));
  };
  CHECK(texts({"kg", "m/s", "J"}, "a*m*v**2") == Texts{"1"});
  CHECK(texts({"kg", "km/h", "J"}, "a*m*v**2") == Texts{"J*h^2/(kg*km^2)"});
  CHECK(texts({"kg", "°C", "g"}, "a*exp(-b/(273.15 + v))") == Texts{"g", "°C"});
  CHECK(texts({"kg", "K", "g"}, "a*exp(-b/(8.314*v))") == Texts{"g", ""});
  CHECK(texts({"kg", "K", "g"}, "a/(1 + exp(n*(log(b) - log(v))))") == Texts{"g", "1", ""});
  CHECK(texts({"", "s", "g"}, "a*m*exp(-b*v)") == Texts{"", "1/s"});
  CHECK(texts({"kg", "s", ""}, "a*v/(b + v)") == Texts{"", "s"});
}

TEST_CASE("a clash is charged, unless an unknown unit explains it") {
  const auto factor = [](const std::string& u, const std::string& text) {
    return units_for({"m", u, "kg"}).log_factor(formula_of(text, {"x", "u"}));
  };
  for (const char* unit : {"s", "km"}) CHECK(factor(unit, "a*(x + u)") == -5);
  CHECK(factor("m", "a*(x + u)") > 0);
  CHECK(factor("", "a*(x + u)") == 0);
  CHECK(factor("deg", "a*sin(u)") == -5);
  CHECK(factor("deg", "a*sin(u*pi/180)") >= 0);
}

TEST_CASE("the catalogue's laws keep their odds where no dimensions cancel") {
  const Units units = units_for({"mM", "g/min"});
  int of_numbers = 0;  // such as a relative pressure or a pH
  for (const StandardModel& model : default_catalogue().models) {
    if (model.formula.find("x1") != std::string::npos) continue;
    const Formula formula = formula_of(model.formula, {"x"});
    CAPTURE(model.formula);
    if (units.clashes(formula)) {
      ++of_numbers;
    } else {
      CHECK(units.log_factor(formula) == Approx(0).margin(0.04));
    }
  }
  CHECK(of_numbers < 10);
}

TEST_CASE("a term gains what the grammar loses on terms of other dimensions") {
  const std::vector<std::string> names{"x", "t", "v"};
  const Units units = units_for({"m", "s", "m/s", "m/s^2"});
  const Prior prior{Vocabulary(names)};
  Random random(1);
  double products = 0;
  double accelerations = 0;
  for (int draw = 0; draw < 20'000; ++draw) {
    const Formula formula = prior.literal_formula(prior.sample(random));
    const auto plain = [](const Node& n) {
      return n.op != Op::add && n.op <= Op::sqrt && n.op != Op::call1;
    };
    if (formula.constant_count() != 1 || !formula.uses_any_column() ||
        !std::ranges::all_of(formula.code(), plain))
      continue;
    ++products;
    accelerations += units.complete(formula) ? 1 : 0;
  }
  const double gain = 3 * std::expm1(units.log_factor(formula_of("a*v/t", names)));
  REQUIRE(accelerations > 30);
  CHECK(products / gain == Approx(accelerations).margin(3 * std::sqrt(accelerations)));
}

TEST_CASE("a completed formula scales as its target does when the base units change") {
  const std::vector<std::string> names{"m", "x", "t", "v", "a"};
  const Units units = units_for({"kg", "m", "s", "m/s", "1", "J"});
  const Dataset data = simulate({.formula = "m", .names = names, .rows = 1});
  const Eigen::MatrixXd other = data.x * Eigen::Vector<double, 5>(2, 3, 5, 0.6, 1).asDiagonal();
  const detail::UnitGuide guide(units, data, {0, 1, 2, 3, 4});
  const Prior prior{Vocabulary(names)};
  Evaluator<double> evaluator(prior.vocabulary().operators());
  Random random(1);
  int checked = 0;
  for (int draw = 0; draw < 300; ++draw) {
    auto sum = detail::algebra::to_sum(prior.formula(prior.sample(random)));
    if (!guide.complete(sum, guide.wanted_in({}), random)) continue;
    Formula formula = detail::algebra::to_formula(sum);
    formula.set_constants(std::vector(formula.constant_count(), 0.7));
    const double value = evaluator.values(formula, Columns<double>(data.x))[0];
    if (!(std::abs(value) < 1e6)) continue;
    CAPTURE(to_text(formula, prior.vocabulary()));
    CHECK(evaluator.values(formula, Columns<double>(other))[0] ==
          Approx(2 * 0.6 * 0.6 * value).margin(1e-9));
    CHECK(units.complete(formula));
    ++checked;
  }
  CHECK(checked > 200);
}

TEST_CASE("factors of groups have the values that they are listed with, in any base units") {
  const std::vector<std::string> names{"m", "x", "t", "v", "a", "z"};
  const std::vector<std::size_t> all{0, 1, 2, 3, 4, 5};
  const Units units = units_for({"kg", "m", "s", "m/s", "1", "m", "J"});
  const Dataset data = simulate({.formula = "m", .names = names, .rows = 8, .low = 1, .high = 2});
  const Columns<double> other(data.x * Eigen::Vector<double, 6>(2, 3, 5, 0.6, 1, 3).asDiagonal());
  const Prior prior{Vocabulary(names)};
  Evaluator<double> evaluator(prior.vocabulary().operators());
  Random random(1);
  const auto basis = detail::UnitGuide(units, data, all).basis(6, random);
  REQUIRE(basis.size() == 3);  // six columns in three dimensions
  const auto atoms = detail::GroupColumns(basis, all, Columns<double>(data.x))
                         .atoms(prior, prior.skeletons()[0],
                                GENERATE(detail::Theme::functions, detail::Theme::sums));
  CHECK(atoms.size() > 100);
  for (const auto& atom : atoms) {
    const Formula formula = detail::algebra::to_formula({detail::algebra::term_of(atom.factor)});
    CAPTURE(to_text(formula, prior.vocabulary()));
    REQUIRE(evaluator.values(formula, other).isApprox(atom.values.matrix(), 1e-8));
  }
}

TEST_CASE("units find the place of a column that never varies, in a hole too, on any threads") {
  Dataset data =
      simulate({.formula = "m + m*h/v**2", .names = {"m", "g", "h", "v"}, .rows = 30, .noise = 0});
  data.x.col(1).setConstant(1);
  FitOptions options{.evaluations = 2000,
                     .threads = 1,
                     .islands = 2,
                     .catalogue = Catalogue(),
                     .linearise = true,
                     .units = {{"m", "kg"}, {"g", "m/s^2"}, {"h", "m"}, {"v", "m/s"}, {"y", "kg"}}};
  options.scoring.likelihood = GaussianNoise();
  if (GENERATE(false, true)) options.formula_template = {"m*f(g, h, v)"};
  const Posterior found = fit(data, options);
  CHECK(found.best()({2, 3, 0.5, 1.5}) == Approx(2 + (2 * 3 * 0.5 / 2.25)));
  if (!options.formula_template) return;
  options.threads = 2;
  CHECK(to_json(fit(data, options)) == to_json(found));
}

TEST_CASE("a checkpoint from before units resumes under those of the headings, and no others") {
  Dataset data = simulate({.formula = "2*x", .rows = 8});
  data.names = {"t (s)"};
  const ScratchFile file;
  FitOptions options{.evaluations = 100,
                     .islands = 1,
                     .checkpoint = file.path,
                     .resume = true,
                     .catalogue = Catalogue(),
                     .linearise = true,
                     .heading_units = false};
  fit(data, options);
  options.heading_units = true;
  const RunRecord run = fit(data, options).diagnostics().run;
  CHECK((run.rescored && run.resumed_from == 100));
  options.units = {{"t", "min"}};
  CHECK_THAT(refusal([&] { return fit(data, options); }), mentions("other units"));
}

}  // namespace units_test
