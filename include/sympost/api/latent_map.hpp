#pragma once

#include <array>
#include <sympost/core/compiled.hpp>
#include <sympost/io/report/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/search/latent/embedded_model.hpp>
#include <sympost/search/latent/model.hpp>
#include <sympost/vae/corpus.hpp>
#include <vector>

namespace sympost {
namespace detail {

/// The two leading eigenvectors of the points' scatter, by power iteration.
inline std::array<Eigen::VectorXd, 2> principal_axes(const std::vector<Eigen::VectorXd>& centred) {
  const Eigen::Index size = centred[0].size();
  std::array<Eigen::VectorXd, 2> axes{Eigen::VectorXd::Zero(size), Eigen::VectorXd::Zero(size)};
  constexpr int power_iterations = 200;
  Random random(1);
  for (Eigen::Index k = 0; k < std::min<Eigen::Index>(size, 2); ++k) {
    Eigen::VectorXd axis(size);
    for (double& value : axis) value = random.normal();
    for (int step = 0; step < power_iterations; ++step) {
      Eigen::VectorXd next = Eigen::VectorXd::Zero(size);
      for (const Eigen::VectorXd& point : centred) next += point.dot(axis) * point;
      next -= next.dot(axes[0]) * axes[0];
      axis = next.normalized();
    }
    axes[k] = axis;
  }
  return axes;
}

}  // namespace detail

SYMPOST_API LatentMap make_latent_map(const Prior& prior, const Posterior& posterior,
                                      const LatentModel& model, std::size_t top) {
  const AnyVAE* given = model.vae();
  if (given == nullptr && !detail::match_rules(*embedded_model().grammar(), prior.grammar()))
    return {};
  const LatentSpace space(given != nullptr ? *given : AnyVAE(embedded_model()), prior);
  LatentSpace::Workspace workspace;

  const CorpusOptions drawing{.size = 700, .patience = 200};  // enough to shade a figure
  std::vector<Eigen::VectorXd> draws;
  Eigen::VectorXd centre = Eigen::VectorXd::Zero(space.dimension());
  for (const Derivation& draw : draw_corpus(prior.sampler(), drawing)) {
    if (space.holds(draw)) centre += draws.emplace_back(space.encode(draw, workspace).mean);
  }
  if (draws.empty()) return {};
  centre /= static_cast<double>(draws.size());
  for (Eigen::VectorXd& draw : draws) draw -= centre;
  const auto axes = detail::principal_axes(draws);
  const auto project = [&](const Eigen::VectorXd& point) {
    return LatentMap::Point{point.dot(axes[0]), point.dot(axes[1])};
  };

  LatentMap map;
  for (const Eigen::VectorXd& draw : draws) map.prior.push_back(project(draw));
  const auto leaders = posterior.top(top);
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    const auto derivation = prior.derive(leaders[i].formula);
    const Derivation written = prior.without_columns(derivation.value_or(Derivation()));
    if (!derivation || !space.holds(written)) continue;
    map.leaders[i + 1] = project(space.encode(written, workspace).mean - centre);
  }
  return map;
}

}  // namespace sympost
