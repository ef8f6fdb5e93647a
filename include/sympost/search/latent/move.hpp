#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <sympost/search/latent/columns.hpp>
#include <sympost/search/latent/guide.hpp>
#include <sympost/search/move.hpp>
#include <utility>

namespace sympost {

struct LatentMoveOptions {
  double spread = 1.5;    ///< z is drawn with this multiple of the encoder's standard deviations
  double duration = 0.3;  ///< of a trajectory, on average
  LatentGuideOptions guide;
};

/// Pei's step as an exact `Move`. From the derivation e it draws z ~ q(z | e) and a momentum r,
/// follows the guide's potential to (z′, r′), and draws e′ ~ p(e′ | z′). The way back starts at z′
/// with −r′, and leapfrog steps keep volume, so the ratio is
///
///     q(z′ | e′) N(r′) p(e | z) / (q(z | e) N(r) p(e′ | z′)),
///
/// where p includes the choice of columns. It holds however poor the VAE and the guide are, since
/// neither depends on the state. A derivation that the space does not hold stays where it is.
template <CovarianceKernel Kernel = RBF>
class LatentMove {
 public:
  explicit LatentMove(std::shared_ptr<const LatentSpace> space,
                      const LatentMoveOptions& options = {},
                      Kernel kernel = Kernel(latent_length_scale))
      : space_(detail::required_space(std::move(space))),
        options_(options),
        guide_(std::move(kernel), options.guide, space_->dimension()) {
    detail::require(options.spread > 0 && std::isfinite(options.spread),
                    "spread must be positive and finite");
    detail::require(options.duration > 0 && std::isfinite(options.duration),
                    "duration must be positive and finite");
  }

  static std::string name() { return "latent"; }

  /// Of the last proposal.
  [[nodiscard]] std::uint64_t work() const { return workspace_.work; }

  void adapt(Island& island) {
    workspace_.work = 0;
    guide_.refresh(island.ledger(), island.prior(), *space_, workspace_);
    island.add_work(workspace_.work);
  }

  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    workspace_.work = proposal_work;
    auto proposal = jump(prior, state, random);
    guide_.note_use(workspace_.work);
    return proposal;
  }

  void serialize(auto& archive) { archive(guide_); }

 private:
  static constexpr std::uint64_t proposal_work = 500;  ///< beside that of the space and the guide

  Encoding encode(const Derivation& bare) {
    Encoding encoding = space_->encode(bare, workspace_);
    encoding.log_sd.array() += std::log(options_.spread);
    return encoding;
  }

  std::optional<Proposal> jump(const Prior& prior, const Derivation& state, Random& random) {
    const Derivation bare = prior.without_columns(state);
    if (!space_->holds(bare)) return std::nullopt;
    const Encoding from = encode(bare);
    const Eigen::VectorXd z = from.sample(random);
    const double duration = options_.duration * detail::duration_jitter(random);
    const auto end = guide_.travel(z, duration, random, workspace_.work);
    if (!end) return std::nullopt;
    const Decoded decoded = space_->decode(end->position, random, workspace_);
    if (decoded.sequence.empty()) return std::nullopt;

    const detail::ColumnProposal columns(prior, state, decoded.sequence);
    Derivation next = columns.sample(random);
    if (next == state) return std::nullopt;
    const double forth =
        from.log_density(z) + decoded.log_probability + columns.log_probability(next);
    const double back = encode(decoded.sequence).log_density(end->position) +
                        space_->log_probability(bare, z, workspace_) +
                        detail::ColumnProposal(prior, next, bare).log_probability(state);
    return Proposal{std::move(next), back - forth - end->kinetic_change};
  }

  std::shared_ptr<const LatentSpace> space_;
  LatentMoveOptions options_;
  detail::LatentGuide<Kernel> guide_;
  LatentSpace::Workspace workspace_;
};

}  // namespace sympost
