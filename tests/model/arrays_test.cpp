#include <array>
#include <support/catch.hpp>
#include <sympost/io/xtensor.hpp>
#include <sympost/model/arrays.hpp>

namespace arrays_test {
using namespace sympost;

TEST_CASE("every kind of array gives the same matrix") {
  const Eigen::MatrixXd expected{{1, 2, 3}, {4, 5, 6}};
  CHECK(to_matrix(std::vector<std::array<int, 3>>{{1, 2, 3}, {4, 5, 6}}) == expected);
  CHECK(to_matrix(expected.cast<float>().array()) == expected);
  CHECK(to_matrix(xt::xtensor<double, 2>{{1, 2, 3}, {4, 5, 6}}) == expected);
  CHECK(to_matrix(xt::xtensor<float, 2, xt::layout_type::column_major>{{1, 2, 3}, {4, 5, 6}}) ==
        expected);
  CHECK(to_matrix(std::vector{2.0, 5.0}) == expected.col(1));
  CHECK(to_matrix(xt::xtensor<double, 1>{2, 5}) == expected.col(1));
}

TEST_CASE("a data set from arrays gets names, and its shapes are checked") {
  using Rows = std::vector<std::vector<double>>;
  const std::vector y{1.0, 2.0};
  CHECK(make_dataset(y, y).names == std::vector<std::string>{"x"});
  CHECK(make_dataset(Rows{{1, 2}, {3, 4}}, y).names == std::vector<std::string>{"x1", "x2"});
  CHECK_THAT(refusal([&] { return make_dataset(Rows{{1, 2}, {3}}, y); }), mentions("row 2"));
  CHECK_THAT(refusal([&] { return make_dataset(Rows{{1, 2}}, y); }), mentions("number of rows"));
  CHECK_THAT(refusal([&] { return make_dataset(y, Rows{{1, 2}}); }), mentions("one column"));
  CHECK_THAT(refusal([&] { return make_dataset(y, y, {"a", "b"}); }), mentions("one name"));
}

}  // namespace arrays_test
