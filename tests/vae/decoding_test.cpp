#include <map>
#include <nn/gradient_check.hpp>
#include <support/catch.hpp>

#include "fixtures.hpp"

namespace decoding_test {

using namespace vae_fixtures;

static_assert(Autoencoder<CharacterVAE> && Autoencoder<GrammarVAE> && !Autoencoder<RuleSet>);

/// Checks that `all` holds the whole probability, and that decodes follow it.
template <Autoencoder VAE>
void check_distribution(const VAE& vae, const std::vector<Sequence>& all) {
  typename VAE::Workspace space;
  Random random(3);
  constexpr int draws = 10'000;
  const auto z = point(1.5, -2);
  std::map<Sequence, double> log_probabilities;
  double total = 0;
  for (const Sequence& sequence : all) {
    total += std::exp(log_probabilities[sequence] = vae.log_probability(sequence, z, space));
  }
  CHECK(total == Approx(1).epsilon(1e-12));
  const Decoded greedy = vae.decode_greedy(z, space);
  CHECK(greedy.log_probability == log_probabilities.at(greedy.sequence));

  // Pearson's statistic in its standard deviations, with the rare sequences pooled.
  const auto misfit = [&](const std::map<Sequence, double>& counts) {
    double statistic = 0;
    double cells = 0;
    double rare_seen = draws;
    double rare_expected = draws;
    for (const auto& [sequence, log_probability] : log_probabilities) {
      const double expected = draws * std::exp(log_probability);
      if (expected < 20) continue;
      const double seen = counts.contains(sequence) ? counts.at(sequence) : 0;
      statistic += (seen - expected) * (seen - expected) / expected;
      rare_seen -= seen;
      rare_expected -= expected;
      ++cells;
    }
    statistic += std::pow(rare_seen - rare_expected, 2) / std::max(rare_expected, 20.0);
    return (statistic - cells) / std::sqrt(2 * cells);
  };
  std::map<Sequence, double> counts;
  std::map<Sequence, double> counts_elsewhere;
  int mismatches = 0;
  for (int i = 0; i < draws; ++i) {
    const Decoded decoded = vae.decode(z, random, space);
    if (decoded.log_probability != log_probabilities.at(decoded.sequence)) ++mismatches;
    ++counts[decoded.sequence];
    ++counts_elsewhere[vae.decode(point(0, 0), random, space).sequence];
  }
  CHECK(mismatches == 0);
  CHECK(misfit(counts) < 4);
  CHECK(misfit(counts_elsewhere) > 4);
}

TEST_CASE("a Grammar VAE is a distribution over the derivations within its cap", "[vae]") {
  check_distribution(tiny<GrammarVAE>(9), all_derivations(sums(), 9));
}

TEST_CASE("a Character VAE is a distribution over the strings within its length", "[vae]") {
  std::vector<Sequence> all(1);
  for (std::size_t i = 0; all[i].size() < 3; ++i) {
    for (std::uint16_t symbol = 0; symbol < 5; ++symbol) {
      all.push_back(all[i]);
      all.back().push_back(symbol);
    }
  }
  check_distribution(tiny<CharacterVAE>(3), all);
}

TEST_CASE("a restricted Grammar VAE keeps to the smaller grammar and cap", "[vae]") {
  const auto whole = tiny<GrammarVAE>(12);
  const auto without_x = sums().without([](RuleId id) { return id == 3; });
  const GrammarVAE vae = whole.restricted(without_x, 8);
  CHECK(vae.max_length() == 8);
  check_distribution(vae, all_derivations(without_x, 8));
  CHECK(vae.encode(Sequence{1, 4}).mean == whole.encode(Sequence{1, 4}).mean);
  CHECK_FALSE(vae.accepts({1, 3}));
  const auto reloaded = load_model<GrammarVAE>(save_model(vae));
  CHECK(reloaded.max_length() == 8);
  CHECK_FALSE(reloaded.accepts({1, 3}));

  CHECK_THAT(refusal([&] { return whole.restricted(sums(), 13); }), mentions("max_length"));
  CHECK_THAT(refusal([&] { return whole.restricted(sums(), 1); }), mentions("shortest"));
  const auto other = read_nltk("S -> S '+' T | T\nT -> '(' S ')' | 'x' | 'z'");
  CHECK_THAT(refusal([&] { return whole.restricted(other, 8); }), mentions("different grammar"));
  const RuleSet smaller = read_nltk("S -> 'x'");
  CHECK_THAT(refusal([&] { return whole.restricted(smaller, 8); }), mentions("different grammar"));
}

TEST_CASE("a Grammar VAE takes any type of terminal", "[vae]") {
  const NonTerminal list("List");
  const auto grammar = GrammarBuilder<int>().choice(list, {{1, list}, {2, list}, {0}}).build();
  const auto vae = load_model<GrammarVAE>(
      save_model(GrammarVAE(grammar, {.latent_size = 2, .max_length = 5, .decoder_width = 17})));
  CHECK_FALSE(vae.grammar());
  check_distribution(vae, all_derivations(grammar, 5));
}

TEMPLATE_TEST_CASE("the training loss is the decoder's log-probability", "[vae]", CharacterVAE,
                   GrammarVAE) {
  const auto vae = tiny<TestType>(7);
  typename TestType::Workspace space;
  const std::vector<Sequence> corpus = formulas<TestType>(6);
  std::vector<std::size_t> members(corpus.size());
  std::iota(members.begin(), members.end(), 0);
  const SequenceBatch batch(corpus, members);
  Random random(1);
  Random same(1);
  space.tape.start(vae.weights());
  const double loss = vae.loss(space.tape, batch, random).reconstruction.value()(0, 0);
  double expected = 0;
  for (int i = 0; i < batch.size(); ++i) {
    expected -= vae.log_probability(batch[i], vae.encode(batch[i], space).sample(same), space);
  }
  CHECK(loss == Approx(expected).epsilon(1e-5));

  const SequenceBatch few(corpus, {0, 4, corpus.size() - 1});
  CHECK(nn_test::gradient_error(vae.layout(), [&](nn::Tape<double>& tape) {
          Random noise(1);
          const auto parts = vae.loss(tape, few, noise);
          return parts.reconstruction + (0.3 * parts.divergence);
        }) < nn_test::gradient_tolerance);
}

TEMPLATE_TEST_CASE("an encoding does not depend on its batch", "[vae]", CharacterVAE, GrammarVAE) {
  const auto vae = tiny<TestType>(12);
  const std::vector<Sequence> corpus = formulas<TestType>(10);
  const std::vector<Encoding> encodings = vae.encode(corpus, 3);
  REQUIRE(encodings.size() == corpus.size());
  for (std::size_t i = 0; i < corpus.size(); i += 7) {
    CHECK(encodings[i].mean == vae.encode(corpus[i]).mean);
    CHECK(encodings[i].log_sd == vae.encode(corpus[i]).log_sd);
  }
  CHECK(encodings.front().mean != encodings.back().mean);
}

TEMPLATE_TEST_CASE("a VAE refuses what does not fit it", "[vae]", CharacterVAE, GrammarVAE) {
  const auto vae = tiny<TestType>(4);
  typename TestType::Workspace space;
  for (const Sequence& impossible : {Sequence{1, 5}, Sequence{1, 2, 1, 2, 1, 3}}) {
    CHECK(vae.log_probability(impossible, point(0, 0), space) == -infinity);
    CHECK_THAT(refusal([&] { return vae.encode(impossible); }), mentions("a sequence"));
  }
  CHECK_THAT(refusal([&] { return vae.decode_greedy(Eigen::VectorXd::Zero(3), space); }),
             mentions("latent size"));
  CHECK_THAT(refusal([&] { return vae.decode_greedy(point(0, not_a_number), space); }),
             mentions("not a number"));
  CHECK(std::isfinite(vae.decode_greedy(point(infinity, -1e300), space).log_probability));
  CHECK_THAT(refusal([] { return TestType(sums(), {.latent_size = 0}); }), mentions("latent_size"));
  CHECK_THAT(refusal([] { return TestType(sums(), {.max_length = -1}); }), mentions("max_length"));
}

}  // namespace decoding_test
