#include <random>
#include <support/catch.hpp>
#include <sympost/core/random.hpp>
#include <sympost/mcmc/diagnostics.hpp>

namespace diagnostics_test {
using namespace sympost;
using Eigen::MatrixXd;

/// Four stationary AR(1) chains of unit variance.
MatrixXd autoregression(double correlation, Eigen::Index length) {
  Random random(5);
  MatrixXd chains(length, 4);
  for (Eigen::Index i = 0; i < chains.size(); ++i) {
    const double kept = i % length == 0 ? 0 : correlation;
    chains(i) = std::sqrt(1 - (kept * kept)) * random.normal();
    if (kept != 0) chains(i) += kept * chains(i - 1);
  }
  return chains;
}

TEST_CASE("effective sizes match the closed form for AR(1)") {
  const double correlation = GENERATE(-0.3, 0.0, 0.5, 0.9);
  const MatrixXd chains = autoregression(correlation, 25000);
  const double expected = 1e5 * (1 - correlation) / (1 + correlation);
  // Sokal's relative standard error √(2(2M + 1)/N), for a window of M lags.
  const double window = 5 / (1 - std::abs(correlation));
  const double tolerance = 3 * std::sqrt(2 * ((2 * window) + 1) / 1e5);
  const ChainSummary summary = summarize(chains);
  CHECK(ess_mean(chains) == Approx(expected).epsilon(tolerance));
  CHECK(summary.ess_bulk == Approx(expected).epsilon(tolerance));
  CHECK(summary.mcse == Approx(1 / std::sqrt(expected)).epsilon(tolerance));
  CHECK(summary.r_hat < 1.01);
  if (correlation == 0) CHECK(summary.ess_tail == Approx(1e5).epsilon(tolerance));
  CHECK(ess_bulk(chains.array().cube()) == summary.ess_bulk);
}

TEST_CASE("short, odd and unmixed chains have the values of ArviZ 0.23.4") {
  struct Case {
    int length, chains;
    double kept, gap, bulk, tail, mean, mcse, r_hat;
  };
  const std::vector<Case> cases{
      {8, 4, 0, 0, 48.1647993, 48.1647993, 48.1647993, 0.0442248922, 1.04907033},
      {9, 4, 0.5, 0, 48.1647993, 48.1647993, 48.1647993, 0.0479606828, 1.3268688},
      {21, 1, 0.9, 0, 3.1874503, 10.6888361, 2.88275379, 0.367942914, 0},
      {51, 3, 0.5, 1, 4.18252196, 17.5568647, 3.89069352, 0.433696083, 2.35303572},
      {100, 4, 0.99, 0, 7.37033087, 14.1737846, 7.2840564, 0.471971597, 1.61704448},
      {101, 2, -0.7, 0, 460.205999, 158.768839, 460.205999, 0.0193670353, 1.03359912},
      {333, 4, 0.8, 0.1, 120.622125, 341.961687, 119.950568, 0.0450610503, 1.04300132},
  };
  for (const Case& known : cases) {
    std::minstd_rand uniform;  // NOLINT(bugprone-random-generator-seed): ArviZ saw these numbers
    MatrixXd chains(known.length, known.chains);
    for (int c = 0; c < known.chains; ++c) {
      double x = 0;
      for (int i = 0; i < known.length; ++i) {
        x = (known.kept * x) + (static_cast<double>(uniform()) / std::minstd_rand::modulus) - 0.5;
        chains(i, c) = x + (known.gap * c);
      }
    }
    CAPTURE(known.length);
    CHECK(ess_bulk(chains) == Approx(known.bulk).epsilon(1e-6));
    CHECK(ess_tail(chains) == Approx(known.tail).epsilon(1e-6));
    CHECK(ess_mean(chains) == Approx(known.mean).epsilon(1e-6));
    CHECK(mcse_mean(chains) == Approx(known.mcse).epsilon(1e-6));
    if (known.chains > 1) CHECK(r_hat(chains) == Approx(known.r_hat).epsilon(1e-6));
  }
}

TEST_CASE("R-hat exposes chains that have not mixed") {
  MatrixXd chains = autoregression(0.3, 1000);
  REQUIRE(r_hat(chains) < 1.01);
  SECTION("another location") { chains.col(0).array() += 1; }
  SECTION("another scale") { chains.col(0) *= 3; }
  SECTION("a shared trend") { chains.topRows(500).array() += 1; }
  SECTION("a stuck chain") { chains.col(0).setZero(); }
  CHECK(r_hat(chains) > 1.05);
}

TEST_CASE("diagnostics handle degenerate draws") {
  CHECK(detail::standard_normal_quantile(0.975) == Approx(1.959963985).epsilon(1e-9));
  CHECK(detail::standard_normal_quantile(1e-6) == Approx(-4.753424309).epsilon(1e-7));
  const ChainSummary constant = summarize(MatrixXd::Constant(20, 2, 0.1));
  CHECK((std::isnan(constant.r_hat) && std::isnan(constant.ess_bulk)));
  CHECK_THAT(refusal([] { return r_hat(MatrixXd::Zero(3, 2)); }), mentions("8 draws"));
  CHECK_THAT(refusal([] { return r_hat(MatrixXd::Constant(9, 2, infinity)); }), mentions("finite"));
}

}  // namespace diagnostics_test
