#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <span>
#include <sympost/core/error.hpp>
#include <sympost/core/math.hpp>
#include <sympost/model/link.hpp>
#include <type_traits>

namespace sympost {

/// How a measurement `y` scatters around a formula's value `mean`. `scale` is the row's error bar
/// or, if the data has none, one noise level that is estimated with the constants. A likelihood
/// that ignores it declares `static constexpr bool has_scale = false`.
///
/// `weight` is such that ∂ log_density / ∂ mean = weight · (y − mean), which makes the fit a
/// reweighted least squares. `information` is Fisher's, about the mean.
///
/// Errors that are Gaussian on some scale are fitted faster, given these optional members:
/// - `Link link()`, that scale;
/// - `ErrorProcess process()`, for correlated errors. The rest then describes their white part.
///
/// One of counts has `CountLaw counts()`, from which predictions take whole-numbered intervals.
template <class L>
concept Likelihood = requires(const L& likelihood, double y, double mean, double scale) {
  { likelihood.log_density(y, mean, scale) } -> std::convertible_to<double>;
  { likelihood.weight(y, mean, scale) } -> std::convertible_to<double>;
  { likelihood.information(mean, scale) } -> std::convertible_to<double>;
};

/// A Gaussian process that adds to the white noise.
struct ErrorProcess {
  /// In units of the white variance, between positions that run from 0 to 1 over the data.
  std::function<double(double, double)> covariance;
  std::optional<std::size_t> along;  ///< an input column; without one, the order of the rows
};

/// Counts of mean m have the variance m · (1 + even + growing · m).
struct Dispersion {
  double even = 0;
  double growing = 0;

  [[nodiscard]] double excess(double mean) const { return even + (growing * mean); }
};

struct CountLaw {
  /// Whether they are successes in trials. `growing` is then the correlation among those.
  bool of_trials = false;
  Dispersion dispersion;

  [[nodiscard]] bool overdispersed() const { return dispersion.excess(1) > 0; }
};

struct GaussianNoise {
  static double log_density(double y, double mean, double scale) {
    const double z = (y - mean) / scale;
    return -0.5 * ((z * z) + std::log(2 * std::numbers::pi * scale * scale));
  }
  static double weight(double /*y*/, double mean, double scale) { return information(mean, scale); }
  static double information(double /*mean*/, double scale) { return 1 / (scale * scale); }
};

/// Error bars that may be too small. They all grow by one factor of at least 1, which is estimated.
struct WidenedErrorBars : GaussianNoise {};

/// Gaussian noise on the scale of a link. The formula gives the median.
class GaussianOnLink {
 public:
  explicit GaussianOnLink(Link link) : link_(link) {
    detail::require(link.knee >= 0, "the knee of a link must not be negative");
  }

  [[nodiscard]] Link link() const { return link_; }

  [[nodiscard]] double log_density(double y, double mean, double scale) const {
    return GaussianNoise::log_density(link_.residual(y, mean), 0, scale) + std::log(link_.slope(y));
  }
  [[nodiscard]] double weight(double y, double mean, double scale) const {
    const double secant = y == mean ? link_.slope(mean) : link_.residual(y, mean) / (y - mean);
    return secant * link_.slope(mean) / (scale * scale);
  }
  [[nodiscard]] double information(double mean, double scale) const {
    return std::pow(link_.slope(mean) / scale, 2);
  }

 private:
  Link link_;
};

/// Errors that multiply: the logarithm of y scatters evenly. `scale` is a share of the value.
struct LognormalNoise : GaussianOnLink {
  LognormalNoise() : GaussianOnLink({0}) {}
};

/// Scatter that is even for values below `knee`, and a share `scale` of the value above it.
struct GrowingNoise : GaussianOnLink {
  explicit GrowingNoise(double knee) : GaussianOnLink({knee}) {}
};

/// Gaussian noise in proportion to the value: `scale` is a share of |mean|. The constants solve the
/// quasi-likelihood equations (Wedderburn, 1974), which do not reward a formula for inflating the
/// noise.
struct RelativeNoise {
  static double log_density(double y, double mean, double scale) {
    return GaussianNoise::log_density(y, mean, scale * mean);
  }
  static double weight(double /*y*/, double mean, double scale) { return information(mean, scale); }
  static double information(double mean, double scale) { return 1 / (scale * scale * mean * mean); }
};

/// Student's t, whose heavy tails let a fit pass outliers by.
class StudentNoise {
 public:
  explicit StudentNoise(double degrees = 4) : degrees_(degrees) {
    detail::require(degrees >= 1 && degrees <= 300,
                    "Student noise needs 1 to 300 degrees of freedom");
    log_height_ = std::log(std::tgamma((degrees + 1) / 2) / std::tgamma(degrees / 2) /
                           std::sqrt(degrees * std::numbers::pi));
  }

  [[nodiscard]] double degrees() const { return degrees_; }

  [[nodiscard]] double log_density(double y, double mean, double scale) const {
    const double z = (y - mean) / scale;
    return log_height_ - std::log(scale) - ((degrees_ + 1) / 2 * std::log1p(z * z / degrees_));
  }
  [[nodiscard]] double weight(double y, double mean, double scale) const {
    return (degrees_ + 1) / ((degrees_ * scale * scale) + ((y - mean) * (y - mean)));
  }
  [[nodiscard]] double information(double /*mean*/, double scale) const {
    return (degrees_ + 1) / ((degrees_ + 3) * scale * scale);
  }

 private:
  double degrees_;
  double log_height_ = 0;
};

enum class NoiseKind : std::uint8_t {
  gaussian,
  student,
  relative,
  custom,
  lognormal,
  growing,
  correlated,
  widened,
  poisson,
  binomial,
  overdispersed
};

/// Holds any likelihood.
struct AnyLikelihood {
  template <Likelihood L = GaussianNoise>
    requires(!std::same_as<L, AnyLikelihood>)
  AnyLikelihood(const L& noise = {})
      : log_density([noise](double y, double m, double s) { return noise.log_density(y, m, s); }),
        weight([noise](double y, double m, double s) { return noise.weight(y, m, s); }),
        information([noise](double m, double s) { return noise.information(m, s); }) {
    if constexpr (std::is_same_v<L, GaussianNoise>) link = Link();
    if constexpr (requires { Link{noise.link()}; }) link = noise.link();
    if (link) {
      kind = link->identity()  ? NoiseKind::gaussian
             : link->knee == 0 ? NoiseKind::lognormal
                               : NoiseKind::growing;
    }
    if constexpr (requires { ErrorProcess{noise.process()}; }) {
      detail::require(link.has_value(), "a likelihood with a process needs a link");
      process = noise.process();
      kind = NoiseKind::correlated;
    }
    if constexpr (std::is_same_v<L, WidenedErrorBars>) {
      link = Link();
      kind = NoiseKind::widened;
    }
    if constexpr (std::is_same_v<L, RelativeNoise>) kind = NoiseKind::relative;
    if constexpr (std::is_same_v<L, StudentNoise>) {
      kind = NoiseKind::student;
      degrees = noise.degrees();
    }
    if constexpr (requires { CountLaw{noise.counts()}; }) {
      counts = noise.counts();
      kind = counts->overdispersed() ? NoiseKind::overdispersed
             : counts->of_trials     ? NoiseKind::binomial
                                     : NoiseKind::poisson;
    }
    if constexpr (requires { L::has_scale; }) has_scale = L::has_scale;
  }

  /// Has the compiler say what an unfinished likelihood lacks.
  template <class L>
    requires(!std::same_as<L, AnyLikelihood> && !Likelihood<L> && requires { &L::log_density; })
  AnyLikelihood(const L& /*noise*/) {
    static_assert(Likelihood<L>);
  }

  /// Whether there is no noise level to estimate.
  [[nodiscard]] bool scale_known(bool error_bars) const {
    return !has_scale || (error_bars && kind != NoiseKind::widened);
  }

  std::function<double(double, double, double)> log_density;
  std::function<double(double, double, double)> weight;
  std::function<double(double, double)> information;
  NoiseKind kind = NoiseKind::custom;
  double degrees = infinity;  ///< of Student noise
  bool has_scale = true;
  std::optional<Link> link;
  std::optional<ErrorProcess> process;
  std::optional<CountLaw> counts;
};

}  // namespace sympost
