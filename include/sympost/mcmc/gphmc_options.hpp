#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <sympost/core/progress.hpp>
#include <sympost/mcmc/surrogate.hpp>
#include <sympost/mcmc/transition.hpp>
#include <utility>

namespace sympost {

/// The bounds, the temperature, the seed, and the surrogate's `process`, `learning`,
/// `zero_density_margin` and `max_points` serve both algorithms. The others describe the plain one,
/// so changing any of them selects it.
struct GPHMCOptions {
  LeapfrogOptions leapfrog;  ///< its step size and mass are where adaptation starts
  double jitter = 0.5;       ///< each trajectory's step is uniform within this share of the size
  bool adapt_step_size = true;
  bool adapt_mass = true;          ///< on freezing, and only along with the step size
  double target_acceptance = 0.8;  ///< on the surrogate: a noisy density accepts little at any step
  double optimism = 1;             ///< exploration follows mean − optimism · sd
  double stop_sd = 3;              ///< an exploring trajectory ends where the sd passes this
  /// Exploration targets the density to the power 1/temperature, so that the design reaches farther
  /// than the draws will. The plain default, 1 + √(8/dimension), raises the mean potential of a
  /// Gaussian by two standard deviations. A whitened surrogate needs less: 1 + 3/dimension.
  std::optional<double> temperature;
  SurrogateOptions surrogate;
  std::uint64_t seed = 1;
  /// True finds the density's scales, correlations and bends, and works in coordinates without
  /// them; it throws if the density is noisy, flat or zero at the start. False gives Rasmussen's
  /// plain algorithm in the caller's coordinates, which suits several modes better. Unset, the
  /// sampler whitens where it can, in up to 30 dimensions.
  std::optional<bool> whiten;

  /// The name of a setting that only the plain algorithm has, if one was changed.
  [[nodiscard]] std::optional<std::string> plain_setting() const {
    const GPHMCOptions usual;
    for (const auto& [changed, name] : {
             std::pair<bool, const char*>{leapfrog.steps.given(), "leapfrog.steps"},
             {leapfrog.step_size != usual.leapfrog.step_size, "leapfrog.step_size"},
             {leapfrog.inverse_mass.size() > 0, "leapfrog.inverse_mass"},
             {leapfrog.dense(), "leapfrog.correlation_factor"},
             {jitter != usual.jitter, "jitter"},
             {!adapt_step_size, "adapt_step_size"},
             {!adapt_mass, "adapt_mass"},
             {target_acceptance != usual.target_acceptance, "target_acceptance"},
             {optimism != usual.optimism, "optimism"},
             {stop_sd != usual.stop_sd, "stop_sd"},
             {!surrogate.learn, "surrogate.learn"},
             {surrogate.warp_above != usual.surrogate.warp_above, "surrogate.warp_above"},
             {surrogate.clip_above != usual.surrogate.clip_above, "surrogate.clip_above"},
         }) {
      if (changed) return name;
    }
    return std::nullopt;
  }

  void validate() const {
    using detail::require;
    detail::check_step_tuning(jitter, target_acceptance);
    require(optimism >= 0 && std::isfinite(optimism), "optimism must be finite and not negative");
    require(stop_sd > 0, "stop_sd must be positive");
    require(!temperature || (*temperature > 0 && std::isfinite(*temperature)),
            "temperature must be positive and finite");
    if (const auto setting = plain_setting(); setting && whiten == true) {
      throw InputError(*setting + " belongs to the plain algorithm, and whiten = true excludes it");
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    if (detail::serialize_mark(archive, detail::Extension::whiten_option, whiten.has_value())) {
      archive(whiten);
    } else if constexpr (Archive::loading) {
      whiten.reset();
    }
    archive(leapfrog, jitter, adapt_step_size, adapt_mass, target_acceptance, optimism, stop_sd,
            temperature, surrogate, seed);
  }
};

struct GPHMCRunOptions {
  static constexpr int automatic = -1;

  /// Iterations that build the surrogate, which the chains share. `automatic` is 200, or with a
  /// whitening 60 for each dimension if that is more.
  int exploration = automatic;
  int burn_in = 20;  ///< in each chain
  int chains = 4;
  int draws = 1000;  ///< in each chain
  ProgressCallback progress;
};

}  // namespace sympost
