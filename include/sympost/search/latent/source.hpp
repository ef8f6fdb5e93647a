#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <sympost/search/engine.hpp>
#include <sympost/search/latent/embedded_model.hpp>
#include <sympost/search/latent/space.hpp>
#include <sympost/search/latent/training.hpp>
#include <utility>

// Where a run's latent space comes from: the user's model, the embedded one, or training.
namespace sympost {

/// A trained model of either kind, with the name that messages call it by; or none.
class LatentModel {
 public:
  LatentModel() = default;

  template <class VAE>
    requires std::constructible_from<AnyVAE, VAE>
  LatentModel(VAE vae, std::string name = "the model")
      : vae_(std::make_shared<const AnyVAE>(std::move(vae))), name_(std::move(name)) {}

  /// From the bytes of a model file.
  LatentModel(std::string_view bytes, const std::string& name)
      : LatentModel(load_model(bytes, name), name) {}

  /// Null if there is none.
  [[nodiscard]] const AnyVAE* vae() const { return vae_.get(); }
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  std::shared_ptr<const AnyVAE> vae_;
  std::string name_;
};

struct LatentSpaceOptions {
  LatentModel model;  ///< if none, the embedded model where it fits, and otherwise one is trained
  double training_share = 0.1;  ///< of the run's budget, at most
  bool required = false;        ///< false does without a space if the share is too small to learn
};

namespace detail {

/// A network and a number of steps that suit a language and a budget. The budget is a count of
/// work, so the model depends on neither the clock nor the threads.
struct TrainingPlan {
  ModelOptions<> options;
  bool worthwhile = false;

  TrainingPlan(const Prior& prior, double work, std::uint64_t seed) {
    const std::size_t shortest = prior.grammar().min_rules(RuleSet::start());
    const std::size_t cap = std::min(prior.max_rules(), std::max<std::size_t>(40, 2 * shortest));
    const PCFGSampler sampler(prior.grammar(), cap);
    const auto pilot = draw_corpus(sampler, {.size = pilot_size, .distinct = false});
    double length = 0;
    double entropy = sampler.log_mass();
    for (const Derivation& derivation : pilot) {
      length += static_cast<double>(derivation.size()) / pilot_size;
      entropy -= prior.grammar().log_probability(derivation) / pilot_size;
    }
    const auto distinct = static_cast<double>(std::set(pilot.begin(), pilot.end()).size());
    const double enough = 100 + (8 * distinct);

    const bool large = distinct > 100 && work > 2000 * step_work(length, 64);
    const int width = large ? 64 : 32;
    const double steps = std::clamp(work / step_work(length, width), 1.0, enough);
    worthwhile = steps >= std::min(enough, 400.0);
    options.network = {.latent_size = static_cast<int>(std::clamp(std::ceil(entropy), 2.0, 16.0)),
                       .max_length = static_cast<int>(cap),
                       .encoder_width = 3 * width / 2,
                       .decoder_width = width,
                       .seed = seed};
    options.training = {.steps = static_cast<std::uint64_t>(steps),
                        .batch_size = batch_size,
                        .shards = 2,
                        .learning_rate = 0.012,
                        .validation_share = 0,
                        .seed = seed};
    options.corpus.size = std::min(options.corpus.size, options.training.steps * batch_size);
    options.corpus.distinct = false;  // a short training is best spent on the probable formulas
    options.corpus.seed = seed;
  }

 private:
  static constexpr std::size_t pilot_size = 1000;
  static constexpr std::size_t batch_size = 64;

  static double step_work(double length, double width) {
    return 1e5 + (batch_size * length * (800 + (width * width / 3)));
  }
};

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
    } else if (same_rules(*embedded_model().grammar(), prior.grammar())) {
      space_ = std::make_shared<const LatentSpace>(embedded_model(), prior);
    } else {
      trains_ = true;
      if (!run.resuming) train_for(run);
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    const std::uint64_t own = trains_ ? 0 : hash_of_weights();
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

/// An engine that is assembled once the run's latent space is known, so that all its parts share
/// one model. `assemble` gets null if the run does without.
class WithLatentSpace {
 public:
  using Assemble = std::function<AnyEngine(const std::shared_ptr<const LatentSpace>&)>;

  WithLatentSpace(std::string name, LatentSpaceOptions options, Assemble assemble)
      : name_(std::move(name)), source_(std::move(options)), assemble_(std::move(assemble)) {}

  [[nodiscard]] std::string name() const { return name_; }
  [[nodiscard]] const std::shared_ptr<const LatentSpace>& space() const { return source_.space(); }
  /// What was assembled; not to be called before the search has been made.
  [[nodiscard]] const AnyEngine& engine() const { return engine_.value(); }

  void prepare(const Problem& problem, const Preparation& run) {
    problem_ = &problem;
    run_ = run;
    source_.prepare(problem.prior(), run);
    if (!run.resuming) assemble();
  }

  void run(Island& island) { engine_.value().run(island); }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source_);
    if constexpr (Archive::loading) assemble();
    archive(engine_.value());
  }

 private:
  void assemble() { engine_.emplace(assemble_(space())).prepare(*problem_, run_); }

  std::string name_;
  detail::LatentSpaceSource source_;
  Assemble assemble_;
  const Problem* problem_ = nullptr;
  Preparation run_;
  std::optional<AnyEngine> engine_;
};

}  // namespace sympost
