#include <cmath>
#include <sstream>
#include <string>
#include <support/catch.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/io/csv.hpp>
#include <sympost/io/csv/mentions.hpp>
#include <vector>

namespace csv_test {
using namespace sympost;
using Names = std::vector<std::string>;

Dataset read(const std::string& text, const CsvOptions& options = {}) {
  std::istringstream stream(text);
  return read_csv(stream, options, "f.csv");
}

std::string why(const std::string& text, const CsvOptions& options = {}) {
  return refusal([&] { return read(text, options); });
}

std::string joined(const Names& messages) {
  std::string text;
  for (const auto& message : messages) text += message + '\n';
  return text;
}

TEST_CASE("the example data sets read without remark") {
  const Dataset planets =
      read_csv(SYMPOST_SOURCE_DIR "/examples/data/planets.csv", {.target = "period"});
  CHECK(planets.names == Names{"distance"});
  REQUIRE(planets.rows() == 8);
  for (int i = 0; i < 8; ++i) {
    CHECK(planets.y[i] == Approx(std::pow(planets.x(i, 0), 1.5)).margin(0.11));
  }
  const Dataset soil = read_csv(SYMPOST_SOURCE_DIR "/examples/data/sorption.csv", {.target = "q"});
  CHECK(soil.rows() == 24);
  CHECK(planets.notes.size() + planets.warnings.size() == 0);
  CHECK(soil.notes.size() + soil.warnings.size() == 0);
}

TEST_CASE("columns get the roles that the options give them") {
  const std::string text = "a,y,b,s\n1,2,3,0.1\n4,5,6,10\n";
  const Dataset data = read(text, {.target = "y", .inputs = {"b", "a"}, .sigma_column = "s"});
  CHECK(data.names == Names{"b", "a"});
  CHECK(data.x(1, 0) == 6);
  CHECK(data.x(0, 1) == 1);
  CHECK(data.y[1] == 5);
  CHECK(data.sigma[1] == 10);

  const Dataset by_default = read(text, {.sigma_column = "s"});
  CHECK(by_default.target == "b");
  CHECK(by_default.names == Names{"a", "y"});
  CHECK_THAT(joined(by_default.notes), mentions("The target is 'b'"));
  CHECK_THAT(why(text, {.target = "y", .inputs = {"y"}}), mentions("twice"));
  CHECK_THAT(why(text, {.inputs = {"s"}, .sigma_column = "s"}), mentions("twice"));
  CHECK_THAT(why("y\n1\n2\n"), mentions("to be an input"));
}

TEST_CASE("names stay as they were written") {
  const Dataset data = read("pi,T (K),µ,</script>,=1+1,\"a \"\"b\"\", c\",y\n1,2,3,4,5,6,7\n");
  CHECK(data.names == Names{"pi", "T (K)", "µ", "</script>", "=1+1", "a \"b\", c"});
}

TEST_CASE("a mistyped name gets a suggestion, and an unrelated one none") {
  const std::string text = "T (K),period,Q\n1,2,3\n";
  CHECK_THAT(why(text, {.target = "peroid"}), mentions("did you mean 'period'?"));
  CHECK_THAT(why(text, {.target = "q"}), mentions("did you mean 'Q'?"));
  CHECK(read(text, {.inputs = {"T"}}).names == Names{"T (K)"});
  CHECK_THAT(why("T (K),T (C),y\n1,2,3\n", {.inputs = {"T"}}), mentions("did you mean 'T (K)'?"));
  CHECK_THAT(why(text, {.target = "z"}), mentions("'period', 'Q'") && !mentions("did you mean"));
}

TEST_CASE("what is left out is reported") {
  const std::string text =
      "\"\",\"day\",\"a\",\"b\",\"y\"\n\"1\",Jan 2,1,NA,2\n\"2\",Jan 3,3,4,5\n"
      "\"3\",NA,6,7,8\n\"4\",Jan 5,9,10,11\n";
  const Dataset data = read(text);
  CHECK(data.names == Names{"a", "b"});
  CHECK(data.rows() == 3);
  CHECK(data.x(0, 0) == 3);
  CHECK(data.y[0] == 5);
  CHECK_THAT(joined(data.notes), mentions("row names") && mentions("'day', which holds text") &&
                                     mentions("1 of 4 rows for missing values in 'b': line 2"));
  CHECK(read(text, {.inputs = {"a"}}).rows() == 4);
  CHECK_THAT(why(text, {.target = "day"}), mentions("text such as 'Jan 2'"));
  CHECK_THAT(why("a,b,y\n1,,2\n,3,4\n"), mentions("every row"));
  CHECK_THAT(joined(read("a,b,y\n1,2,low\n3,4,high\n").warnings), mentions("The target is 'b'"));
}

TEST_CASE("a bad cell stops the run unless its column is not used") {
  const std::string text = "a,b,y\n1,2,3\n4,oops,6\n7,8,9\n";
  CHECK_THAT(why(text), mentions("line 3, column 2: 'oops'") && mentions("--inputs"));
  CHECK(read(text, {.inputs = {"a"}}).rows() == 3);
}

TEST_CASE("error bars must be positive, and are pointed out") {
  CHECK_THAT(why("x,y,s\n1,2,1\n\n3,4,0\n", {.sigma_column = "s"}), mentions("line 4: the error"));
  CHECK_THAT(why("x,y,s\n1,2,-1\n", {.sigma_column = "s"}), mentions("negative"));
  for (const std::string name : {"err", "SD", "sigma_y", "y error (m)", "dy"}) {
    const std::string text = "x,y," + name + "\n1,2,3\n4,5,6\n";
    CHECK_THAT(joined(read(text, {.target = "y"}).warnings), mentions("--sigma-column"));
    CHECK(read(text, {.sigma_column = name}).warnings.empty());
  }
  CHECK_THAT(why("x,y,err\n1,2,3\n"), mentions("--target") && mentions("--sigma-column"));
  CHECK(read("strain,sigma\n1,2\n").target == "sigma");
  CHECK(read("terrain,dose,y\n1,2,3\n").warnings.empty());
}

TEST_CASE("suspicious columns and rows are pointed out") {
  CHECK_THAT(joined(read("Date,y\n45293,1\n45325,2\n").notes), mentions("looks like a date"));
  const Dataset data =
      read("id,a,b,c,d,y\np,1,1,7,4,4\nq,2,2,7,5,5\nr,3,3,7,6,-999\nTotal,6,6,21,15,9\n");
  CHECK_THAT(joined(data.notes), mentions("'b' equals 'a'") && mentions("'c', which is the same"));
  CHECK_THAT(joined(data.warnings), mentions("'d' equals the target") && mentions("'y': line 4"));
  CHECK_THAT(joined(data.notes), mentions("-999") && mentions("Left out line 5"));
  CHECK(data.rows() == 2);
}

TEST_CASE("an unnamed first column is an input unless it could number the rows") {
  CHECK(read(",T,y\n10,1,2\n20,3,4\n40,2,5\n").names == Names{"x1", "T"});
  CHECK(read(",y\n1990,2\n1991,4\n").names == Names{"x1"});
  CHECK(read(",T,y\n7,1,2\n2,3,4\n40,2,5\n").names == Names{"T"});
}

TEST_CASE("a date is an input, and never the target") {
  const Dataset data = read("y,day\n1,2024-01-30\n4,2024-02-02\n");
  CHECK(data.target == "y");
  CHECK(data.x(1, 0) - data.x(0, 0) == 3);
  CHECK_THAT(joined(data.notes), mentions("days since 1 January 1970"));
  CHECK(read("day,x,y\n2024-01-30,1,2\n,3,4\n").rows() == 2);
}

TEST_CASE("numbers with a sign or a unit are not passed over as text") {
  CHECK_THAT(why("a,b,y\n1,2,12%\n3,4,15%\n"),
             mentions("line 2, column 3") && mentions("move '%'"));
  CHECK_THAT(why("a,b,y\n1,2,2.1 \u00B1 0.1\n3,4,3\u00B11\n"), mentions("--sigma-column"));
  CHECK_THAT(why("a,b,y\n5 mg,2,1\n10 mg,4,2\n"), mentions("move 'mg'"));
  CHECK(read("a,c,b,y\n9 am,1 A,2,1\n10 am,2 B,4,2\n").names == Names{"b"});
  CHECK(read("a,b,y\n1a,2,1\n2a,4,2\n").names == Names{"b"});
}

TEST_CASE("a column that a formula names is an input") {
  const std::string text = ",V,p (Pa),wet,site,y\n0,1,9,yes,a,2\n1,2,9,No,b,3\n2,4,9,YES,c,5\n";
  CHECK(read(text).names == Names{"V"});
  const Dataset data = read(text, {.formulas = {"V*p_Pa", "a*wet + x1"}});
  CHECK(data.names == Names{"x1", "V", "p (Pa)", "wet"});
  CHECK(data.x.col(3) == Eigen::Vector3d(1, 0, 1));
  CHECK(read("T,x,y\n1,2,3\n1,4,5\n").unused == Names{"T"});
  CHECK(read(text, {.formulas = {"p (Pa)"}}).names == Names{"V", "p (Pa)"});
  CHECK(read("e,exp,c,V,y\na,b,c,1,2\n", {.formulas = {"1.e-3*exp(V)*c[0]"}}).names == Names{"V"});
}

TEST_CASE("a name that could mean a column is never left to be a constant") {
  const std::string text = "V,T (K),lambda,site,y (m)\n1,9,3,a,2\n2,8,4,b,3\n";
  CHECK_THAT(why(text, {.formulas = {"V*site"}}), mentions("line 2, column 4") && mentions("text"));
  CHECK_THAT(why(text, {.formulas = {"V*T"}}), mentions("write T_K"));
  CHECK(read(text, {.formulas = {"y*exp(-T_K/T)"}}).rows() == 2);
  CHECK_THAT(why(text, {.formulas = {"V*lambda"}}), mentions("write lambda_"));
  CHECK_THAT(why(text, {.formulas = {"V*y_m"}}), mentions("names the target"));
  CHECK_THAT(why(text, {.inputs = {"V"}, .formulas = {"V*T_K"}}), mentions("--inputs leaves out"));
  CHECK_THAT(why("c,°,y\n1,2,3\n1,4,5\n", {.formulas = {"c*x1"}}), mentions("called x2, not x1"));
}

TEST_CASE("no row is lost to a column that is in no formula") {
  const std::string text = "x,gaps,bad,full,y\n1,,1,4,2\n2,5,<2,5,3\n3,6,3,,\n4,7,4,7,5\n";
  const Dataset data = read(text, {.formulas = {"a*x"}, .formulas_only = true});
  CHECK(data.names == Names{"x", "full"});
  CHECK(data.rows() == 3);
  CHECK(read(text, {.formulas = {"a*x", "a*gaps"}, .formulas_only = true}).rows() == 2);
}

TEST_CASE("an index counts by place in the file") {
  const auto parts = [](const std::string& rules) {
    return detail::formula_parts(read_bnf(rules, "g.bnf", {.variables = 4}), 3);
  };
  const std::string text = "c,a,b,y\n7,1,2,3\n7,4,6,5\n";
  for (const Names& formulas : {Names{"x[:, 1]"}, parts("<e> ::= x.iloc[:, <i>]\n<i> ::= 1 | 2")})
    CHECK(read(text, {.formulas = formulas}).names == Names{"c", "a", "b"});
  CHECK(read(text, {.formulas = parts("<e> ::= x[<i>]\n<i> ::= GE_RANGE:dataset_n_vars")}).names ==
        Names{"a", "b"});
  const std::string labelled = "id,a,b,y\np,1,2,3\nq,4,6,5\n";
  CHECK(read(labelled, {.formulas = {"x[0]*x[1]"}}).names == Names{"a", "b"});
  CHECK_THAT(why(labelled, {.formulas = {"x[1]"}}), mentions("may or may not count column 'id'"));
}

}  // namespace csv_test
