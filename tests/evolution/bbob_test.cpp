#include "../../benchmarks/problems/bbob.hpp"

#include <support/catch.hpp>
#include <vector>

namespace bbob_test {

struct Reference {
  int function;
  int instance;
  std::size_t dimension;
  double minimum;
  double at_origin;
  double at_probe;  ///< at x_i = (−1)^i · (0.5 + 0.75 · (i mod 8)), which passes the boundary at 5
};

TEST_CASE("BBOB functions match IOHexperimenter to ten digits") {
  // From ioh 0.4.2: ioh.get_problem(function, instance, dimension)(x).
  const std::vector<Reference> references{
      {2, 0, 2, 276.32, 524724.626706773, 222850.573037306},
      {2, 1, 2, -209.88, 207486.724235011, 3250793.2054116},
      {2, 1, 3, -209.88, 12544624.8888197, 2839208.62099779},
      {2, 2, 5, -92.09, 107919.801025398, 12648906.7286829},
      {2, 7, 10, 20.7, 1808956.47325382, 3883927.97540032},
      {2, 15, 20, 28.72, 6138313.81475712, 19574141.8520096},
      {2, 100, 40, -754.66, 13885839.5289426, 78545620.226673},
      {3, 0, 2, 20.91, 55.9916132785882, 89.2270871256643},
      {3, 1, 2, -462.09, -383.064277438676, -318.756854943446},
      {3, 1, 3, -462.09, -370.280370566785, -383.239096327937},
      {3, 2, 5, 77.66, 327.903119140157, 2458.18416776091},
      {3, 7, 10, -36.54, 306.240989753175, 1808.26650532018},
      {3, 15, 20, 517.66, 1293.813349119, 3470.09439692743},
      {3, 100, 40, 17.74, 1535.5456209319, 10156.2805808017},
      {10, 0, 2, -78.99, 7429428.44048642, 16047423.8235303},
      {10, 1, 2, -54.94, 3012722.65383828, 500470.75780111},
      {10, 1, 3, -54.94, 1742355.91757361, 247020.937289638},
      {10, 2, 5, 59.13, 7466758.31185442, 34032124.789445},
      {10, 7, 10, -385.69, 1403554.82081983, 4437283.69858863},
      {10, 15, 20, 28.1, 2539882.08534596, 27939554.6383232},
      {10, 100, 40, -41.22, 5250960.8612282, 34083861.439785},
      {16, 0, 2, -260.22, -104.505292086628, -209.617546051719},
      {16, 1, 2, 71.35, 146.890211437058, 119.873817204785},
      {16, 1, 3, 71.35, 127.854766056157, 99.2454287695851},
      {16, 2, 5, -355.22, -217.169727759483, -238.090064882517},
      {16, 7, 10, -48.71, 47.8816718245614, 46.3274288725753},
      {16, 15, 20, -16.1, 64.1911044735361, 30.7871121460446},
      {16, 100, 40, 161.12, 239.090914533383, 230.896841648546},
  };
  for (const Reference& reference : references) {
    CAPTURE(reference.function, reference.instance, reference.dimension);
    const bench::BbobFunction f(reference.function, reference.instance, reference.dimension);
    std::vector<double> x(reference.dimension);
    CHECK(f(x) == Approx(reference.at_origin).epsilon(1e-10));
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] = (i % 2 == 0 ? 1 : -1) * (0.5 + (0.75 * static_cast<double>(i % 8)));
    }
    CHECK(f(x) == Approx(reference.at_probe).epsilon(1e-10));
    CHECK(f.minimum() == Approx(reference.minimum).epsilon(1e-10));
    CHECK(f(f.optimum()) == Approx(reference.minimum).epsilon(1e-10));
  }
  CHECK_THAT(refusal([] { return bench::BbobFunction(1, 0, 2); }), mentions("2, 3, 10 or 16"));
  CHECK_THAT(refusal([] { return bench::BbobFunction(2, 0, 1); }), mentions("two dimensions"));
}

}  // namespace bbob_test
