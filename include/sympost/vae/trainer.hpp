#pragma once

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <sympost/core/hash.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/nn/adam.hpp>
#include <sympost/nn/operations.hpp>
#include <sympost/vae/batch.hpp>
#include <sympost/vae/training_options.hpp>
#include <utility>
#include <vector>

namespace sympost {

template <class Model>
concept TrainableVAE = requires(Model& model, const Sequence& sequence, nn::Tape<float>& tape,
                                const SequenceBatch& batch, Random& random) {
  model.set_weights(model.weights());
  { std::as_const(model).accepts(sequence) } -> std::same_as<bool>;
  { std::as_const(model).loss(tape, batch, random) } -> std::same_as<VAELoss<float>>;
};

/// In nats for each sequence.
struct MeanLoss {
  double reconstruction = 0;
  double divergence = 0;
  double total = 0;  ///< reconstruction + β divergence

  void serialize(auto& archive) { archive(reconstruction, divergence, total); }
  bool operator==(const MeanLoss&) const = default;
};

struct TrainingRecord {
  std::uint64_t step = 0;  ///< steps done
  double beta = 0;
  MeanLoss training;                   ///< over the batches since the previous record
  std::optional<MeanLoss> validation;  ///< if any sequences were held out

  void serialize(auto& archive) { archive(step, beta, training, validation); }
  bool operator==(const TrainingRecord&) const = default;
};

/// Trains a VAE with Adam, some steps at a time. Each step's batch and noise follow from the seed
/// and the step's number, so neither threads nor interruptions change a bit of the result.
template <TrainableVAE Model>
class Trainer {
 public:
  Trainer(Model model, std::vector<Sequence> corpus, TrainingOptions options = {})
      : model_(std::move(model)),
        corpus_(std::move(corpus)),
        options_(validated(std::move(options))),
        weights_(model_.weights()),
        adam_(weights_.size(), {.max_gradient_norm = options_.max_gradient_norm}),
        shards_(std::min(options_.shards, options_.batch_size)) {
    detail::require(!corpus_.empty(), "the corpus is empty");
    for (std::size_t i = 0; i < corpus_.size(); ++i) {
      if (model_.accepts(corpus_[i])) continue;
      throw InputError("sequence " + std::to_string(i + 1) +
                       " of the corpus is too long for the model, or not in its language");
    }
    Random random(options_.seed);
    random.shuffle(corpus_);
    held_out_ = static_cast<std::size_t>(options_.validation_share * size_of(corpus_));
  }

  /// The model as trained so far.
  [[nodiscard]] const Model& model() const { return model_; }
  [[nodiscard]] const std::vector<TrainingRecord>& history() const { return history_; }
  [[nodiscard]] bool done() const { return step_ >= options_.steps; }

  /// Takes `count` more steps, or fewer if training ends or the progress callback asks to stop.
  /// Returns false in the last case.
  bool step(std::uint64_t count = 1) {
    bool go_on = true;
    for (; count > 0 && go_on && !done(); --count) {
      const MeanLoss loss = descend();
      accumulate(since_record_, loss, 1);
      if (++step_ % options_.record_every == 0 || done()) record();
      if (options_.progress) go_on = options_.progress(progress(loss));
    }
    model_.set_weights(weights_);
    return go_on;
  }

  /// The state, without the model's shape, the corpus and the options. Load it into a trainer that
  /// was made from the same three.
  template <class Archive>
  void serialize(Archive& archive) {
    std::uint64_t stored = fingerprint();
    archive(stored);
    if constexpr (Archive::loading) {
      if (stored != fingerprint())
        archive.fail("was trained with another corpus or other settings");
    }
    archive(step_, weights_, adam_, since_record_, history_);
    if constexpr (Archive::loading) {
      archive.check(weights_.size() == model_.weights().size() && weights_.allFinite() &&
                        step_ <= options_.steps,
                    "the state of training is impossible");
      model_.set_weights(weights_);
    }
  }

 private:
  struct Shard {
    nn::Vector<float> gradient;
    MeanLoss sum;
  };

  enum Stream : std::uint8_t { epochs = 1, noise, validation_noise };

  static TrainingOptions validated(TrainingOptions options) {
    options.validate();
    return options;
  }
  static double size_of(const auto& range) { return static_cast<double>(range.size()); }

  static void accumulate(MeanLoss& sum, const MeanLoss& part, double weight) {
    sum.reconstruction += weight * part.reconstruction;
    sum.divergence += weight * part.divergence;
    sum.total += weight * part.total;
  }

  [[nodiscard]] MeanLoss values_of(const VAELoss<float>& loss, double beta) const {
    const double reconstruction = loss.reconstruction.value()(0, 0);
    const double divergence = loss.divergence.value()(0, 0);
    return {reconstruction, divergence, reconstruction + (beta * divergence)};
  }

  [[nodiscard]] Random stream(Stream purpose, std::uint64_t number) const {
    return Random(detail::hash_combine(options_.seed, purpose), number);
  }

  /// The next stretch of an endless run through the training set, shuffled anew for each epoch.
  std::vector<std::size_t> next_batch() {
    const std::size_t size = corpus_.size() - held_out_;
    std::vector<std::size_t> members(options_.batch_size);
    for (std::size_t i = 0; i < members.size(); ++i) {
      const std::uint64_t position = (step_ * members.size()) + i;
      if (order_.empty() || position / size != epoch_) {
        epoch_ = position / size;
        order_.resize(size);
        std::iota(order_.begin(), order_.end(), held_out_);
        stream(epochs, epoch_).shuffle(order_);
      }
      members[i] = order_[position % size];
    }
    return members;
  }

  MeanLoss descend() {
    const SequenceBatch batch(corpus_, next_batch());
    const double beta = options_.beta_at(step_);
    const double weight = 1 / size_of(batch);
    tapes_.resize(thread_count(options_.threads));
    parallel_for(shards_.size(), options_.threads, [&](std::size_t s) {
      // Dealing the sorted batch out like cards gives every shard the same work.
      std::vector<std::size_t> members;
      for (auto i = s; i < options_.batch_size; i += shards_.size()) {
        members.push_back(batch.position_in_corpus(static_cast<int>(i)));
      }
      Random random = stream(noise, (step_ * shards_.size()) + s);
      nn::Tape<float>& tape = tapes_[thread_number()];
      tape.start(weights_, shards_[s].gradient);
      const auto loss = model_.loss(tape, SequenceBatch(corpus_, std::move(members)), random);
      tape.backward(static_cast<float>(weight) *
                    (loss.reconstruction + (static_cast<float>(beta) * loss.divergence)));
      shards_[s].sum = values_of(loss, beta);
    });
    MeanLoss mean;
    for (const Shard& shard : shards_) accumulate(mean, shard.sum, weight);
    for (std::size_t s = 1; s < shards_.size(); ++s) shards_[0].gradient += shards_[s].gradient;
    adam_.step(weights_, shards_[0].gradient, options_.learning_rate_at(step_));
    return mean;
  }

  /// With the same noise every time, so that differences between records are the model's.
  MeanLoss validation_loss(double beta) {
    constexpr std::size_t block = 48;
    std::vector<MeanLoss> sums((held_out_ + block - 1) / block);
    parallel_for(sums.size(), options_.threads, [&](std::size_t i) {
      std::vector<std::size_t> members(std::min(block, held_out_ - (i * block)));
      std::iota(members.begin(), members.end(), i * block);
      Random random = stream(validation_noise, i);
      nn::Tape<float>& tape = tapes_[thread_number()];
      tape.start(weights_);
      sums[i] = values_of(model_.loss(tape, SequenceBatch(corpus_, members), random), beta);
    });
    MeanLoss mean;
    for (const MeanLoss& sum : sums) accumulate(mean, sum, 1 / static_cast<double>(held_out_));
    return mean;
  }

  void record() {
    TrainingRecord entry{.step = step_, .beta = options_.beta_at(step_ - 1)};
    const std::uint64_t steps = step_ - (history_.empty() ? 0 : history_.back().step);
    accumulate(entry.training, std::exchange(since_record_, {}), 1 / static_cast<double>(steps));
    if (held_out_ > 0) entry.validation = validation_loss(entry.beta);
    history_.push_back(entry);
  }

  [[nodiscard]] Progress progress(const MeanLoss& loss) const {
    std::string digits = std::to_string(loss.total);
    digits.resize(std::min(digits.size(), digits.find_first_of(".,") + 3));
    return {.stage = "training",
            .fraction = static_cast<double>(step_) / static_cast<double>(options_.steps),
            .done = step_,
            .note = "loss " + digits};
  }

  /// Of everything that the result depends on and that is not stored.
  [[nodiscard]] std::uint64_t fingerprint() const {
    const TrainingOptions& o = options_;
    std::uint64_t hash = o.seed;
    const auto mix = [&](auto... values) { ((hash = detail::hash_combine(hash, values)), ...); };
    mix(o.steps, o.batch_size, shards_.size(), held_out_, o.record_every, model_.weights().size());
    for (const double value : {o.learning_rate, o.warm_up_share, o.decay_share, o.max_gradient_norm,
                               o.beta, o.annealing_share}) {
      mix(std::bit_cast<std::uint64_t>(value));
    }
    for (const Sequence& sequence : corpus_) {
      mix(sequence.size());
      for (const auto symbol : sequence) mix(symbol);
    }
    return hash;
  }

  Model model_;
  std::vector<Sequence> corpus_;  ///< shuffled; the first `held_out_` are for validation
  std::size_t held_out_ = 0;
  TrainingOptions options_;

  std::uint64_t step_ = 0;
  nn::Vector<float> weights_;
  nn::Adam<float> adam_;
  MeanLoss since_record_;  ///< summed over steps
  std::vector<TrainingRecord> history_;

  std::uint64_t epoch_ = 0;
  std::vector<std::size_t> order_;  ///< of `epoch_`
  std::vector<Shard> shards_;
  std::vector<nn::Tape<float>> tapes_;  ///< one for each thread
};

/// Trains a model in place, and returns the history of its loss.
template <TrainableVAE Model>
std::vector<TrainingRecord> train(Model& model, std::vector<Sequence> corpus,
                                  const TrainingOptions& options = {}) {
  Trainer<Model> trainer(model, std::move(corpus), options);
  trainer.step(options.steps);
  model = trainer.model();
  return trainer.history();
}

}  // namespace sympost
