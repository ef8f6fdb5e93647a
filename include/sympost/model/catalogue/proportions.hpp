#pragma once

#include <sympost/model/catalogue.hpp>
#include <sympost/model/scoring.hpp>

namespace sympost::detail {

/// The built-in catalogue, with the curves that run from 0 to 1 by themselves. Among probabilities
/// they are the usual models, and need no amplitude.
inline const Catalogue& catalogue_of_proportions() {
  static const Catalogue catalogue = [] {
    Catalogue all = read_catalogue(R"(
Logit; Logistic regression: 1/(1 + exp(-r*(x - x0))) | r=6/span(x), x0=half(x)
Probit regression: (1 + erf((x - mu)/(sqrt(2)*sigma)))/2 | mu=half(x), sigma=span(x)/6
Complementary log-log: 1 - exp(-exp(r*(x - x0))) | r=3/span(x), x0=half(x)
Two-parameter log-logistic: x**n/(LD50**n + x**n) | LD50=half(x), n=2
Log-probit: (1 + erf(log(x/LD50)/(sqrt(2)*sigma)))/2 | LD50=half(x), sigma=1
Abbott's log-logistic: c + (1 - c)*x**n/(LD50**n + x**n) | LD50=half(x), n=2
One hit: 1 - exp(-k*x) | k=1/mid(x)
Weibull dose–response: 1 - exp(-(x/L)**n) | L=half(x), n=1.5
Logit in two inputs: 1/(1 + exp(-a - b*x1 - c*x2)) | a=0, b=0, c=0
Logit in three inputs: 1/(1 + exp(-a - b*x1 - c*x2 - d*x3)) | a=0, b=0, c=0, d=0
)",
                                   "the catalogue");
    all.models.insert(all.models.end(), default_catalogue().models.begin(),
                      default_catalogue().models.end());
    return all;
  }();
  return catalogue;
}

inline const Catalogue& built_in_catalogue(const Scoring& scoring) {
  const auto& law = scoring.likelihood.parts()[0].likelihood.counts;
  return law && law->of_trials ? catalogue_of_proportions() : default_catalogue();
}

}  // namespace sympost::detail
