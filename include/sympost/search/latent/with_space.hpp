#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <sympost/search/latent/source.hpp>
#include <utility>

namespace sympost {

/// An engine that is assembled once the run's latent space is known, so that all its parts share
/// one model. `assemble` gets null if the run does without. A search is laid out before that, so
/// what is assembled can declare none of the flags that `Engine` lists.
class WithLatentSpace {
 public:
  using Assemble = std::function<AnyEngine(const std::shared_ptr<const LatentSpace>&)>;

  WithLatentSpace(std::string name, LatentSpaceOptions options, Assemble assemble)
      : name_(std::move(name)), source_(std::move(options)), assemble_(std::move(assemble)) {}

  [[nodiscard]] std::string name() const { return name_; }
  [[nodiscard]] const std::shared_ptr<const LatentSpace>& space() const { return source_.space(); }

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
  void assemble() {
    AnyEngine& engine = engine_.emplace(assemble_(space()));
    detail::require(!engine.leaves_grammar() && !engine.divides_work() && !engine.uses_all_rows(),
                    "an engine with a latent space cannot declare leaves_grammar, divides_work or "
                    "uses_all_rows");
    engine.prepare(*problem_, run_);
  }

  std::string name_;
  detail::LatentSpaceSource source_;
  Assemble assemble_;
  const Problem* problem_ = nullptr;
  Preparation run_;
  std::optional<AnyEngine> engine_;
};

}  // namespace sympost
