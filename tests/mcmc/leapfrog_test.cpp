#include <support/catch.hpp>
#include <support/densities.hpp>
#include <sympost/core/math.hpp>
#include <sympost/mcmc/leapfrog.hpp>

namespace leapfrog_test {
using namespace sympost;
using Eigen::Vector2d;
using Eigen::Vector4d;
using Eigen::VectorXd;

static_assert(!DifferentiablePotential<double (*)(const VectorXd&)>);

const densities::Banana banana;

PhasePoint from(const Vector4d& state) {
  PhasePoint point = phase_point(banana, state.head(2));
  point.momentum = state.tail(2);
  return point;
}

Vector4d flow(const Vector4d& state, const LeapfrogOptions& options) {
  PhasePoint point = from(state);
  REQUIRE(leapfrog(banana, point, options));
  return {point.position[0], point.position[1], point.momentum[0], point.momentum[1]};
}

TEST_CASE("leapfrog is reversible and keeps volume, between walls too") {
  LeapfrogOptions options{.inverse_mass = Vector2d(2, 0.5)};
  const Vector4d start(0.3, -0.2, 1.1, -0.7);
  if (GENERATE(false, true)) {
    // So narrow that one step crosses both walls.
    options.bounds = {.lower = Vector2d(0.25, -0.3), .upper = Vector2d(0.32, infinity)};
    const Vector4d end = flow(start, options);
    CHECK((end[0] >= 0.25 && end[0] <= 0.32 && end[1] >= -0.3));
  }
  const Vector4d flip(1, 1, -1, -1);
  const Vector4d back = flow(flow(start, options).cwiseProduct(flip), options).cwiseProduct(flip);
  CHECK((back - start).norm() < 1e-11);

  // A symplectic Jacobian, Jᵀ Ω J = Ω, has determinant 1.
  Eigen::Matrix4d jacobian;
  for (int i = 0; i < 4; ++i) {
    const Vector4d h = 1e-7 * Vector4d::Unit(i);
    jacobian.col(i) = (flow(start + h, options) - flow(start - h, options)) / 2e-7;
  }
  Eigen::Matrix4d omega = Eigen::Matrix4d::Zero();
  omega(0, 2) = omega(1, 3) = 1;
  omega(2, 0) = omega(3, 1) = -1;
  CHECK((jacobian.transpose() * omega * jacobian - omega).norm() < 1e-5);
}

TEST_CASE("leapfrog's energy error falls with the square of the step") {
  const auto error = [](int steps) {
    const LeapfrogOptions options{
        .step_size = 1.0 / steps, .steps = steps, .inverse_mass = Vector2d(2, 0.5)};
    const Vector4d start(0.3, -0.2, 1.1, -0.7);
    return total_energy(from(flow(start, options)), options) - total_energy(from(start), options);
  };
  CHECK(error(50) / error(100) == Approx(4).epsilon(0.01));
}

TEST_CASE("leapfrog reports a breakdown and refuses wrong sizes") {
  PhasePoint point = from({3, 0, 1, 1});
  CHECK_THAT(refusal([&] { return leapfrog(banana, point, {.inverse_mass = VectorXd::Ones(3)}); }),
             mentions("inverse_mass"));
  CHECK_FALSE(leapfrog(banana, point, {.step_size = 10}));
}

}  // namespace leapfrog_test
