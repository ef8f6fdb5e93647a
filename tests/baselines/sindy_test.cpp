#include <sympost/search/sindy.hpp>

#include "runs.hpp"

namespace sindy_test {
using namespace baseline_runs;

Dataset certified_data() {
  Dataset data{{"a", "b"}, Eigen::MatrixXd(600, 2), Eigen::VectorXd(600)};
  for (int i = 0; i < 600; ++i) {
    const double a = data.x(i, 0) = 2 * std::sin(1.3 * i);
    const double b = data.x(i, 1) = 1 + std::cos(0.7 * i);
    data.y[i] =
        1.5 - (2 * a * b) + (0.3 * b * b * b) + (0.4 * std::sin(2 * a)) + (0.05 * std::sin(i * i));
  }
  return data;
}

// From PySINDy 2.1.0, by `./run peers baselines`.
TEST_CASE("thresholded least squares gives PySINDy's coefficients") {
  const Dataset data = certified_data();
  const auto terms = library_terms({.degree = 3}, data, Vocabulary(data.names));
  const auto check = [&](double threshold, ThresholdingOptions options,
                         std::vector<double> theirs) {
    const auto ours = ThresholdedLeastSquares(data, terms, {}, options)(threshold);
    REQUIRE(ours.size() == theirs.size());
    for (std::size_t j = 0; j < ours.size(); ++j)
      CHECK(ours[j] == Approx(theirs[j]).epsilon(1e-10));
  };
  const std::vector<double> four{1.5038858574030742,
                                 0.4873866164633616,
                                 0,
                                 0,
                                 -1.99831403152867,
                                 0,
                                 -0.17160292884920011,
                                 0,
                                 0,
                                 0.29884167687695123};
  check(0.1, {0.05, false}, four);
  check(2, {0, true}, four);
  check(0.35, {20, false}, {2.2492260110885973, 0, 0, 0, -2.0269493802917804, 0, 0, 0, 0, 0});
  check(5, {0.05, true},
        {1.498276647655006, 0, 0.008448295178430055, 0, -1.6463432094454051, -0.00619797758087357,
         -0.06737340061826218, 0, -0.14128895832364757, 0.3003557694327941});
}

TEST_CASE("the path of thresholds holds the law, in any units and on any number of islands") {
  Dataset data = certified_data();
  data.y *= GENERATE(1e-9, 1e9);
  const auto problem = problem_of(data);
  Search search(problem, Sindy({.library = {3, {"cos", "sin(2*var)"}}}),
                {.evaluations = 1000, .islands = GENERATE(1U, 8U)});
  CHECK(search.run().run.exhausted);
  CHECK(search.findings().run.evaluations == 129);
  const Formula law =
      read_formula("const + const*a*b + const*b**3 + const*sin(2*a)", problem->vocabulary());
  CHECK(leader(search).key() == canonical(law).key());
}

TEST_CASE("a library keeps each usable term once, and refuses the unusable") {
  const Dataset data = certified_data();
  const Vocabulary vocabulary(data.names);
  std::string texts;
  for (const Formula& term : library_terms({1, {"log", "b", "a*var"}}, data, vocabulary)) {
    texts += to_text(term, vocabulary) + ";";
  }
  CHECK(texts == "1;a;b;log(b);a**2;a*b;");
  const auto refused = [&](TermLibrary library) {
    return refusal([&] { return library_terms(library, data, vocabulary); });
  };
  CHECK_THAT(refused({1, {"log(a)"}}), mentions("'log(a)': it is not finite"));
  CHECK_THAT(refused({1, {"exp(const*a)"}}), mentions("no free constant"));
  CHECK_THAT(refused({1, {"c"}}), mentions("'c' is not a column"));
  CHECK_THAT(refused({1'000'000}), mentions("more than 500 terms"));
}

}  // namespace sindy_test
