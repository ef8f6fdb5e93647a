#include <nlohmann/json.hpp>
#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/core/file.hpp>
#include <sympost/io/json.hpp>
#include <sympost/io/table.hpp>

namespace json_test {
using namespace sympost;
using Json = nlohmann::ordered_json;

Posterior example() {
  Dataset data = simulate({.formula = "3*x/(2 + x)", .rows = 10, .noise = 0.1});
  data.names = {"T (K)"};
  return scored(data, {"a*T_K/(b + T_K)", "pdiv(const, T_K**-0.5)", "a*b*sqrt(T_K) + pi*1e-3",
                       "a*log(-T_K)"});
}

TEST_CASE("a result has the documented shape") {
  const Posterior posterior = example();
  const Json result = Json::parse(to_json(posterior, {.extras = {{"best", "x"}}}));
  CHECK(result["format"] == 2);
  CHECK(result["variables"] == Json{{"T_K", "T (K)"}});
  CHECK(result["inputs"]["T (K)"].get<double>() == Approx(1));
  CHECK(result["best"] == "x");
  const Json& first = result["formulas"][0];
  CHECK(first["formula"] == posterior.best().text);
  CHECK(first["probability"] == posterior.best().probability);
  CHECK(first["constants"][0]["upper"] == posterior.best().constants[0].upper.value());
  CHECK(result["formulas"][3]["log_evidence"].is_null());
  CHECK(result["diagnostics"]["by_engine"].is_object());
  CHECK(result["diagnostics"]["warnings"].size() == 2);
  CHECK(Json::parse(to_json(posterior, {.top = 1}))["formulas"].size() == 1);
}

TEST_CASE("a result predicts as its posterior did, whatever was listed") {
  const Posterior posterior = example();
  REQUIRE(posterior.best().probability < 0.99);
  const Posterior read = read_result(to_json(posterior, {.top = 1}), "result.json");
  const Eigen::MatrixXd x = Eigen::VectorXd::LinSpaced(7, 0.1, 9);
  CHECK(read.predict(x).upper == posterior.predict(x).upper);
  CHECK(read.predict(x).curve_lower == posterior.predict(x).curve_lower);
  CHECK(to_json(read) == to_json(posterior));
  for (const FittedFormula& fitted : read.formulas()) {
    CHECK(to_text(fitted.formula, read.vocabulary()) == fitted.text);
  }
}

TEST_CASE("test errors are written beside the formulas") {
  const Posterior posterior = scored(simulate({.formula = "x"}), {"x"});
  const Dataset test = simulate({.formula = "x + 2", .noise = 0});
  const Json result = Json::parse(to_json(posterior, {.test = &test}));
  CHECK(result["formulas"][0]["test_rmse"].get<double>() == Approx(2));
  CHECK(result["test"]["coverage"] == 0);
}

TEST_CASE("a name that is not UTF-8 does not break a result") {
  Dataset data = simulate({.formula = "x"});
  data.names = {"d \xb5m"};
  CHECK(read_result(to_json(scored(data, {"a*d_m"})), "r").vocabulary().variables()[0] == "d_m");
}

TEST_CASE("a user's function needs its table") {
  OperatorTable table;
  table.add("cube", [](double a) { return a * a * a; }, [](double a) { return 3 * a * a; });
  Vocabulary vocabulary({"x"}, table);
  const auto formulas = read_formulas({"cube(x)"}, vocabulary);
  const auto text =
      to_json(score(Problem(simulate({.formula = "x**3"}), Prior(vocabulary)), formulas));
  CHECK(read_result(text, "r", table).best()({2.0}) == 8);
  CHECK_THAT(refusal([&] { return read_result(text, "r"); }), mentions("calls 'cube'"));
}

// Version 0.1.0 wrote these, by `score` and by `fit`, and the predictions beside them.
TEST_CASE("a stored result of format 1 keeps all that it holds, and predicts as it did") {
  const std::string name = GENERATE("result_1", "result_1_fit");
  const std::string stem = SYMPOST_SOURCE_DIR "/tests/fixtures/" + name;
  const std::string text = read_file(stem + ".json");
  const Posterior read = read_result(text, name);

  Json stored = Json::parse(text);
  REQUIRE(stored["format"] == 1);
  const Json rewritten = Json::parse(to_json(read, {.top = stored["formulas"].size()}));
  stored.erase("format");
  stored.erase("command");
  for (const Json& change : Json::diff(stored, rewritten)) {
    INFO(name << ": " << change.dump());
    CHECK(change["op"] == "add");
    CHECK(!change["path"].get<std::string>().ends_with("/-"));  // new keys, but no new items
  }
  for (const auto* list : {&read.formulas(), &read.front()}) {
    for (const FittedFormula& fitted : *list) {
      CHECK(to_text(fitted.formula, read.vocabulary()) == fitted.text);
    }
  }

  const Table table = read_table(stem + ".csv");
  const auto column = [&](const std::string& heading) -> Eigen::VectorXd {
    return Eigen::VectorXd::Map(table.values(heading).data(), std::ssize(table.lines));
  };
  const auto& inputs = read.vocabulary().columns();
  Eigen::MatrixXd x(table.rows(), inputs.size());
  for (Eigen::Index j = 0; j < x.cols(); ++j) x.col(j) = column(inputs[j]);
  const Prediction prediction = read.predict(x);
  CHECK(prediction.mean.isApprox(column("mean"), 1e-9));
  CHECK(prediction.lower.isApprox(column("lower"), 1e-7));
  CHECK(prediction.upper.isApprox(column("upper"), 1e-7));
  CHECK(prediction.curve_lower.isApprox(column("curve_lower"), 1e-7));
  CHECK(prediction.curve_upper.isApprox(column("curve_upper"), 1e-7));
}

TEST_CASE("the parts of a stored result go where they belong") {
  const Posterior read =
      read_result(read_file(SYMPOST_SOURCE_DIR "/tests/fixtures/result_1_fit.json"), "fixture");
  REQUIRE(read.formulas().size() == 20);
  const FittedFormula& best = read.best();
  CHECK(best.form == "k1*T_K*c/(k2 + c)");
  CHECK(best({2, 3}) == Approx(4.00080400771692 * 6 / 5.0058709056719133));
  CHECK(best.constants.at(1).sd == 0.03023523081658183);
  CHECK(best.covariance_root.value()(0, 1) == 0.01739787153728755);
  CHECK(best.covariance_root.value()(1, 0) == 0);
  CHECK(read.noise().kind == NoiseKind::student);
  CHECK(read.noise().sigma_name == "error");
}

TEST_CASE("bad results are refused by name") {
  const std::string good = to_json(example());
  const auto cause = [](const std::string& text) {
    return refusal([&] { return read_result(text, "r.json"); });
  };
  const auto changed = [&](const std::string& path, const Json& value) {
    Json json = Json::parse(good);
    json[Json::json_pointer(path)] = value;
    return json.dump();
  };
  CHECK_THAT(cause(""), mentions("r.json: the result is empty"));
  CHECK_THAT(cause(good.substr(0, good.size() / 2)), mentions("cut short"));
  CHECK_THAT(cause("{\n x"), mentions("r.json, line 2, column 2"));
  CHECK_THAT(cause("[1]"), mentions("not a sympost result"));
  CHECK_THAT(cause("[1e999]"), mentions("too large"));
  CHECK_THAT(cause(changed("/format", 3)), mentions("has format 3"));
  CHECK_THAT(cause(changed("/predictive", Json::object())),
             mentions("'predictive.inputs' is missing"));
  CHECK_THAT(cause(changed("/predictive/formulas/0/probability", 2)),
             mentions("formulas[0].probability"));
  CHECK_THAT(cause(changed("/predictive/formulas/0/code", "$7")), mentions("unknown word '$7'"));
  CHECK_THAT(cause(changed("/predictive/formulas/0/code", "$0 +")), mentions("postfix"));
  CHECK_THAT(cause(changed("/predictive/formulas/0/covariance_root", Json::array())),
             mentions("a row for each"));
}

TEST_CASE("no single wrong value makes reading or predicting fail in any other way") {
  const Json good = Json::parse(to_json(example(), {.top = 0}));
  const Json leaves = good.flatten();
  int refused = 0;
  for (const auto& leaf : leaves.items()) {
    for (const Json& value : {Json(), Json(-1), Json("?")}) {
      Json json = good;
      json[Json::json_pointer(leaf.key())] = value;
      try {
        (void)read_result(json.dump(), "r").predict(Eigen::MatrixXd::Ones(1, 1));
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 100);
}

}  // namespace json_test
