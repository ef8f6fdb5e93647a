#include <set>
#include <support/catch.hpp>
#include <sympost/vae/trainer.hpp>

#include "fixtures.hpp"

namespace training_test {

using namespace vae_fixtures;

TEMPLATE_TEST_CASE("training teaches a VAE to reconstruct unseen formulas", "[vae]", CharacterVAE,
                   GrammarVAE) {
  std::vector<Sequence> corpus = formulas<TestType>(12);
  Random(1).shuffle(corpus);
  const std::vector<Sequence> unseen(corpus.end() - 100, corpus.end());
  corpus.resize(corpus.size() - unseen.size());
  TestType vae(sums(),
               {.latent_size = 8, .max_length = 14, .encoder_width = 32, .decoder_width = 32});
  const auto reconstructed = [&] {
    typename TestType::Workspace space;
    return std::ranges::count_if(unseen, [&](const Sequence& sequence) {
      return vae.decode_greedy(vae.encode(sequence).mean, space).sequence == sequence;
    });
  };
  CHECK(reconstructed() < 5);
  const auto history = train(vae, corpus,
                             {.steps = 1100,
                              .batch_size = 32,
                              .shards = 1,
                              .beta = 0.1,
                              .validation_share = 0.1,
                              .record_every = 275});
  CHECK(reconstructed() >= 80);

  REQUIRE(history.size() == 4);
  CHECK(history[0].beta == Approx(0.05));
  const TrainingRecord& last = history.back();
  CHECK(last.step == 1100);
  CHECK(last.training.total ==
        Approx(last.training.reconstruction + (0.1 * last.training.divergence)));
  CHECK(last.validation.value().reconstruction < history[0].validation.value().reconstruction);
}

TEMPLATE_TEST_CASE("threads and resuming do not change a bit of training", "[vae]", CharacterVAE,
                   GrammarVAE) {
  const auto corpus = formulas<TestType>(8);
  const auto untrained = tiny<TestType>(10);
  TrainingOptions options{
      .steps = 25, .batch_size = 14, .validation_share = 0.2, .record_every = 10, .threads = 1};
  TestType straight = untrained;
  const auto history = train(straight, corpus, options);
  CHECK(history.size() == 3);
  CHECK(straight.weights() != untrained.weights());

  options.threads = 3;
  std::uint64_t steps_done = 0;
  options.progress = [&](const Progress& progress) {
    steps_done = progress.done;
    return steps_done != 13;
  };
  Trainer first(untrained, corpus, options);
  CHECK(first.step(4));
  CHECK_FALSE(first.step(100));
  CHECK(steps_done == 13);
  Writer writer({"test"});
  writer(first);
  const std::string bytes = std::move(writer).finish();

  Trainer second(untrained, corpus, options);
  Reader(bytes, {"test"}, "state")(second);
  CHECK(second.model().weights() == first.model().weights());
  while (!second.done()) second.step(5);
  CHECK(second.model().weights() == straight.weights());
  CHECK(second.history() == history);

  options.beta = 1;
  Trainer other(untrained, corpus, options);
  CHECK_THAT(refusal([&] { Reader(bytes, {"test"}, "state")(other); }), mentions("other settings"));
}

/// A model that notes which sequences it is trained on, by their first symbols.
struct Spy {
  std::vector<int>* seen;
  nn::Vector<float> values = nn::Vector<float>::Zero(1);

  [[nodiscard]] const nn::Vector<float>& weights() const { return values; }
  void set_weights(const nn::Vector<float>& weights) { values = weights; }
  static bool accepts(const Sequence& /*sequence*/) { return true; }
  VAELoss<float> loss(nn::Tape<float>& tape, const SequenceBatch& batch, Random& /*random*/) const {
    for (int i = 0; i < batch.size(); ++i) seen->push_back(batch[i][0]);
    const auto weight = tape[{.rows = 1, .columns = 1}];
    return {weight, weight};
  }
};

TEST_CASE("an epoch visits each training sequence once, and no validation sequence", "[vae]") {
  std::vector<Sequence> corpus(20);
  for (std::uint16_t i = 0; i < 20; ++i) corpus[i] = {i};
  std::vector<int> seen;
  Spy spy{&seen};
  train(spy, corpus, {.steps = 6, .batch_size = 5, .validation_share = 0.25, .threads = 1});
  REQUIRE(seen.size() == 35);
  const std::set<int> first(seen.begin(), seen.begin() + 15);
  CHECK(first.size() == 15);
  CHECK(first == std::set<int>(seen.begin() + 15, seen.begin() + 30));
  CHECK_FALSE(std::equal(seen.begin(), seen.begin() + 15, seen.begin() + 15));
  CHECK(std::set<int>(seen.begin(), seen.end()).size() == 20);
}

TEST_CASE("the schedules ramp as stated", "[vae]") {
  const TrainingOptions options{.steps = 100,
                                .learning_rate = 0.5,
                                .warm_up_share = 0.1,
                                .decay_share = 0.5,
                                .beta = 2,
                                .annealing_share = 0};
  CHECK(options.learning_rate_at(0) == Approx(0.05));
  CHECK(options.learning_rate_at(30) == 0.5);
  CHECK(options.learning_rate_at(99) == Approx(0.01));
  CHECK(options.beta_at(0) == 2);
}

TEST_CASE("training refuses a bad corpus or bad options", "[vae]") {
  auto vae = tiny<GrammarVAE>(4);
  CHECK_THAT(refusal([&] { return train(vae, {}); }), mentions("empty"));
  CHECK_THAT(refusal([&] { return train(vae, {{1, 3}, {1}}); }), mentions("sequence 2"));
  CHECK_THAT(refusal([&] { return train(vae, {{1, 3}}, {.batch_size = 0}); }),
             mentions("batch_size"));
  CHECK_THAT(refusal([&] { return train(vae, {{1, 3}}, {.validation_share = 1}); }),
             mentions("validation_share"));
  CHECK_FALSE(train(vae, {{1, 3}}, {.steps = 2}).back().validation);
}

TEST_CASE("a corpus is distinct, filtered, and no larger than its grammar", "[vae]") {
  const auto grammar = sums();
  const PCFGSampler sampler(grammar, 6);
  const auto as_set = [](const auto& list) { return std::set(list.begin(), list.end()); };
  const auto all = all_derivations(grammar, 6);
  CHECK(draw_corpus(sampler).size() == all.size());
  CHECK(as_set(draw_corpus(sampler)) == as_set(all));
  const auto shortest = draw_corpus(
      sampler,
      {.size = 50, .distinct = false, .keep = [](const auto& d) { return d.size() == 2; }});
  CHECK(shortest.size() == 50);
  CHECK(as_set(shortest) == std::set<Sequence>{{1, 3}, {1, 4}});
  CHECK(spell(grammar, Sequence{0, 1, 4, 2, 1, 3}) == Sequence{4, 0, 1, 3, 2});
}

}  // namespace training_test
