// Here the caller's inline code, for its own instruction set, works on the library's objects.
#include "other_processor.hpp"

#include <sympost/formula/evaluator.hpp>
#include <sympost/search/engines.hpp>
#include <sympost/search/prior_sampling.hpp>

sympost::Posterior fit_by_turns(const sympost::Dataset& data) {
  sympost::Mixture mixture("both");
  mixture.add(sympost::PriorSampling(), 1);
  mixture.add(sympost::auto_engine(), 1);
  auto posterior = sympost::fit(data, {.evaluations = 6000, .engine = mixture});

  // An evaluator of the caller's own has the same symbols as the library's.
  const sympost::FittedFormula& best = posterior.best();
  const Eigen::VectorXd own = sympost::Evaluator(posterior.vocabulary().operators())
                                  .values(best.formula, sympost::Columns<double>(data.x));
  if (!own.isApprox(best(data.x))) throw sympost::Error("the two evaluators differ");
  return posterior;
}
