#include <Eigen/Cholesky>
#include <set>
#include <support/catch.hpp>
#include <support/scratch_file.hpp>
#include <support/simulate.hpp>
#include <sympost/search/climb.hpp>
#include <sympost/search/search.hpp>

namespace pursuit_test {
using namespace sympost;
namespace algebra = sympost::detail::algebra;

const std::vector<std::size_t> all{0, 1, 2, 3};

detail::TermIndex index_of(const Prior& prior, const Columns<double>& x, detail::Theme theme) {
  return {detail::Palette(prior, prior.skeletons()[0], x, theme, all, {}).atoms(), x.rows(), 1024};
}

Dataset rows_of(const std::string& formula, int rows, double noise) {
  return simulate({.formula = formula,
                   .names = {"a", "b", "c", "d"},
                   .rows = rows,
                   .noise = noise,
                   .low = 1,
                   .high = 5});
}

TEST_CASE("an index holds the values of its terms, and sums them as a product of matrices does") {
  const Dataset data = rows_of("a - b", 40, 0.1);
  const Prior prior{Vocabulary(data.names)};
  const Columns<double> x(data.x);
  Evaluator evaluator(prior.vocabulary().operators());
  for (const auto theme : {detail::Theme::functions, detail::Theme::sums}) {
    const detail::TermIndex index = index_of(prior, x, theme);
    const Eigen::ArrayXf sums = index.sums(data.y);
    const Eigen::ArrayXf squares = index.sums<true>(data.y);
    for (Eigen::Index k = 0; k < index.size(); k += 7) {
      const Eigen::VectorXd values = evaluator.values(algebra::to_formula({index.term(k, 1)}), x);
      REQUIRE(values.isApprox(index.values(k), 1e-6));
      REQUIRE(sums[k] == Approx(values.dot(data.y)).margin(1e-4));
      REQUIRE(squares[k] == Approx(values.cwiseAbs2().dot(data.y)).margin(1e-4));
    }
  }
}

TEST_CASE("pursuit finds a sparse sum with its coefficients") {
  const Dataset data = rows_of("3*a*b - 2*c**2/d", 64, 0.001);
  const Prior prior{Vocabulary(data.names)};
  const detail::TermIndex index = index_of(prior, Columns<double>(data.x), detail::Theme::powers);
  Random random(1);
  algebra::Sum found = detail::Pursuit(index, Eigen::VectorXd::Ones(64), data.y, random).run(5);
  algebra::conform(found, prior.skeletons()[0]);
  CHECK_THAT(to_text(algebra::to_formula(found), prior.vocabulary(), {.digits = 3}),
             mentions("3.0*a*b") && mentions("- 2.0*c**2/d"));
}

TEST_CASE("pursuit of smoothed values leaves out a term that their noise would have hidden") {
  const Dataset data = rows_of("3*a*b + 0.02*c/d", 64, 0.001);
  const Prior prior{Vocabulary(data.names)};
  const detail::TermIndex index = index_of(prior, Columns<double>(data.x), detail::Theme::powers);
  const auto terms = [&](double noise) {
    Random random(1);
    return detail::Pursuit(index, Eigen::VectorXd::Ones(64), data.y, random, noise).run(5).size();
  };
  CHECK(terms(0) == 2);
  CHECK(terms(0.5 * std::sqrt(64)) == 1);
}

TEST_CASE("pursuit finds a ratio of sums, and leaves spare terms out of its divisor") {
  const Dataset data = rows_of("(a*c + 3*b*d)/(a + 2*b)", 64, 0.0001);
  const Prior prior{Vocabulary(data.names)};
  const Columns<double> x(data.x);
  Evaluator evaluator(prior.vocabulary().operators());
  algebra::Sum below;
  for (const std::size_t column : all) below.push_back(algebra::term_of(algebra::variable(column)));
  const detail::TermIndex index = index_of(prior, x, detail::Theme::powers);
  Random random(1);
  int exact = 0;
  for (int attempt = 0; attempt < 40; ++attempt) {  // each is greedy, with chance in its choices
    random.shuffle(below);
    const algebra::Term found = detail::RatioPursuit(below, data.y, x, evaluator)
                                    .run(index, Eigen::VectorXd::Ones(64), 4, random);
    if (found.factors.empty() || found.factors[1].arguments[0].size() != 2) continue;
    exact += evaluator.values(algebra::to_formula({found}), x).isApprox(data.y, 1e-3) ? 1 : 0;
  }
  CHECK(exact >= 6);
}

TEST_CASE("a sum that is negative on a few rows is lifted just above zero") {
  const Dataset data = rows_of("a", 200, 0.1);
  const Vocabulary vocabulary(data.names);
  const Columns<double> x(data.x);
  Evaluator evaluator(vocabulary.operators());
  algebra::Sum sum = algebra::to_sum(read_formula("a**2 + b**2 - 2.1*a*b", vocabulary));
  const auto least = [&] { return evaluator.values(algebra::to_formula(sum), x).minCoeff(); };
  REQUIRE(least() < 0);
  detail::lift(sum, x, evaluator);
  CHECK(least() > 0);
  CHECK(sum[2].coefficient.value() + sum[1].coefficient.value() + sum[0].coefficient.value() ==
        Approx(0.02).margin(0.005));  // which is 0 for the square
}

TEST_CASE("a formula's parts are kept without their constants") {
  const Vocabulary vocabulary({"a", "b", "c"});
  const auto key = [&](const std::string& text) {
    return canonical(read_formula(text, vocabulary)).key();
  };
  algebra::Sum parts;
  detail::collect_parts(
      algebra::to_sum(read_formula("c*cos(0.7 + 0.8*a - 0.9*b)/(1 + 3.5*c)**2", vocabulary)),
      parts);
  CHECK(canonical(algebra::to_formula(parts)).key() == key("cos(a - b) + 1 + c"));
}

TEST_CASE("a curve's plain powers are told from its other columns, however it is written") {
  const Dataset data = rows_of("a", 64, 0.1);
  const Vocabulary vocabulary(data.names);
  Evaluator evaluator(vocabulary.operators());
  const Formula formula = read_formula("exp(2.03*log(a))/(b*c + b*d**2)", vocabulary);
  const detail::Separation found(formula, all, Columns<double>(data.x), evaluator);
  CHECK(to_text(algebra::to_formula({found.powers}), vocabulary) == "a**2/b");
  CHECK(found.others == std::vector<std::size_t>{2, 3});
}

TEST_CASE("forgetting a column leaves the terms or the factors that do without it") {
  const Vocabulary vocabulary({"a", "b"});
  const auto outcomes = [&](const std::string& text, algebra::Gap gap) {
    std::set<std::string> left;
    Random random(1);
    for (int i = 0; i < 40; ++i) {
      algebra::Sum sum = algebra::to_sum(read_formula(text, vocabulary));
      CHECK(algebra::forget_column(sum, random) == gap);
      left.insert(to_text(algebra::to_formula(sum), vocabulary));
    }
    return left;
  };
  using Texts = std::set<std::string>;
  CHECK(outcomes("a + a**3 + sin(b)", algebra::Gap::terms) == Texts{"a + a**3", "sin(b)"});
  CHECK(outcomes("a*exp(a)*cos(b)", algebra::Gap::factor) == Texts{"a*exp(a)", "cos(b)"});
  CHECK(outcomes("a + a**3", algebra::Gap::none) == Texts{"a + a**3"});
}

TEST_CASE("common powers move to where they are shortest") {
  const auto [text, shortest] = GENERATE(table<std::string, std::string>(
      {{"a*sqrt(1 + b**2/a**2)", "sqrt(a**2 + b**2)"},
       {"sqrt(a*b)*sqrt(a/b + b/a - cos(c))", "sqrt(a**2 + b**2 - a*b*cos(c))"},
       {"exp(1/(a*c + b*c + c*d))", "exp(1/(c*(a + b + d)))"},
       {"a/(1 + b/c)**2", "a/(1 + b/c)**2"}}));
  const Vocabulary vocabulary({"a", "b", "c", "d"});
  algebra::Sum sum = algebra::to_sum(read_formula(text, vocabulary), true);
  algebra::move_common_powers(sum);
  algebra::Simplifier(true)(sum);
  CHECK(to_text(canonical(algebra::to_formula(sum)), vocabulary) ==
        to_text(canonical(read_formula(shortest, vocabulary)), vocabulary));
}

TEST_CASE("pruning removes a term that the rest can make up for, as a new linear fit does") {
  const Dataset data = rows_of("2*a + 3*b", 50, 0.05);
  const Vocabulary vocabulary(data.names);
  Formula formula = read_formula("const*a + const*b + const*c", vocabulary);
  const auto solve = [&](Eigen::Index columns) -> Eigen::VectorXd {
    const Eigen::MatrixXd x = data.x.leftCols(columns);
    return (x.transpose() * x).llt().solve(x.transpose() * data.y);
  };
  const Eigen::VectorXd whole = solve(3);
  formula.set_constants(std::span(whole.data(), 3));
  detail::Pruning pruning(formula, data.x.leftCols(3) / 0.05);
  REQUIRE(pruning.run(0, formula.size(), 10));
  const std::vector<double> left = pruning.formula().constants();
  REQUIRE(left.size() == 2);
  CHECK(left[0] == Approx(solve(2)[0]).epsilon(1e-7));
  CHECK(left[1] == Approx(solve(2)[1]).epsilon(1e-7));
}

TEST_CASE("climbing with pursuit finds a distance that it misses without") {
  const auto problem = problem_of(rows_of("sqrt((a - b)**2 + (c - d)**2)", 200, 0.01));
  const auto noise = [&](bool pursuit) {
    const Findings findings =
        Search(problem, Climb({.pursuit = pursuit}), {.evaluations = 4000, .islands = 2}).run();
    return std::min(findings.groups[0].best(1)[0]->score.noise,
                    findings.groups[1].best(1)[0]->score.noise);
  };
  CHECK(noise(true) < 0.012);
  CHECK(noise(false) > 0.05);
}

TEST_CASE("pursuit from a source has its factors, and no others") {
  const Dataset data = rows_of("a", 40, 0.1);
  const Prior prior{Vocabulary(data.names)};
  const std::vector formulas{read_formula("sin(a)*b + b/c", prior.vocabulary()),
                             read_formula("b**2", prior.vocabulary())};
  const auto atoms =
      detail::Palette(prior, prior.skeletons()[0], Columns<double>(data.x), formulas).atoms();
  std::map<std::string, std::size_t> bases;
  for (const auto& atom : atoms)
    bases[to_text(algebra::to_formula({algebra::term_of(atom.factor)}), prior.vocabulary())] =
        atom.base;
  CHECK(atoms.size() == 4);
  CHECK(bases.at("b") == bases.at("b**2"));
  CHECK(bases.at("sin(a)") != bases.at("1/c"));
}

TEST_CASE("only a run of under half a second is hurried, unless it may be resumed") {
  const auto problem = problem_of(rows_of("a*b", 30, 0.1));
  const auto thoroughness = [&](const SearchOptions& options) {
    return Search(problem, Climb(), options).run().run.thoroughness;
  };
  const ScratchFile file;
  CHECK(thoroughness({.seconds = 0.02}) < 0.01);
  CHECK(thoroughness({.seconds = 0.02, .checkpoint = file.path}) == 1);
  CHECK(thoroughness({.evaluations = 100}) == 1);
}

}  // namespace pursuit_test
