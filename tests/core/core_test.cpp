#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <climits>
#include <filesystem>
#include <optional>
#include <support/catch.hpp>
#include <sympost/core/cpu_quota.hpp>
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

TEST_CASE("a loop whose every call fails holds few exceptions at once") {
  const auto token = std::make_shared<int>();
  long most = 0;
  const auto fail = [&](std::size_t /*i*/) {
    most = std::max(most, token.use_count());
    throw std::shared_ptr<int>(token);  // NOLINT(misc-throw-by-value-catch-by-reference)
  };
  CHECK_THROWS(parallel_for(1000, 1, fail));
  CHECK(most <= 2);
}

TEST_CASE("both sides of a fork can use threads again") {
  const auto count = [] {
    std::atomic<int> calls = 0;
    parallel_for(8, 3, [&](std::size_t /*i*/) { ++calls; });
    return calls.load();
  };
  count();
  const pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    alarm(60);  // ends a child that hangs
    _exit(count());
  }
  int status = 0;
  waitpid(child, &status, 0);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) == 8));
  CHECK(count() == 8);
}

TEST_CASE("the tightest quota of the control groups counts, in whole processors") {
  namespace fs = std::filesystem;
  const fs::path root =
      fs::temp_directory_path() / ("sympost_" + std::to_string(std::random_device()()));
  const auto quota_with = [&](const std::string& file, const std::string& text) {
    fs::create_directories((root / file).parent_path());
    write_file(root / file, text);
    return detail::cpu_quota(root.string());
  };
  CHECK(detail::cpu_quota(root.string()) == INT_MAX);
  CHECK(quota_with("proc/self/cgroup", "0::/jobs/fit\n") == INT_MAX);
  CHECK(quota_with("sys/fs/cgroup/jobs/fit/cpu.max", "max 100000\n") == INT_MAX);
  CHECK(quota_with("sys/fs/cgroup/jobs/fit/cpu.max", "800000 100000\n") == 8);
  CHECK(quota_with("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n") == 3);
  CHECK(quota_with("sys/fs/cgroup/cpu.max", "10000 100000\n") == 1);

  // Version 1, in a container that sees its own group at the mount.
  CHECK(quota_with("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/1f\n") == INT_MAX);
  CHECK(quota_with("sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n") == INT_MAX);
  CHECK(quota_with("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n") == INT_MAX);
  CHECK(quota_with("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n") == 4);
  fs::remove_all(root);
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
