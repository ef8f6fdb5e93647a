// The commands and plots that concern a grammar and its latent space.

#include "models.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/search/latent/embedded_model.hpp>
#include <sympost/search/latent/space.hpp>
#include <sympost/search/latent/training.hpp>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "corpus.hpp"
#include "inputs.hpp"
#include "outputs.hpp"

namespace cli {
namespace {

using sympost::Derivation;
using TextGrammar = sympost::Grammar<std::string>;

/// Trains on the corpus, or on draws from the grammar if it is empty.
template <class VAE>
void train_and_save(const Options& options, const TextGrammar& grammar,
                    const std::vector<Derivation>& corpus) {
  std::size_t length = options.max_rules != 0 ? options.max_rules : sympost::user_grammar_max_rules;
  for (const Derivation& derivation : corpus) {
    const bool spelled = std::same_as<VAE, sympost::CharacterVAE>;
    length = std::max(length, spelled ? spell(grammar, derivation).size() : derivation.size());
  }
  sympost::ModelOptions<VAE> plan{
      .network = {.latent_size = options.latent_size,
                  .max_length = static_cast<int>(length),
                  .seed = options.seed},
      .training = {.steps = options.steps, .seed = options.seed, .threads = options.threads}};
  plan.corpus.size =
      std::min<std::uint64_t>(plan.corpus.size / plan.training.batch_size, options.steps) *
      plan.training.batch_size;
  plan.corpus.seed = options.seed;

  sympost::Progress last;
  const VAE model = [&] {
    ProgressLine line;
    plan.training.progress = [&last, show = line.callback()](const sympost::Progress& progress) {
      last = progress;
      return show(progress);
    };
    return corpus.empty() ? train_model(grammar, plan) : train_model(grammar, corpus, plan);
  }();
  sympost::write_file(options.out, save_model(model));
  if (last.done < options.steps) tell("warning", "training was stopped early");
  print(printable(fmt::format("Saved a {} of {} to {} after {} steps ({}).\n", VAE::kind,
                              grammar.source(), options.out, last.done, last.note)));
}

/// The two leading eigenvectors of the points' scatter, by power iteration.
std::array<Eigen::VectorXd, 2> principal_axes(const std::vector<Eigen::VectorXd>& centred) {
  const Eigen::Index size = centred[0].size();
  std::array<Eigen::VectorXd, 2> axes{Eigen::VectorXd::Zero(size), Eigen::VectorXd::Zero(size)};
  sympost::Random random(1);
  for (Eigen::Index k = 0; k < std::min<Eigen::Index>(size, 2); ++k) {
    Eigen::VectorXd axis(size);
    for (double& value : axis) value = random.normal();
    for (int step = 0; step < 200; ++step) {
      Eigen::VectorXd next = Eigen::VectorXd::Zero(size);
      for (const Eigen::VectorXd& point : centred) next += point.dot(axis) * point;
      next -= next.dot(axes[0]) * axes[0];
      axis = next.normalized();
    }
    axes[k] = axis;
  }
  return axes;
}

}  // namespace

void run_grammar(const Options& options) {
  print(sympost::to_nltk(sympost::default_grammar(options.operators)));
}

void run_train(const Options& options) {
  check_outputs(options);
  const auto given = read_grammar(options, options.inputs.size());
  const TextGrammar grammar = given ? *given : sympost::default_grammar(options.operators);
  std::vector<Derivation> corpus;
  if (!options.corpus.empty()) corpus = read_corpus(options, grammar);
  catch_stop_signals();
  if (options.vae == "grammar") {
    train_and_save<sympost::GrammarVAE>(options, grammar, corpus);
  } else {
    train_and_save<sympost::CharacterVAE>(options, grammar, corpus);
  }
}

sympost::LatentMap latent_map(const Options& options, const sympost::Prior& prior,
                              const sympost::Posterior& posterior) {
  const bool given = !options.model.empty();
  if (!given && !same_rules(*sympost::embedded_model().grammar(), prior.grammar())) return {};
  const sympost::LatentSpace space(
      given ? sympost::load_model(sympost::read_file(options.model), options.model)
            : sympost::AnyVAE(sympost::embedded_model()),
      prior);
  sympost::LatentSpace::Workspace workspace;

  std::vector<Eigen::VectorXd> draws;
  Eigen::VectorXd centre = Eigen::VectorXd::Zero(space.dimension());
  for (const Derivation& draw : draw_corpus(prior.sampler(), {.size = 700, .patience = 200})) {
    if (space.holds(draw)) centre += draws.emplace_back(space.encode(draw, workspace).mean);
  }
  if (draws.empty()) return {};
  centre /= static_cast<double>(draws.size());
  for (Eigen::VectorXd& draw : draws) draw -= centre;
  const auto axes = principal_axes(draws);
  const auto project = [&](const Eigen::VectorXd& point) {
    return sympost::LatentMap::Point{point.dot(axes[0]), point.dot(axes[1])};
  };

  sympost::LatentMap map;
  for (const Eigen::VectorXd& draw : draws) map.prior.push_back(project(draw));
  const auto leaders = posterior.top(std::min<std::size_t>(options.top, 10));
  for (std::size_t i = 0; i < leaders.size(); ++i) {
    const auto derivation = prior.derive(leaders[i].formula);
    const Derivation written = prior.without_columns(derivation.value_or(Derivation()));
    if (!derivation || !space.holds(written)) continue;
    map.leaders[i + 1] = project(space.encode(written, workspace).mean - centre);
  }
  return map;
}

}  // namespace cli
