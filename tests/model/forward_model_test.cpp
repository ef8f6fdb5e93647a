#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/fit.hpp>
#include <sympost/io/json.hpp>

namespace forward_model_test {
using namespace sympost;

/// Measures the square of the curve one unit further on.
struct ShiftedSquare {
  static std::string name() { return "shifted square"; }
  static Eigen::VectorXd predict(const Curve& f, const Eigen::MatrixXd& x) {
    return f(x.array() + 1).cwiseAbs2();
  }
};

struct WithSlopes : ShiftedSquare {
  using ShiftedSquare::predict;
  static Eigen::VectorXd predict(const Curve& f, const Eigen::MatrixXd& x,
                                 Eigen::MatrixXd& slopes) {
    const Eigen::VectorXd values = f(x.array() + 1, slopes);
    slopes.array().colwise() *= 2 * values.array();
    return values.cwiseAbs2();
  }
};

TEST_CASE("a fit through a forward model is that of the composed formula") {
  const AnyForwardModel model = GENERATE(AnyForwardModel(ShiftedSquare()), WithSlopes());
  const Dataset data = simulate({.formula = "(3*exp(-0.4*(x + 1)) + 1)**2",
                                 .rows = GENERATE(30, 600),
                                 .noise = 0.01,
                                 .high = 8});
  const std::map<std::string, double> starts{{"a", 2}, {"b", 0.3}, {"c", 0.5}};
  const Posterior direct = scored(data, {"(a*exp(-b*(x + 1)) + c)**2"}, {}, starts);
  const Posterior through = scored(data, {"a*exp(-b*x) + c"}, {.forward = model}, starts);
  CHECK(through.best().log_evidence == Approx(direct.best().log_evidence));
  CHECK(through.best().rmse == Approx(direct.best().rmse));
  for (std::size_t k = 0; k < 3; ++k) {
    CHECK(through.best().constants[k].value == Approx(direct.best().constants[k].value));
    CHECK(*through.best().constants[k].sd == Approx(*direct.best().constants[k].sd));
  }
  const Eigen::MatrixXd x = Eigen::VectorXd::LinSpaced(4, 0, 12);
  CHECK(through.predict(x).upper.isApprox(direct.predict(x).upper, 1e-6));
  CHECK(through.best()(x).isApprox(direct.best()(x), 1e-6));
  CHECK(through.best().curve(x)[0] == Approx(4).epsilon(0.02));
  CHECK(warnings_of(through).empty());
}

TEST_CASE("a search finds the formula behind a forward model, and its result file names that") {
  const Dataset data = simulate({.formula = "(2*log(x + 1))**2", .noise = 0.02});
  const Posterior found = fit(
      data, {.evaluations = 2000, .scoring = {.forward = WithSlopes()}, .engine = tree_engine()});
  CHECK(found.best().form == "k1*log(x)");
  const std::string json = to_json(found);
  CHECK(read_result(json, "", {}, WithSlopes())
            .predict(data.x)
            .lower.isApprox(found.predict(data.x).lower));
  CHECK_THAT(refusal([&] { return read_result(json, "").predict(data.x); }),
             mentions("'shifted square'"));
}

TEST_CASE("a forward model that gives too few values is refused by name") {
  struct Short {
    static std::string name() { return "short"; }
    static Eigen::VectorXd predict(const Curve& f, const Eigen::MatrixXd& x) {
      return f(x).head(1);
    }
  };
  CHECK_THAT(
      refusal([] { return scored(simulate({.formula = "x"}), {"a*x"}, {.forward = Short()}); }),
      mentions("'short' must give one value for each row"));
}

}  // namespace forward_model_test
