#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/scratch_file.hpp>
#include <support/simulate.hpp>
#include <sympost/api.hpp>

namespace levels_test {
using namespace sympost;

constexpr int groups = 5;
constexpr int rows_each = 8;

/// The same inputs in every group.
Dataset grouped(const auto& curve, double noise) {
  Random random(1);
  Dataset data{.names = {"x"},
               .x = Eigen::MatrixXd(groups * rows_each, 1),
               .y = Eigen::VectorXd(groups * rows_each)};
  std::vector<std::string> levels;
  for (int i = 0; i < groups * rows_each; ++i) {
    data.x(i, 0) = 1 + (i % rows_each);
    data.y[i] = curve(data.x(i, 0), i / rows_each) + (noise * random.normal());
    levels.emplace_back(1, static_cast<char>('a' + (i / rows_each)));
  }
  data.add_category("run", levels, true);
  return data;
}

double saturating(double x, int group) { return (10 + (2 * group)) * x / (3 + x); }

TEST_CASE("a line whose intercept differs has the answers of the analysis of variance") {
  const Dataset data = grouped([](double x, int g) { return std::sin(3 * g) + (2 * x); }, 0.4);
  const Posterior posterior = scored(data, {"a + b*x"}, {.sharing = {.shared = {"b"}}});
  const FittedFormula& line = posterior.best();
  const Eigen::VectorXd centred = data.x.array() - data.x.mean();
  const double slope = centred.dot(data.y) / centred.squaredNorm();
  const Eigen::MatrixXd left = (data.y - slope * centred).reshaped(rows_each, groups);
  const Eigen::RowVectorXd means = left.colwise().mean();
  const double within = (left.rowwise() - means).squaredNorm() / ((groups * (rows_each - 1)) - 1);
  const double of_means = (means.array() - means.mean()).square().sum() / (groups - 1);
  const double between = of_means - (within / rows_each);

  CHECK(line.constants[1].value == Approx(slope));
  CHECK(*line.constants[1].sd == Approx(std::sqrt(within / centred.squaredNorm())).epsilon(1e-4));
  const LevelConstants& runs = line.by_level.categories.at(0);
  CHECK(runs.spread[0] == Approx(std::sqrt(between)).epsilon(1e-4));
  CHECK(runs.offsets(0, 1) == Approx((means[1] - means.mean()) * between / of_means).epsilon(1e-4));
  CHECK(posterior.category_probabilities()[0] > 0.9);

  Eigen::MatrixXd x(2, 2);
  x << data.x.mean(), 1, data.x.mean(), not_a_number;
  const Prediction next = posterior.predict(x, {.level = 0.95});
  const double kept = between / of_means;
  const double known = (within / rows_each) * (kept + ((1 - kept) / groups));
  CHECK(next.curve_upper[0] - next.mean[0] == Approx(line.reach * std::sqrt(known)).epsilon(1e-3));
  CHECK(next.mean[1] == Approx(means.mean()));
  CHECK(next.curve_upper[1] - next.mean[1] ==
        Approx(2.776 * std::sqrt(between * 1.2)).epsilon(0.05));
  CHECK(read_result(to_json(posterior), "result").predict(x, {.level = 0.95}).upper == next.upper);
}

TEST_CASE("separate and shared constants are those of a global least-squares fit") {
  const Dataset data = grouped(saturating, 0.3);
  Dataset wide{.names = {"x", "g0", "g1", "g2", "g3", "g4"},
               .x = Eigen::MatrixXd::Zero(data.y.size(), 6),
               .y = data.y};
  wide.x.col(0) = data.x;
  for (int i = 0; i < groups * rows_each; ++i) wide.x(i, 1 + (i / rows_each)) = 1;
  const FittedFormula global =
      scored(wide, {"(a*g0 + b*g1 + c*g2 + d*g3 + e_*g4)*x/(K + x)"}, {}, {}, {.linearise = true})
          .best();
  const FittedFormula own = scored(data, {"V*x/(K + x)"}, {.sharing = {{"K"}, {"V"}}}).best();
  CHECK(own.constants[1].value == Approx(global.constants[5].value));
  CHECK(*own.constants[1].sd == Approx(*global.constants[5].sd).epsilon(1e-4));
  for (const LevelConstant& level : level_constants(own)) {
    CHECK(level.fitted.value == Approx(global.constants[level.level].value));
    CHECK(*level.fitted.upper == Approx(*global.constants[level.level].upper));
  }
  CHECK(level_constants(own).size() == groups);
}

TEST_CASE("a factor on a whole sum gives the curves of the spelling that has it as a constant") {
  const Dataset data = grouped([](double x, int g) { return std::pow(3, g) * (8 - x); }, 0.1);
  const Posterior sum = scored(data, {"a + b*x"});
  const Posterior product = scored(data, {"V*(1 + c*x)"});
  CHECK(sum.best().by_level.categories.at(0).spread.isZero());
  CHECK(sum.best().constants[0].value == Approx(8 * 9).epsilon(0.01));  // the geometric mean
  Eigen::MatrixXd x(3, 2);
  x << 0, 0, 20, 4, 2, not_a_number;
  const Prediction own = sum.predict(x);
  const Prediction other = product.predict(x);
  for (Eigen::Index i = 0; i < x.rows(); ++i)
    CHECK(own.curve_upper[i] - own.mean[i] ==
          Approx(other.curve_upper[i] - other.mean[i]).epsilon(0.01));
  CHECK(*level_constants(sum.best())[0].fitted.sd ==
        Approx(0.1 * 8 / std::sqrt(140)).epsilon(0.25));
}

TEST_CASE("a search with groups that is stopped and resumed gives the unbroken result") {
  const ScratchFile file;
  const Dataset data = grouped(saturating, 0.3);
  FitOptions options{.evaluations = 1500, .threads = 1};
  const std::string whole = to_json(fit(data, options)).substr(0, 3000);
  options.checkpoint = file.path;
  options.resume = true;
  options.progress = [](const Progress& progress) { return progress.done < 300; };
  CHECK(fit(data, options).diagnostics().run.interrupted);
  options.progress = nullptr;
  CHECK(to_json(fit(data, options)).starts_with(whole));
}

TEST_CASE("a redundant constant gains nothing by shrinking the offsets") {
  const Dataset data = grouped(saturating, 0.1);
  const Problem problem(data, Prior(Vocabulary(data.names)));
  const auto log_evidence = [&](const char* text) {
    Formula formula = read_formula(text, problem.vocabulary());
    Random random(1);
    ScorerWorkspace space;
    return problem.scorer()
        .score(formula, {.starts = 4, .iterations = 5}, random, space)
        .log_evidence;
  };
  CHECK(log_evidence("const/(1 + const*(1 + const*x)/x)") <
        log_evidence("const*x/(const + x)") + 0.5);
}

TEST_CASE("the search finds the form, and which of its constants differ") {
  const Posterior posterior = fit(grouped(saturating, 0.05), {.evaluations = 1000});
  CHECK(posterior.best().name == "Michaelis–Menten");
  const Eigen::VectorXd& spread = posterior.best().by_level.categories.at(0).spread;
  CHECK(spread[0] == Approx(std::sqrt(10.0)).epsilon(0.05));
  CHECK(spread[1] == 0);
}

TEST_CASE("of two crossed categories, only the one that acts matters") {
  Dataset data = grouped(saturating, 0.1);
  std::vector<std::string> days(data.rows());
  for (std::size_t i = 0; i < days.size(); ++i) days[i] = std::to_string(i % 3);
  data.add_category("day", days);
  const Posterior idle = scored(data, {"V*x/(K + x) + c"});
  CHECK(idle.category_probabilities()[0] > 0.99);
  CHECK(idle.category_probabilities()[1] < 0.5);
  data.y += data.levels.col(1);
  const Posterior acting = scored(data, {"V*x/(K + x) + c"});
  CHECK(acting.category_probabilities()[1] > 0.99);
  CHECK(acting.best().rmse < 0.11);
}

TEST_CASE("a group of one row borrows from the others") {
  std::vector<int> rows((4 * rows_each) + 1);
  std::iota(rows.begin(), rows.end(), 0);
  const auto levels =
      level_constants(scored(grouped(saturating, 0.1).subset(rows), {"V*x/(K + x)"}).best());
  REQUIRE(levels.size() == groups);
  CHECK(levels[4].fitted.value == Approx(18).margin(1));
  CHECK(*levels[4].fitted.sd > 2 * *levels[0].fitted.sd);
}

TEST_CASE("a flat group has no half-way point, though it shares the constant that sets it") {
  Dataset data = grouped([](double x, int g) { return 3 * g * x / (3 + x); }, 0.1);
  data.y.head(rows_each).array() -= data.y.head(rows_each).mean();  // no rise by chance
  const auto found = estimate(scored(data, {"V*x/(K + x)"}), {WhereShare{0.5}});
  CHECK(found[0].unbounded);
  CHECK(found[0].defined == 0);
  CHECK(found[1].median == Approx(2.87).margin(0.1));
}

TEST_CASE("a template's constant takes in the coefficient of the hole that it multiplies") {
  const FitOptions options{.evaluations = 1000,
                           .scoring = {.sharing = {.separate = {"V"}}},
                           .formula_template = FormulaTemplate{"V*f(x)"}};
  const FittedFormula best = fit(grouped(saturating, 0.02), options).best();
  CHECK(best.constants.size() == 2);
  const FittedConstant first = level_constants(best).at(0).fitted;
  CHECK(first.sd.value_or(1) < 0.02 * std::abs(first.value));
}

TEST_CASE("a table of many small effects gets a response surface that beats a linear fit") {
  const auto table = [](std::uint64_t seed) {
    Dataset data = simulate(
        {.formula =
             "a + 0.5*b*c - 0.4*d**2 + 0.3*f*a - 0.5*b*d + 0.4*c*f + 0.3*a*d + 0.3*f**2 - 0.3*c**2",
         .names = {"a", "b", "c", "d", "f", "idle"},
         .rows = 300,
         .noise = 0.2,
         .seed = seed});
    std::vector<std::string> kinds(data.rows());
    for (int i = 0; i < data.y.size(); ++i) {
      const auto kind = (i + seed) % 4;  // so that the tables number their levels differently
      kinds[i] = std::to_string(kind);
      data.y[i] += 0.3 * static_cast<double>(kind) * data.x(i, 1);
    }
    data.add_category("kind", kinds);
    return data;
  };
  const Posterior posterior = fit(table(1), {.evaluations = 300});
  CHECK(posterior.best().name == response_surface_name);
  CHECK(posterior.baselines().linear > 0.5);
  CHECK(posterior.input_probabilities()[5] < 0.5);
  const TestErrors errors = test_errors(read_result(to_json(posterior), "result"), table(2));
  CHECK(errors.rmse < 0.25);
  CHECK(errors.coverage == Approx(0.9).margin(0.06));
}

}  // namespace levels_test
