#include <support/catch.hpp>
#include <sympost/core/file.hpp>

#include "fixtures.hpp"

namespace model_file_test {

using namespace vae_fixtures;

/// The same contents under a checksum that fits them, as a hostile file would have.
std::string resealed(std::string bytes) {
  bytes.resize(bytes.size() - 8);
  const std::uint64_t checksum = detail::hash_bytes(bytes);
  return bytes.append(reinterpret_cast<const char*>(&checksum), sizeof checksum);
}

TEMPLATE_TEST_CASE("a model comes back from its file", "[vae]", CharacterVAE, GrammarVAE) {
  const auto vae = tiny<TestType>(9);
  const std::string bytes = save_model(vae);
  const auto loaded = std::get<TestType>(load_model(bytes));
  CHECK(loaded.weights() == vae.weights());
  CHECK(same_rules(loaded.grammar().value(), sums()));
  CHECK(save_model(loaded) == bytes);

  const std::string halved = save_model(vae, WeightPrecision::half);
  CHECK(halved.size() <= bytes.size() - (2 * vae.weights().size()));
  CHECK(load_model<TestType>(halved).weights().isApprox(vae.weights(), 0x1p-11F));
}

TEST_CASE("a Character VAE without a grammar remembers its alphabet", "[vae]") {
  const std::vector<std::string> alphabet{"C", "O", "="};
  const auto loaded = load_model<CharacterVAE>(save_model(CharacterVAE(alphabet)));
  CHECK(loaded.alphabet() == alphabet);
  CHECK_FALSE(loaded.grammar());
}

TEST_CASE("a wrong, damaged or boastful model file is refused by name", "[vae]") {
  const std::string bytes = save_model(tiny<GrammarVAE>(9));
  CHECK(refusal([&] { return load_model<CharacterVAE>(bytes, "a.model"); }) ==
        "a.model: holds a Grammar VAE, not a Character VAE");
  CHECK_THAT(refusal([&] { return load_model(bytes.substr(0, 500), "a.model"); }),
             mentions("a.model"));

  // Each size is within its limit, but together they would need terabytes.
  std::string boast = bytes;
  const std::array<int, 9> sizes{4096, 4096, 4096, 64, 4096, 4095, 4096, 64, 4096};
  std::memcpy(&boast[bytes.find(GrammarVAE::kind) + GrammarVAE::kind.size()], sizes.data(),
              sizeof sizes);
  CHECK_THAT(refusal([&] { return load_model(resealed(boast)); }), mentions("number of weights"));

  std::string spoilt = bytes;
  spoilt.replace(spoilt.size() - 12, 4, 4, '\xff');
  CHECK_THAT(refusal([&] { return load_model(resealed(spoilt)); }), mentions("not a number"));
}

TEMPLATE_TEST_CASE("a model with any byte changed is refused, or works", "[vae]", CharacterVAE,
                   GrammarVAE) {
  const auto vae = tiny<TestType>(9);
  const std::string bytes = save_model(vae, WeightPrecision::half);
  typename TestType::Workspace space;
  int refused = 0;
  int broken = 0;
  for (std::size_t i = 0; i < bytes.size() - (2 * vae.weights().size()); ++i) {
    for (const char byte : {'\0', '\1', '\x0f', '\xff'}) {
      std::string changed = bytes;
      changed[i] = byte;
      try {
        const auto loaded = load_model<TestType>(resealed(changed));
        if (!loaded.accepts(loaded.decode_greedy(point(1, 1), space).sequence)) ++broken;
      } catch (const InputError&) {
        ++refused;
      }
    }
  }
  CHECK(refused > 0);
  CHECK(broken == 0);
}

/// Files of format version 1 must keep their meaning.
template <class VAE>
void check_fixture(const std::string& name, const Sequence& sequence, const Eigen::VectorXd& mean,
                   double log_probability) {
  const auto vae = load_model<VAE>(read_file(SYMPOST_SOURCE_DIR "/tests/fixtures/" + name));
  typename VAE::Workspace space;
  CHECK(same_rules(vae.grammar().value(), sums()));
  CHECK(vae.encode(sequence).mean.isApprox(mean, 1e-4));
  CHECK(vae.log_probability(sequence, mean, space) == Approx(log_probability).margin(1e-4));
}

TEST_CASE("stored models give their recorded values", "[vae]") {
  check_fixture<GrammarVAE>("grammar_vae_1.model", {0, 1, 4, 2, 1, 3}, point(-0.552860, 1.176843),
                            -1.490559);
  check_fixture<CharacterVAE>("character_vae_1.model", {4, 0, 1, 3, 2}, point(1.241780, -0.252916),
                              -3.468361);
}

}  // namespace model_file_test
