// Section 5.3 of Pei's thesis: Character and Grammar VAEs of Datasets 1 and 2.
#include <fmt/format.h>

#include <algorithm>
#include <concepts>
#include <set>
#include <span>
#include <sympost/vae/character_vae.hpp>
#include <sympost/vae/grammar_vae.hpp>
#include <sympost/vae/trainer.hpp>
#include <utility>
#include <vector>

#include "cache.hpp"
#include "pei/results.hpp"
#include "pei/tsne.hpp"
#include "problems/pei.hpp"

namespace pei {
namespace networks {

constexpr Eigen::Index draws_per_formula = 40;

/// As the model reads them.
template <class VAE>
std::vector<Sequence> sequences(std::vector<Derivation> formulas) {
  if constexpr (std::same_as<VAE, CharacterVAE>) {
    const auto grammar = expression_grammar();
    for (Derivation& formula : formulas) formula = spell(grammar, formula);
  }
  return formulas;
}

/// The Grammar VAE's encoder always has three convolutions, as in the thesis's code.
template <class VAE>
VAE untrained(const Training& shape) {
  constexpr int width = 32;
  return VAE(expression_grammar(),
             {.latent_size = shape.latent_size,
              .encoder_layers = std::same_as<VAE, GrammarVAE> ? 3 : shape.layers,
              .encoder_width = width,
              .decoder_layers = shape.layers,
              .decoder_width = width});
}

void append(Losses& losses, const MeanLoss& loss) {
  losses.reconstruction.push_back(loss.reconstruction);
  losses.divergence.push_back(loss.divergence);
  losses.total.push_back(loss.total);
}

/// Trains as `result` says, and adds the history to it.
template <class VAE = CharacterVAE>
VAE trained(std::span<const Target> targets, const Session& session, Training& result) {
  VAE vae = untrained<VAE>(result);
  const std::uint64_t steps = session.quick ? 20 : 1200;
  std::vector<Sequence> corpus = sequences<VAE>(expression_corpus(targets));
  if (session.quick) corpus.resize(200);
  for (const TrainingRecord& record : train(vae, std::move(corpus),
                                            {.steps = steps,
                                             .batch_size = 32,
                                             .shards = 1,
                                             .beta = result.beta,
                                             .validation_share = 0.05,
                                             .record_every = steps / 20,
                                             .threads = session.threads})) {
    result.steps.push_back(static_cast<double>(record.step));
    append(result.training, record.training);
    append(result.validation, record.validation.value());
  }
  return vae;
}

/// A column for each draw, formula by formula.
Eigen::MatrixXd sample_encodings(const auto& vae, const std::vector<Sequence>& formulas,
                                 double spread = 1) {
  Random random(1);
  Eigen::MatrixXd points(vae.latent_size(), draws_per_formula * std::ssize(formulas));
  for (Eigen::Index k = 0; k < points.cols(); ++k) {
    const Encoding encoding = vae.encode(formulas[k / draws_per_formula]);
    points.col(k) = encoding.mean + spread * (encoding.sample(random) - encoding.mean);
  }
  return points;
}

std::vector<Cloud> clouds_of(const Eigen::MatrixXd& plane, std::span<const Target> targets) {
  std::vector<Cloud> clouds;
  for (Eigen::Index k = 0; k < plane.cols(); ++k) {
    if (k % draws_per_formula == 0) clouds.push_back({targets[clouds.size()].text});
    clouds.back().add(plane.col(k));
  }
  return clouds;
}

double purity(const Eigen::MatrixXd& points) {
  double pure = 0;
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    std::pair<double, Eigen::Index> nearest{infinity, 0};
    for (Eigen::Index j = 0; j < points.cols(); ++j) {
      if (j != i) nearest = std::min(nearest, {(points.col(i) - points.col(j)).squaredNorm(), j});
    }
    pure += nearest.second / draws_per_formula == i / draws_per_formula ? 1 : 0;
  }
  return pure / static_cast<double>(points.cols());
}

/// Adds what the sampled encodings show to `result`, and returns them.
template <class VAE>
Eigen::MatrixXd examine(const VAE& vae, std::span<const Target> targets, Training& result) {
  const auto formulas = sequences<VAE>(derivations(targets));
  Eigen::MatrixXd points = sample_encodings(vae, formulas);
  typename VAE::Workspace workspace;
  for (Eigen::Index k = 0; k < points.cols(); ++k) {
    if (vae.decode_greedy(points.col(k), workspace).sequence == formulas[k / draws_per_formula]) {
      result.round_trips += 1 / static_cast<double>(points.cols());
    }
  }
  if (result.latent_size == 2) result.clouds = clouds_of(points, targets);
  return points;
}

Training measure(std::span<const Target> targets, const Session& session, Training result) {
  examine(trained(targets, session, result), targets, result);
  return result;
}

template <class VAE>
Generator measure_generator(const Session& session, const Training& shape) {
  Generator result{std::same_as<VAE, GrammarVAE>, shape};
  const VAE vae = trained<VAE>(dataset2, session, result.training);
  result.purity = purity(examine(vae, dataset2, result.training));

  const auto grammar = expression_grammar();
  const auto corpus = sequences<VAE>(derivations(dataset2));
  const int draws = session.quick ? 50 : 2000;
  const Encoding standard{Eigen::VectorXd::Zero(shape.latent_size),
                          Eigen::VectorXd::Zero(shape.latent_size)};
  std::set<Sequence> novel;
  typename VAE::Workspace workspace;
  Random random(3);
  for (int i = 0; i < draws; ++i) {
    const Sequence decoded = vae.decode(standard.sample(random), random, workspace).sequence;
    std::vector<std::string> symbols;
    if (!result.grammar) {
      for (const auto symbol : decoded) symbols.push_back(grammar.terminals()[symbol]);
    }
    if (!parse(grammar, result.grammar ? grammar.yield(decoded) : symbols)) continue;
    result.valid += 1.0 / draws;
    if (std::ranges::find(corpus, decoded) != corpus.end()) continue;
    result.novel += 1.0 / draws;
    novel.insert(decoded);
  }
  result.distinct = static_cast<double>(novel.size()) / draws;
  return result;
}

}  // namespace networks

std::vector<Training> train_grid(const Session& session) {
  std::vector<Training> grid;
  for (const int size : {2, 4, 8, 16}) {
    for (const int layers : {2, 3, 5, 8}) {
      grid.push_back(bench::cached(session.raw(fmt::format("grid_{}_{}", size, layers)), [&] {
        return networks::measure(dataset2, session, {size, layers, 0.3});
      }));
    }
  }
  return grid;
}

std::vector<Generator> train_grammar_grid(const Session& session) {
  using namespace networks;
  std::vector<Generator> grid;
  for (const int size : {2, 4, 8, 16}) {
    for (const int layers : {3, 5, 8}) {
      grid.push_back(bench::cached(session.raw(fmt::format("grammar_{}_{}", size, layers)), [&] {
        return measure_generator<GrammarVAE>(session, {size, layers, 0.3});
      }));
    }
  }
  for (const int size : {2, 16}) {
    grid.push_back(bench::cached(session.raw(fmt::format("character_{}", size)), [&] {
      return measure_generator<CharacterVAE>(session, {size, 3, 0.3});
    }));
  }
  return grid;
}

std::vector<Training> train_betas(const Session& session) {
  std::vector<Training> results;
  for (const double beta : {3.0, 1.0, 0.5, 0.3}) {
    results.push_back(bench::cached(session.raw(fmt::format("beta_{}", beta)), [&] {
      return networks::measure(dataset1, session, {2, 2, beta});
    }));
  }
  return results;
}

std::vector<Picture> picture_space(const Session& session) {
  using namespace networks;
  return bench::cached(session.raw("tsne"), [&] {
    Training shape{16, 3, 0.3};
    const CharacterVAE vae = trained(dataset2, session, shape);
    std::vector<Picture> pictures;
    for (const double spread : {1.0, 0.5}) {
      const Eigen::MatrixXd points =
          sample_encodings(vae, sequences<CharacterVAE>(derivations(dataset2)), spread);
      Random random(2);
      const Eigen::MatrixXd plane = tsne(points, 30, session.quick ? 20 : 800, random);
      pictures.push_back({spread, clouds_of(plane, dataset2), purity(points), purity(plane)});
    }
    return pictures;
  });
}

}  // namespace pei
