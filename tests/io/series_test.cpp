#include <sstream>
#include <support/catch.hpp>
#include <sympost/io/series.hpp>

namespace series_test {
using namespace sympost;
using Names = std::vector<std::string>;

TimeSeries series(const std::string& text, const SeriesOptions& options = {.along = "t"}) {
  std::istringstream stream(text);
  return to_time_series(read_table(stream, options.table, "data"), options);
}

TEST_CASE("an empty cell of a time series is a gap, and only a row without a time is lost") {
  const TimeSeries data = series("t;a;b\n0;1,5;\n1;;2,5\n;7;7\n2;3,5;4,5\n");
  CHECK(data.states == Names{"a", "b"});
  CHECK(data.lines == std::vector<std::size_t>{2, 3, 5});
  CHECK(std::isnan(data.y(0, 1)));
  CHECK(std::isnan(data.y(1, 0)));
  CHECK(data.y(1, 1) == 2.5);
  CHECK(data.time[2] == 2);
  REQUIRE(data.warnings.size() == 1);
  CHECK_THAT(data.warnings[0], mentions("line 4"));
}

TEST_CASE("columns that cannot be states are left out, unless they are asked for") {
  const std::string text =
      "id,t,who,T,x\n1,0,Al,20,5\n2,2,Bo,20,4\n3,3,Cy,20,3.5\n4,5,Di,20,2\n5,9,Ed,20,1\n";
  const TimeSeries data = series(text);
  CHECK(data.states == Names{"x"});
  CHECK(data.unused == Names{"id", "who", "T"});
  CHECK(data.notes.size() == 3);
  CHECK(series(text, {.along = "t", .states = {"x", "id"}}).states == Names{"x", "id"});
  CHECK(series(text, {.along = "t", .equations = {"x = -k*x; dT/dt = 0"}}).states ==
        Names{"T", "x"});
  const TimeSeries driven = series(text, {.along = "t", .inputs = {"t", "T"}});
  CHECK(driven.inputs == Names{"T"});
  CHECK(driven.u(4, 0) == 20);
}

TEST_CASE("the columns of a time series go by heading, alias or bare name, and dates are days") {
  const TimeSeries data =
      series("day,A (mM),B [mM],T (K)\n1970-01-03,1,2,300\n1970-01-05,2,1,310\n",
             {.along = "day", .states = {"B", "A (mM)"}, .inputs = {"T_K"}});
  CHECK(data.states == Names{"B [mM]", "A (mM)"});
  CHECK(data.inputs == Names{"T (K)"});
  CHECK(data.y(0, 0) == 2);
  CHECK(data.time[1] == 4);
}

TEST_CASE("a state may lack a column only if it has an equation") {
  const std::string text = "t,I,R\n0,3,\n1,8,\n";
  SeriesOptions options{.along = "t", .states = {"S", "I", "R"}};
  CHECK_THAT(refusal([&] { return series(text, options); }), mentions("has no column 'S'"));
  options.equations = {"S' = -b*S*I", "R=g*I"};
  CHECK(series(text, options).states == Names{"I"});
  options.states = {"S"};
  CHECK_THAT(refusal([&] { return series(text, options); }), mentions("none of the --states"));
}

TEST_CASE("runs that follow one another are not taken for one") {
  const std::string text =
      "run,t,pH,x\n1,0,7,9\n1,1,7,7\n1,2,7,6\n1,4,7,3\n2,0,5,5\n2,1,5,4\n2,2,5,2\n2,4,5,1\n";
  CHECK_THAT(refusal([&] { return series(text); }), mentions("'run' changes just where"));
  const TimeSeries data = series(text, {.along = "t", .group = "run"});
  CHECK(data.states == Names{"x"});
  CHECK(data.trajectories == Names{"1", "1", "1", "1", "2", "2", "2", "2"});
  CHECK_THAT(refusal([&] { return series(text + ",5,5,1\n", {.along = "t", .group = "run"}); }),
             mentions("line 10: column 'run' is empty"));
}

TEST_CASE("a time series that cannot be read is refused with the cause") {
  const auto cause = [](const std::string& text, const SeriesOptions& options = {.along = "t"}) {
    return refusal([&] { return series(text, options); });
  };
  CHECK_THAT(cause("time,x\n0,1\n1,2\n", {.along = "tine"}), mentions("did you mean 'time'"));
  CHECK_THAT(cause("t,x\n0,1\n1,2\n", {}), mentions("--along"));
  CHECK_THAT(cause("t,x\n0,1\n1,2\n2,oops\n3,1\n"), mentions("line 4"));
  CHECK_THAT(cause("t,x\n0,1\n"), mentions("has one row"));
  CHECK_THAT(cause("t,x\n0,1\n1,1\n"), mentions("no column of changing numbers"));
  CHECK_THAT(cause("t,x\n0,1\n1,2\n", {.along = "t", .states = {"x"}, .inputs = {"x"}}),
             mentions("named twice"));
}

}  // namespace series_test
