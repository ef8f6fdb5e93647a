#pragma once

#include <cstring>
#include <filesystem>
#include <functional>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <sympost/sympost.hpp>

// Each reader of the library, followed by some use of what it accepted. Any bytes must give a
// result or an `InputError`.
namespace fuzz {

using namespace sympost;

/// Mends the checksums of a stored file and of those inside it, so that a change gets past them.
inline std::string resealed(std::string bytes) {
  for (std::size_t at = bytes.size(); at-- > 0;) {
    if (bytes.compare(at, detail::storage_magic.size(), detail::storage_magic) != 0) continue;
    std::uint64_t size = bytes.size();
    if (at >= 8) std::memcpy(&size, &bytes[at - 8], 8);
    if (size < 16 || size > bytes.size() - at) continue;
    const std::uint64_t checksum = detail::hash_bytes(std::string_view(bytes).substr(at, size - 8));
    std::memcpy(&bytes[at + size - 8], &checksum, 8);
  }
  return bytes;
}

inline void csv(const std::string& bytes) {
  std::istringstream stream(bytes);
  const Dataset data = read_csv(stream);
  std::istringstream again(bytes);
  read_csv(again, {.formulas = {data.names[0]}, .formulas_only = true});
}

inline void formula(const std::string& bytes) {
  Vocabulary vocabulary({"x", "y"});
  const Formula read = canonical(read_formula(bytes, vocabulary));
  Evaluator<>::Matrix jacobian;
  Evaluator(vocabulary.operators())
      .values(read, Columns<double>(Eigen::MatrixXd::Ones(3, 2)), jacobian);
  to_text(read, vocabulary);
}

inline void draw_from(const Grammar<std::string>& grammar) {
  const Prior prior(Vocabulary({"x", "y"}), grammar);
  Random random;
  static_cast<void>(prior.derive(prior.formula(prior.sample(random))));
  to_nltk(grammar);
}

inline void systems(const SystemPosterior& posterior) {
  const std::vector<Trajectory>& trajectories = posterior.contents().trajectories;
  static_cast<void>(posterior.predict(trajectories.back().time,
                                      {.trajectory = trajectories.size() - 1, .threads = 1}));
  export_scipy(posterior.best());
  export_odeint(posterior.best());
  export_latex_system(posterior.best());
  to_json(posterior);
}

inline void result(const std::string& bytes) {
  const auto any = read_any_result(bytes, "result");
  if (const auto* found = std::get_if<SystemPosterior>(&any)) return systems(*found);
  const auto& posterior = std::get<Posterior>(any);
  const auto inputs = std::ssize(posterior.vocabulary().columns());
  static_cast<void>(posterior.predict(Eigen::MatrixXd::Ones(2, inputs)));
  export_latex(posterior.best(), posterior.target());
  to_json(posterior);
}

inline void model(const std::string& bytes) {
  std::visit(
      []<class VAE>(const VAE& vae) {
        typename VAE::Workspace workspace;
        Random random;
        const auto decoded =
            vae.decode(Eigen::VectorXd::Ones(vae.latent_size()), random, workspace);
        static_cast<void>(vae.encode(decoded.sequence));
      },
      load_model(resealed(bytes)));
}

/// Continues the run that fixtures/checkpoint_1.checkpoint stopped.
inline void checkpoint(const std::string& bytes) {
  static const auto problem =
      make_problem(read_csv(SYMPOST_SOURCE_DIR "/tests/fixtures/checkpoint_1.csv"), {});
  static const auto path = std::filesystem::temp_directory_path() /
                           ("sympost-fuzz-" + std::to_string(std::random_device()()));
  write_file(path, resealed(bytes));
  const std::unique_ptr<const std::filesystem::path, void (*)(const std::filesystem::path*)>
      remover(&path, [](auto* file) { std::filesystem::remove(*file); });
  Search search(
      problem, auto_engine(),
      {.evaluations = 70, .threads = 1, .islands = 1, .checkpoint = path, .resume = true});
  search.run();
}

/// Whether the reader of this name accepts the bytes.
inline bool accepts(const std::string& reader, const std::string& bytes) {
  static const std::map<std::string, std::function<void(const std::string&)>> readers{
      {"csv", csv},
      {"formula", formula},
      {"nltk", [](const std::string& text) { draw_from(read_nltk(text)); }},
      {"bnf", [](const std::string& text) { draw_from(read_bnf(text)); }},
      {"parameters", [](const std::string& text) { read_ponyge_parameters(text); }},
      {"result", result},
      {"model", model},
      {"checkpoint", checkpoint}};
  try {
    readers.at(reader)(bytes);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace fuzz
