#include <array>
#include <filesystem>
#include <optional>
#include <support/catch.hpp>
#include <sympost/core/eigen.hpp>
#include <sympost/core/file.hpp>
#include <sympost/core/math.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/core/random.hpp>
#include <sympost/core/storage.hpp>

namespace core_test {
using namespace sympost;

TEST_CASE("random streams have the moments of their distributions") {
  Random random(7);
  const int n = 100000;
  const std::array weights{1.0, 0.0, 3.0};
  double sum = 0;
  double squares = 0;
  std::array<double, 3> counts{};
  for (int i = 0; i < n; ++i) {
    const double z = random.normal();
    sum += z;
    squares += z * z;
    ++counts[random.categorical(weights)];
  }
  CHECK(std::abs(sum / n) < 4 / std::sqrt(n));
  CHECK(std::abs((squares / n) - 1) < 4 * std::sqrt(2.0 / n));
  CHECK(std::abs((counts[0] / n) - 0.25) < 4 * std::sqrt(0.25 * 0.75 / n));
  CHECK(counts[1] == 0);
  CHECK(Random(1, 2)() != Random(2, 1)());
}

TEST_CASE("sums of logarithms survive extremes") {
  CHECK(log_add(-1000, -1000) == Approx(-1000 + std::log(2)));
  CHECK(log_add(-infinity, -infinity) == -infinity);
  CHECK(log_sum_exp(std::array{800.0, 800.0, -infinity}) == Approx(800 + std::log(2)));
}

TEST_CASE("a parallel loop rethrows the first error") {
  const auto loop = [] {
    parallel_for(20, 4, [](std::size_t i) {
      if (i >= 5) throw InputError(std::to_string(i));
    });
  };
  CHECK(refusal(loop) == "5");
}

TEST_CASE("tasks in pieces all finish, and the first error is rethrown") {
  const int threads = GENERATE(1, 2, 5);
  std::vector<std::uint64_t> done(12);
  const auto piece = [&](std::size_t i) { return (50 * i) + 1 - ++done[i]; };
  detail::parallel_pieces(done.size(), threads, piece);
  for (std::size_t i = 0; i < done.size(); ++i) CHECK(done[i] == (50 * i) + 1);
  done.assign(12, 0);
  CHECK(refusal([&] {
          detail::parallel_pieces(done.size(), threads, [&](std::size_t i) {
            if (i >= 3 && done[i] == 100 - i) throw InputError(std::to_string(i));
            return piece(i);
          });
        }) == "3");
}

struct Stored {
  std::vector<std::pair<std::string, std::optional<double>>> list;
  Eigen::MatrixXf matrix;
  Random random;
  void serialize(auto& archive) { archive(list, matrix, random); }
};

TEST_CASE("storage round-trips, and refuses damaged, newer and foreign files") {
  const Stored stored{{{"a", 1.5}, {"", {}}}, Eigen::MatrixXf::Identity(2, 3), Random(5)};
  Writer writer({"model", 2});
  writer(stored);
  const std::string bytes = std::move(writer).finish();
  const auto load = [](const std::string& file, StorageFormat format = {"model", 2}) {
    Stored result;
    Reader(file, format, "m.bin")(result);
    return result;
  };
  CHECK(load(bytes).list == stored.list);
  CHECK(load(bytes).matrix == stored.matrix);
  CHECK(load(bytes, {"model", 3}).random == stored.random);
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::string flipped = bytes;
    flipped[i] ^= 4;
    CHECK_THAT(refusal([&] { return load(flipped); }), mentions("m.bin"));
    CHECK_THAT(refusal([&] { return load(bytes.substr(0, i)); }), mentions("m.bin"));
  }
  CHECK_THAT(refusal([&] { return load(bytes, {"model", 1}); }), mentions("newer"));
  CHECK_THAT(refusal([&] { return load(bytes, {"checkpoint", 2}); }), mentions("holds a model"));
}

TEST_CASE("files are written whole, and errors name them") {
  const auto path = std::filesystem::temp_directory_path() / "sympost_core_test.txt";
  write_file(path, "first");
  write_file(path, "second");
  CHECK(read_file(path) == "second");
  std::filesystem::remove(path);
  CHECK_THAT(refusal([&] { return read_file(path); }), mentions(path.string()));
  CHECK_THAT(refusal([&] { write_file(path / "x", ""); }), mentions("No such file"));
}

TEST_CASE("writing keeps permissions and links, and takes the longest names") {
  namespace fs = std::filesystem;
  const fs::path folder =
      fs::temp_directory_path() / ("sympost_" + std::to_string(std::random_device()()));
  fs::create_directory(folder);
  const fs::path file = folder / std::string(250, 'a');
  fs::create_symlink(file.filename(), folder / "link");
  write_file(folder / "link", "first");
  constexpr fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, own);
  write_file(folder / "link", "second");
  CHECK(fs::is_symlink(folder / "link"));
  CHECK(read_file(file) == "second");
  CHECK(fs::status(file).permissions() == own);
  CHECK(fs::remove_all(folder) == 3);
}

}  // namespace core_test
