#include <rapidcheck.h>

#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>
#include <support/catch.hpp>
#include <sympost/core/random.hpp>
#include <sympost/io/table.hpp>
#include <vector>

namespace csv_forms_test {
using namespace sympost;
using Values = std::vector<double>;

Table read(const std::string& text, const TableOptions& options = {}) {
  std::istringstream stream(text);
  return read_table(stream, options, "f.csv");
}

std::string why(const std::string& text, const TableOptions& options = {}) {
  return refusal([&] { return read(text, options).values("y"); });
}

std::string repeated(const std::string& text, int times) {
  std::string result;
  for (int i = 0; i < times; ++i) result += text;
  return result;
}

TEST_CASE("every usual form of a table gives the same numbers") {
  const std::string text = GENERATE(
      as<std::string>{},  //
      "x,y\n1.5,-2\n3,1250.25\n", "\xEF\xBB\xBFx,y\r\n1.5,-2\r\n3,1250.25",
      "x,y\r1.5,-2\r3,1250.25\r", "x\ty\n1.5\t-2\n3\t1250.25\n", "x\ty\n1,5\t-2\n3\t1250,25\n",
      "  x    y\n 1.5 \t -2\n 3   1250.25  \n", "x y\n1,5 -2\n3 1250,25\n",
      "x|y\n1.5|-2\n3|1250.25\n", "x, y\n1.5, -2\n3, 1250.25\n",
      "x,y,\n1.5,-2,\n\n , ,\n3,1250.25,\n,,\n", "x,y\n1.5,-2,\n3,1250.25,\n",
      ",,\n,x,y\n,1.5,-2\n,3,1250.25\n", "\"x\",\"y\"\n\"1,5\",\"-2\"\n\"3\",\"1250,25\"\n",
      "x,y\n+1.5,\u22122\n0.3D+01,\"1,250.25\"\n", "Messung 3;\n;\nx;y\n1,5;-2\n3;1.250,25\n",
      "sep=;\nx;y\n1,5;-2\n3;1\u202F250,25\n", "x;y\n1.5;-2\n3;1'250.25\n",
      "\"\",\"x\",\"y\"\n\"1\",1.5,-2\n\"2\",3,1250.25\n",
      "\"x\" \"y\"\n\"1\" 1.5 -2\n\"2\" 3 1250.25\n",
      "# run 7, \"raw\nx,y\n1.5,-2\n# 9,9\n3,1250.25\n",
      "# x y\n1.5e+00 -2.0e+00\n3.0e+00 1.25025e+03\n",
      "Instrument,AB 12\nRun,42\n\nx,y\n1.5,-2\n3,1250.25\n", "Inputs,\nx,y\n1.5,-2\n3,1250.25\n",
      "x,y\n(m),[s]\n1.5,-2\n3,1250.25\n",
      "day,x,y\n25 Dec 2020 10 30,1.5,-2\n26 Dec 2020 11 45,3,1250.25\n",
      "x,note,y\n1.5,\"a, \"\"b\"\"\n7,8,9\",-2\n3,5\" pipe,1250.25\n",
      "x\ty\n1.5\t-2\n3\t1 250.25\n", "x,y\n1.5d+00,-2\n3,1250.25\n", "# x,y\n1.5 -2\n3 1250.25\n",
      "x,y\n1.5,-2\n3,1250.25\nTotal:,1248.25\n", "id,x,y\na,1.5,-2\nb,3,1250.25\n\nn,2,2\n",
      "id,x,y\na,1.5,-2\nb,3,1250.25\nMean,2.25,624\nCV,47,142\n",
      "id,x,y\nC,1.5,-2\nN,3,1250.25\n", "kind,x,y\nmean,1.5,-2\nmean,3,1250.25\n",
      "id,x,y\na,1.5,-2\n#b,2,7\n# 4,2,7\nc,3,1250.25\n", "x,y,note\n1.5,-2\n3,1250.25,redone\n");
  CAPTURE(text);
  const Table table = read(text);
  CHECK(table.values("x") == Values{1.5, 3});
  CHECK(table.values("y") == Values{-2, 1250.25});
}

TEST_CASE("a missing value keeps its row and its line") {
  const std::string missing = GENERATE(as<std::string>{}, "", "NA", "n/a", "NaN", "-nan", "null",
                                       "None", "-", ".", "?", "#N/A", "#DIV/0!", "\"\"", "\u2014");
  CAPTURE(missing);
  const Table table = read("x,y\n" + missing + ",1\n\n2,3\n");
  CHECK(std::isnan(table.values("x")[0]));
  CHECK(table.values("y") == Values{1, 3});
  CHECK(table.lines == std::vector<std::size_t>{2, 4});
}

TEST_CASE("the decimal mark is proved by the file, given, or asked for") {
  CHECK(read("x;y\n1;1,234\n2;2,345\n").values("y") == Values{1.234, 2.345});
  CHECK(read("x,y\n1,1.234\n2,2.345\n").values("y") == Values{1.234, 2.345});
  CHECK(read("x;y\n0,5;1.234\n2;17\n").values("y") == Values{1234, 17});
  CHECK(read("x,y\n0.5,\"1,234\"\n2,17\n").values("y") == Values{1234, 17});
  CHECK(read("x;y\n" + repeated("1;1.001\n", 5000) + "1;0,5\n").values("y")[0] == 1001);

  for (const std::string text : {"x;y\n1;1.234\n", "x\ty\n1\t1,234\n", "x,y\n1,\"1,234\"\n"}) {
    CHECK_THAT(why(text), mentions("line 2, column 2") && mentions("--decimal"));
    const bool point = text.find('.') != std::string::npos;
    CHECK(read(text, {.decimal = '.'}).values("y")[0] == (point ? 1.234 : 1234));
    CHECK(read(text, {.decimal = ','}).values("y")[0] == (point ? 1234 : 1.234));
  }
  CHECK_THAT(why("x;y\n1;1,5\n2;2,5\n3;3.5\n"), mentions("line 4") && mentions("'3.5'"));
  CHECK_THAT(why("x,y\n1,5,2,5\n2,5,3,5\n"), mentions("decimal comma"));
  CHECK_THAT(why("x,y\n1,2,5\n2,3,5\n"), mentions("decimal comma"));
  CHECK_THAT(why("y\n1,5\n2,5\n"), mentions("--delimiter"));
  CHECK(read("y\n1,5\n2,5\n", {.delimiter = ';'}).values("y") == Values{1.5, 2.5});
}

TEST_CASE("thousands among whole numbers are not taken for decimals") {
  for (const std::string text : {"x;y\n1;640\n2;1,180\n", "x\ty\n1\t640\n2\t1.180\n"}) {
    CHECK_THAT(why(text), mentions("line 3, column 2") && mentions("--decimal"));
    CHECK(read(text, {.decimal = text[1] == ';' ? '.' : ','}).values("y") == Values{640, 1180});
  }
  CHECK(read("x,y\n1,0\n2,1.180\n3,2\n").values("y") == Values{0, 1.18, 2});
  CHECK(read("x;y\n1;640\n2;1 180\n").values("y") == Values{640, 1180});
  CHECK(read("1 250,5\n2 310,7\n").values("x2") == Values{250.5, 310.7});
  CHECK(read("x y\n1 640\n2 700\n").values("y") == Values{640, 700});
}

TEST_CASE("a sign that begins a heading or a sample's name is no comment") {
  CHECK(read("% fat,y\n(w/w),(g)\n1,2\n").names() == std::vector<std::string>{"% fat", "y"});
  CHECK(read("# of eggs,y\n1,2\n").values("# of eggs") == Values{1});
  const std::string text = "id,y\nblank,1\n#2,5\n";
  CHECK_THAT(why(text), mentions("line 3") && mentions("'#2'") && mentions("--comments"));
  CHECK(read(text, {.comments = false}).values("y") == Values{1, 5});
  CHECK(read(text, {.comments = true}).values("y") == Values{1});
  CHECK_THAT(why("id,y\n#1,1\n#2,5\n"), mentions("--comments"));
}

TEST_CASE("a label alone does not make a row a summary") {
  CHECK(read("id,y\na,1\nb,2\nSubtotal,3\nc,4\nd,6\nSubtotal,10\nTotal,13\n").values("y") ==
        Values{1, 2, 4, 6});
  CHECK(read("id,y\ngood,1\npoor,2\naverage,7\ngood,4\naverage,5\n").rows() == 5);
  CHECK(read("id,y\nQC,1\nQC,2\nStd,7\nStd,4\nAverage,3.5\n").values("y") == Values{1, 2, 7, 4});
  CHECK(read("id,y\na,1\nb,2\nTotal,3\n", {.keep_summaries = true}).rows() == 3);
}

TEST_CASE("a fill value is missing, unless the measurements reach it") {
  const Table table = read("x,y\n-1500,2\n-999,-999\n800,7\n");
  CHECK(table.values("x")[1] == -999);
  CHECK(std::isnan(table.values("y")[1]));
}

TEST_CASE("dates are days since 1970") {
  CHECK(
      read("y,x\n1970-01-02,1\n2024-03-01 06:00,2\n2024-03-01T13:00:00.0+01:00,3\n").values("y") ==
      Values{1, 19783.25, 19783.5});
  CHECK_THAT(why("y,x\n2023-02-29,1\n"), mentions("text such as"));
  const std::string packed = "y,x\n20240228,1\n20240229,2\n20240301,3\n";
  CHECK_THAT(why(packed), mentions("--packed-dates"));
  CHECK(read(packed, {.packed_dates = true}).values("y") == Values{19781, 19782, 19783});
  CHECK(read(packed, {.packed_dates = false}).values("y")[0] == 20240228);
}

TEST_CASE("a header is found, absent, or asked about") {
  const Table bare = read("1,2.5\n3,4\n");
  CHECK(bare.values("x2") == Values{2.5, 4});
  CHECK_THAT(bare.notes.at(0), mentions("no header"));
  CHECK(read("Run 3\n\nT (K)\n1\n2\n").values("T (K)") == Values{1, 2});
  CHECK(read("site,x,y\nA,NA,NA\nB,,\nC,1,2\n").lines == std::vector<std::size_t>{2, 3, 4});
  CHECK(read("Na,y\n1,2\n").values("Na") == Values{1});

  CHECK_THAT(why("0,1\n0.5,1.5\n2.5,3.5\n"), mentions("--header"));
  CHECK_THAT(why("0,1\n5,1.5\n7,3.5\n"), mentions("--header"));
  CHECK_THAT(why("t,450\n1,2\n3,4\n"), mentions("--header"));
  CHECK(read("t,450\n1,2\n3,4\n", {.header = true}).values("450") == Values{2, 4});
  CHECK(read("0,1\n0.5,1.5\n", {.header = false}).values("x1") == Values{0, 0.5});

  const std::string two = "x,y\nm,s\n1,2\n";
  CHECK_THAT(why(two), mentions("--header yes") && mentions("--skip 1"));
  CHECK(read(two, {.header = true}).values("y") == Values{2});
  CHECK(read(two, {.skip = 1}).values("s") == Values{2});
  CHECK_THAT(why("My title\n1,2\n3,4\n"), mentions("--skip 1"));

  const Table twins = read("x,x,x_2\n1,2,3\n");
  CHECK(twins.values("x_3") == Values{2});
  CHECK(twins.values("x_2") == Values{3});
  CHECK_THAT(twins.warnings.at(0), mentions("repeated"));
}

TEST_CASE("a damaged file is refused with the place and the cause") {
  for (const std::string cell : {"1O", "<0.5", "inf", "1e999", "0x10", "1.2.3", "+-1", "5%"}) {
    CHECK_THAT(why("x,y\n1," + cell + "\n2,3\n4,5\n"),
               mentions("f.csv, line 2, column 2") && mentions(cell));
  }
  CHECK_THAT(why("x,y\n1,2\n3,4\nx,y\n5,6\n"), mentions("line 4, column 2"));
  CHECK_THAT(why("x,y\n1,2\n3,4\n5\n"), mentions("line 4: has 1 field,"));
  CHECK_THAT(why("x,y\n1,2\n3,4\n5,6,7\n"), mentions("line 4: has 3 fields"));
  CHECK_THAT(why("x,y\n1,2\n3,\"4\n5,6\n"), mentions("line 3, column 2") && mentions("quote"));
  CHECK_THAT(why("x,T \xB0"
                 "C\n1,2\n"),
             mentions("line 1") && mentions("UTF-8"));
  CHECK_THAT(why(std::string("x\0,\0y\0\n\0", 8)), mentions("UTF-16"));
  CHECK_THAT(why("PK\x03\x04rest"), mentions("workbook"));
  CHECK_THAT(why("\x1F\x8Brest"), mentions("gzip"));
  CHECK_THAT(why(""), mentions("no data"));
  CHECK_THAT(why("x,y\n"), mentions("no rows"));
  CHECK_THAT(why("x,y\n1,2\n", {.decimal = ';'}), mentions("--decimal"));
  CHECK_THAT(refusal([] { return read_table("no/such.csv"); }), mentions("cannot be read"));
  CHECK_THAT(refusal([] { return read_table("."); }), mentions("folder"));
}

TEST_CASE("a table may reach each limit but not pass it") {
  const std::string text = "x,y\n1,2\n3,4\n5,6.5\n";
  CHECK(read(text, {.limits = {.rows = 3, .columns = 2, .cells = 6, .line_bytes = 5}}).rows() == 3);
  CHECK_THAT(why(text, {.limits = {.rows = 2}}), mentions("limit of 2 rows"));
  CHECK_THAT(why(text, {.limits = {.columns = 1}}), mentions("limit of 1 columns"));
  CHECK_THAT(why(text, {.limits = {.cells = 5}}), mentions("limit of 5 cells"));
  CHECK_THAT(why(text, {.limits = {.line_bytes = 4}}), mentions("line 4: is longer"));
  CHECK_THAT(why(std::string(5'000'000, '1')), mentions("line 1: is longer"));
}

TEST_CASE("line ends are counted once wherever a block of the file ends") {
  const std::string rows = repeated("1,2" + std::string(95, ' ') + "\r\n", 21'000);
  const int padding = GENERATE(47, 48, 49);  // 48 puts the first block's end between CR and LF
  const Table table = read("x,y" + std::string(padding, ' ') + "\r\n" + rows);
  CHECK(table.rows() == 21'000);
  CHECK(table.lines.back() == 21'001);
}

TEST_CASE("any finite numbers survive printing and reading") {
  CHECK(rc::check([](const Values& values, double first) {
    const char delimiter = *rc::gen::element(',', ';', '\t', ' ');
    std::ostringstream text;
    text << std::scientific << std::setprecision(16) << 'x' << delimiter << "y\n";
    Values expected = values;
    expected.push_back(first);
    for (const double value : expected) text << first << delimiter << value << '\n';
    RC_ASSERT(read(text.str()).values("y") == expected);
  }));
}

TEST_CASE("arbitrary text is read whole or refused") {
  const std::string alphabet = "0123456789,,,;;\t  \n\n\n\r\"..-#ex";
  Random random(1);
  int accepted = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string text(static_cast<std::size_t>(40 * random.uniform()), ' ');
    for (char& c : text) c = alphabet[static_cast<std::size_t>(random.uniform() * alphabet.size())];
    CAPTURE(text);
    try {
      const Table table = read(text);
      for (const auto& column : table.columns) REQUIRE(column.values.size() == table.rows());
      ++accepted;
    } catch (const InputError& error) {
      REQUIRE_THAT(error.what(), mentions("f.csv"));
    }
  }
  CHECK(accepted > 0);
}

}  // namespace csv_forms_test
