// A user of sympost::compiled, whose instruction set is not the library's.
#include <cmath>
#include <iostream>
#include <sstream>
#include <sympost/api.hpp>

#include "other_processor.hpp"

#ifndef GATHERED_SOURCES
#if defined(XSIMD_VERSION_MAJOR) || defined(XTENSOR_VERSION_MAJOR) || defined(BOOST_CONFIG_HPP) || \
    defined(NLOHMANN_JSON_VERSION_MAJOR)
#error "api.hpp must need only Eigen"
#endif
#endif

int main() {
  int failures = 0;
  const auto check = [&](bool passed, const char* what) {
    if (!passed) std::cerr << "failed: " << what << '\n';
    failures += passed ? 0 : 1;
  };

  // Each side frees matrices that the other allocated.
  std::stringstream table;
  table << "t,y\n";
  for (int i = 0; i < 301; ++i) table << i / 100.0 << ',' << 5 * std::exp(-i / 100.0) << '\n';
  const sympost::Dataset data = sympost::read_csv(table);
  const auto found =
      sympost::fit(sympost::make_dataset(data.x, data.y, {"t"}), {.evaluations = 4000});
  check(sympost::rmse(found.best(), data) < 1e-4, "fit");
  check(sympost::rmse(fit_by_turns(data).best(), data) < 1e-4, "an engine of one's own");

  const auto given = sympost::score(data, {"a*t + b", "a*exp(-k*t)"}, {}, {{"k", 2}});
  const auto read = sympost::read_result(sympost::to_json(given), "the result");
  check(read.best().form == "a*exp(-k*t)", "score");
  check(read.predict(data.x).mean.isApprox(data.y, 1e-4), "predict");
  check(sympost::export_python(read.best(), "y").find("exp") != std::string::npos, "export");
  check(sympost::to_report(found, data).find("<svg") != std::string::npos, "report");
  try {
    sympost::score(data, {"a*"});
    check(false, "an error reaches the caller");
  } catch (const sympost::InputError& error) {
    std::cout << error.what() << '\n';
  }
  return failures;
}
