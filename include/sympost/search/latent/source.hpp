#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <sympost/search/engine.hpp>
#include <sympost/search/latent/embedded_model.hpp>
#include <sympost/search/latent/model.hpp>
#include <sympost/search/latent/training_plan.hpp>
#include <utility>

// Where a run's latent space comes from: the user's model, the embedded one, or training.
namespace sympost {

struct LatentSpaceOptions {
  LatentModel model;  ///< if none, the embedded model where it fits, and otherwise one is trained
  double training_share = 0.1;  ///< of the run's budget, at most
  bool required = false;        ///< false does without a space if the share is too small to learn
  bool given_only = false;      ///< true does without a space unless `model` holds one
};

namespace detail {

/// Whether a grammar has the embedded model's rules, and no others but the default grammar's. Rules
/// that a user added are wanted, so they are worth the training of a model that knows them.
inline bool embedded_model_serves(const Grammar<std::string>& grammar) {
  return match_rules(*embedded_model().grammar(), grammar) &&
         match_rules(grammar, default_grammar());
}

/// Finds a run's latent space. A checkpoint holds a model that the run trained, so that a resumed
/// run neither trains again nor depends on its own budget; of any other model it holds a hash.
class LatentSpaceSource {
 public:
  explicit LatentSpaceSource(LatentSpaceOptions options) : options_(std::move(options)) {
    require(options_.training_share > 0 && options_.training_share < 1,
            "training_share must lie between 0 and 1");
  }

  /// Null if the run does without, or is about to load it.
  [[nodiscard]] const std::shared_ptr<const LatentSpace>& space() const { return space_; }

  void prepare(const Prior& prior, const Preparation& run) {
    prior_ = &prior;
    space_ = nullptr;
    trains_ = false;
    if (const AnyVAE* given = options_.model.vae()) {
      space_ = std::make_shared<const LatentSpace>(*given, prior, options_.model.name());
    } else if (options_.given_only) {
      return;
    } else if (embedded_model_serves(prior.grammar())) {
      space_ = std::make_shared<const LatentSpace>(embedded_model(), prior);
    } else {
      trains_ = true;
      if (!run.resuming) train_for(run);
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    const std::uint64_t own = trains_ || !space_ ? 0 : hash_of_weights();
    std::uint64_t stored = own;
    std::string trained;
    if (trains_ && space_) trained = save_model(std::get<GrammarVAE>(space_->model()));
    archive(stored, trained);
    if constexpr (Archive::loading) {
      if (stored != own) {
        archive.fail("was saved by a run with another model, so this run cannot continue it");
      }
      if (trains_) space_ = nullptr;
      if (trained.empty()) return;
      const std::string name = "the checkpoint's model";
      space_ = std::make_shared<const LatentSpace>(load_model(trained, name), *prior_, name);
    }
  }

 private:
  /// What a proposal and its fit take on a few dozen rows.
  static constexpr double evaluation_work = 40e3;

  void train_for(const Preparation& run) {
    const Stopwatch clock;
    const bool timed = run.evaluations == 0;
    double work = timed ? infinity : evaluation_work * static_cast<double>(run.evaluations);
    if (run.seconds > 0) work = std::min(work, run.seconds * 1e9);
    TrainingPlan plan(*prior_, options_.training_share * work, run.seed);
    if (!plan.worthwhile && !options_.required) return;
    plan.options.training.threads = run.threads;
    plan.options.training.progress = [&](const Progress& progress) {
      // On a machine that is slower than the count assumes, a timed run keeps to its share.
      const bool late = timed && clock.seconds() > options_.training_share * run.seconds;
      return (!run.progress || run.progress(progress)) && !late;
    };
    space_ =
        std::make_shared<const LatentSpace>(train_model(prior_->grammar(), plan.options), *prior_);
  }

  [[nodiscard]] std::uint64_t hash_of_weights() const {
    const auto& weights = std::visit(
        [](const auto& vae) -> const nn::Vector<float>& { return vae.weights(); }, space_->model());
    std::uint64_t hash = 1;
    for (const float weight : weights)
      hash = hash_combine(hash, std::bit_cast<std::uint32_t>(weight));
    return hash;
  }

  LatentSpaceOptions options_;
  const Prior* prior_ = nullptr;
  std::shared_ptr<const LatentSpace> space_;
  bool trains_ = false;
};

}  // namespace detail

}  // namespace sympost
