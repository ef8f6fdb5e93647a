#include <nlohmann/json.hpp>
#include <set>
#include <support/catch.hpp>
#include <sympost/io/json.hpp>
#include <sympost/io/report/system_wording.hpp>
#include <sympost/io/systems.hpp>

namespace systems_test {
using namespace sympost;
using Json = nlohmann::ordered_json;

/// An input feeds a measured state, which feeds a hidden one. The second equation meets the
/// constants in another order than the system lists them.
SystemPosterior example() {
  const auto vocabulary =
      std::make_shared<Vocabulary>(std::vector<std::string>{"A (mM)", "state", "u", "t"});
  FittedSystem system{.probability = 0.75,
                      .log_prior = -9,
                      .log_evidence = 4,
                      .size = 12,
                      .constants = {{"k", 0.51234, 0.01, 0.49, 0.53}, {"lambda", 2.0612, 0.2}},
                      .covariance_root = Eigen::Vector2d(0.01, 0.2).asDiagonal(),
                      .noise = {{.level = 0.05, .link = {2}, .degrees = 9, .rmse = 0.25}, {}},
                      .starts = {{0, 0, Eigen::Vector2d(3, 1), Eigen::Matrix2d::Zero(),
                                  Eigen::Vector2d(0.1, 0).asDiagonal()}},
                      .vocabulary = vocabulary};
  for (const auto& [text, values] : {std::pair("u - k*A_mM", std::vector{0.51234}),
                                     {"-lambda*state + k*A_mM", {2.0612, 0.51234}}}) {
    system.equations.push_back(read_formula(text, *vocabulary));
    system.equations.back().set_constants(values);
    system.texts.push_back(to_text(system.equations.back(), *vocabulary));
    system.forms.emplace_back(text);
  }
  return SystemPosterior({.along = "t",
                          .states = {"A (mM)", "state"},
                          .inputs = {"u"},
                          .trajectories = {{"", Eigen::Vector2d(0, 1), Eigen::Vector2d(1, 2)}},
                          .state_ranges = {{2, 3}, {0, 1}},
                          .systems = {system}});
}

TEST_CASE("a result of dynamics has the documented shape, and is read back whole") {
  const SystemPosterior posterior = example();
  const std::string text = to_json(posterior);
  const Json result = Json::parse(text);
  const Json& first = result["formulas"][0];
  CHECK(result["variables"] == Json{{"A_mM", "A (mM)"}});
  CHECK(result["inputs"]["u"] == 0.75);
  CHECK(first["equations"]["A (mM)"] == "u - 0.51234*A_mM");
  CHECK(first["formula"] == "(u - 0.51234*A_mM, -2.0612*state + 0.51234*A_mM)");
  CHECK(first["starts"][0]["states"]["A (mM)"]["sd"].get<double>() == Approx(0.1));
  CHECK(first["noise"]["state"]["level"].is_null());

  const SystemPosterior again = read_systems(text, "result");
  CHECK(to_json(again) == text);
  const Eigen::Vector2d times(0.5, 1);
  CHECK(again.predict(times).upper == posterior.predict(times).upper);
  CHECK_THAT(refusal([&] { return read_result(text, "result"); }), mentions("result of dynamics"));
}

TEST_CASE("a damaged result of dynamics is refused by name, or else can be used") {
  const Json whole = Json::parse(to_json(example()));
  const Json leaves = whole["predictive"].flatten();
  std::set<std::string> places;
  for (const auto& leaf : leaves.items()) {
    for (Json::json_pointer place(leaf.key()); !place.empty(); place.pop_back())
      places.insert("/predictive" + place.to_string());
  }
  std::size_t refused = 0;
  for (const std::string& place : places) {
    for (const Json& value : {Json(), Json(7), Json(-1), Json("k"), Json::array()}) {
      Json damaged = whole;
      damaged[Json::json_pointer(place)] = value;
      CAPTURE(place, value.dump());
      try {
        const SystemPosterior read = read_systems(damaged.dump(), "result");
        CHECK(read.predict(Eigen::VectorXd::Zero(1), {.threads = 1}).mean.cols() == 2);
        CHECK_THAT(export_scipy(read.best()), mentions("def rates("));
      } catch (const InputError& error) {
        CHECK_THAT(error.what(), mentions("result: "));
        ++refused;
      }
    }
  }
  CHECK(refused > 3 * places.size());

  Json renamed = whole;
  renamed["predictive"]["systems"][0]["constants"][0]["name"] = "k = 1; import os; k";
  CHECK_THAT(refusal([&] { return read_systems(renamed.dump(), "result"); }),
             mentions("'predictive.systems[0].constants[0].name' must be"));
}

TEST_CASE("a system is written with each constant in its place, and rounded to its error") {
  const SystemPosterior posterior = example();
  const FittedSystem& system = posterior.best();
  CHECK(readable_texts(system)[1] == "-2.06*state + 0.512*A_mM");
  CHECK_THAT(export_scipy(system), mentions("-lambda_*state_ + k*A_mM,"));
  CHECK_THAT(export_odeint(system), mentions("rates[0] = u(t) - k*A_mM_;"));
  CHECK_THAT(export_latex_system(system),
             mentions(R"(\frac{\mathrm{d}A}{\mathrm{d}t} &= u - 0.512\,A \\)"));
  CHECK(noise_text(system) ==
        std::vector<std::string>{"A (mM): 5.0% of the value, and at least 0.10; RMSE 0.2500",
                                 "state: not measured"});
  CHECK(start_texts(system, posterior.contents())[1] ==
        std::vector<std::string>{"0", "3.00 ± 0.10", "1"});
}

TEST_CASE("a report of dynamics has a plot for each state and a phase portrait") {
  TimeSeries data{.states = {"A (mM)"},
                  .time = Eigen::Vector2d(0, 1),
                  .y = Eigen::Vector2d(3, 2.9),
                  .source = "<b>"};
  const std::string page = to_report(example(), data);
  CHECK_THAT(page, mentions("aria-label='A (mM) against t'"));
  CHECK_THAT(page, mentions("state, which was not measured"));
  CHECK_THAT(page, mentions("aria-label='state against A (mM)'"));
  CHECK_THAT(page, !mentions("<b>"));
  data.states = {"B"};
  CHECK_THAT(refusal([&] { return to_report(example(), data); }), mentions("needs the data"));
}

}  // namespace systems_test
