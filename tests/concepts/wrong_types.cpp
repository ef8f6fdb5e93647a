// Each type lacks what its name says. check.sh expects short errors that name it.
#include <sympost/fit.hpp>
#include <sympost/mcmc/hmc.hpp>

struct NoRun {
  static std::string name() { return "no run"; }
};
struct NoPropose {
  static std::string name() { return "no propose"; }
};
struct NoInformation {
  static double log_density(double y, double mean, double scale);
  static double weight(double y, double mean, double scale);
};
struct NoPredict {
  static std::string name() { return "no predict"; }
};
struct NoAddGradient {
  double operator()(sympost::VectorIn x, sympost::VectorIn y) const;
};
struct NoGradientArgument {
  double operator()(const Eigen::VectorXd& x) const;
};

void use() {
  const sympost::FitOptions engine{.engine = NoRun()};
  const sympost::WeightedMove move{.move = NoPropose()};
  const sympost::Scoring scoring{.likelihood = NoInformation()};
  const sympost::Scoring forward{.forward = NoPredict()};
  const sympost::GaussianProcess<NoAddGradient> process;
  const sympost::HMC<NoGradientArgument> sampler({});
}
