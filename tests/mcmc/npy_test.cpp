#include <cstring>
#include <support/catch.hpp>
#include <sympost/io/npy.hpp>

namespace npy_test {
using namespace sympost;

TEST_CASE("draws are written as [chain, draw, dimension]") {
  Draws draws(2, 3, 4);
  draws(1, 0)[2] = 7.5;
  CHECK(to_xtensor(draws)(1, 0, 2) == 7.5);

  const auto path = std::filesystem::temp_directory_path() /
                    ("sympost_draws_" + std::to_string(std::random_device()()) + ".npy");
  write_npy(path, draws);
  const std::string bytes = read_file(path);
  std::filesystem::remove(path);
  CHECK(bytes.starts_with("\x93NUMPY"));
  const std::size_t data = bytes.find('\n', 10) + 1;
  CHECK_THAT(bytes.substr(10, data - 10),
             mentions("'<f8'") && mentions("'fortran_order': False") && mentions("(2, 3, 4)"));
  REQUIRE(bytes.size() == data + (24 * sizeof(double)));
  double value = 0;
  std::memcpy(&value, &bytes[data + (14 * sizeof(double))], sizeof value);
  CHECK(value == 7.5);
}

}  // namespace npy_test
