#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/search/enumeration.hpp>
#include <sympost/search/search.hpp>

namespace variants_test {
using namespace sympost;

TEST_CASE("a mixture of likelihoods gives the sum of what each gives alone") {
  const Dataset data = simulate({.formula = "x**0.75", .rows = 10, .noise = 0.3});
  const std::vector<std::string> texts{"const*x", "const*sqrt(x)"};
  const std::vector<WeightedLikelihood> parts{{GaussianNoise(), 0.7}, {StudentNoise(), 0.3}};
  std::map<std::string, double> masses;
  std::array<double, 2> noise_masses{};
  const Eigen::MatrixXd x = Eigen::MatrixXd::Constant(1, 1, 9);
  double mean = 0;
  for (std::size_t k = 0; k < parts.size(); ++k) {
    for (const FittedFormula& f :
         scored(data, texts, {.likelihood = LikelihoodMixture(std::vector{parts[k]})}, {},
                {.linearise = true})
             .top(2)) {
      const double mass = parts[k].probability * std::exp(f.log_evidence);
      masses[f.form] += mass;
      noise_masses[k] += mass;
      mean += mass * f(x)[0];
    }
  }
  const double total = noise_masses[0] + noise_masses[1];

  const Scoring mixed{.likelihood = LikelihoodMixture(parts)};
  const auto problem =
      problem_of(data, "S -> 'const' '*' 'x' | 'const' '*' 'sqrt' '(' 'x' ')'", 0, mixed);
  for (const Posterior& posterior :
       {scored(data, texts, mixed, {}, {.linearise = true}),
        make_posterior(*problem, Search(problem, Enumeration(), {.evaluations = 99}).run(),
                       {.linearise = true})}) {
    CHECK(posterior.best().probability ==
          Approx(masses[posterior.best().form] / total).margin(2e-3));
    CHECK(posterior.noise_models()[1].probability == Approx(noise_masses[1] / total).margin(2e-3));
    CHECK(posterior.predict(x).mean[0] == Approx(mean / total).epsilon(2e-3));
  }
}

}  // namespace variants_test
