#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <sympost/search/baselines/fitness_evaluator.hpp>
#include <sympost/search/baselines/programs.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The defaults are gplearn's, except that evolution goes on for the whole budget.
struct GeneticOptions {
  std::size_t population = 1000;
  std::optional<std::size_t> generations;  ///< with the initial one, as gplearn counts
  std::size_t tournament = 20;
  ErrorMetric metric = ErrorMetric::mae;
  double parsimony = 0.001;  ///< added to the error for each node, in the error's units
  ProgramOptions programs;

  // The probabilities of each way to breed. What is left of 1 copies a parent.
  double crossover = 0.9;
  double subtree_mutation = 0.01;
  double hoist_mutation = 0.01;
  double point_mutation = 0.01;
};

/// Tree-based genetic programming (Koza, 1992) with gplearn's operators. Each island evolves its
/// own population. Constants are never fitted during evolution, but the ledger refits those of the
/// programs that it is given.
class GeneticProgramming {
 public:
  static constexpr bool leaves_grammar = true;

  explicit GeneticProgramming(GeneticOptions options = {}) : options_(std::move(options)) {
    detail::require(options_.population >= 1 && options_.tournament >= 1,
                    "population and tournament must be positive");
    detail::require(options_.generations != std::size_t{0}, "generations must be positive");
    detail::require(options_.parsimony >= 0 && std::isfinite(options_.parsimony),
                    "parsimony must not be negative");
    shares_ = {options_.crossover, options_.subtree_mutation, options_.hoist_mutation,
               options_.point_mutation, 0};
    shares_[4] = 1 - shares_[0] - shares_[1] - shares_[2] - shares_[3];
    detail::require(std::ranges::all_of(shares_, [](double share) { return share > -1e-9; }),
                    "the probabilities of crossover and the mutations must add up to at most 1");
  }

  static std::string name() { return "genetic"; }

  [[nodiscard]] const Champion& champion() const { return champion_; }

  void prepare(const Problem& problem, const Preparation& run) {
    space_.emplace(problem.vocabulary(), options_.programs);
    evaluator_ = detail::FitnessEvaluator::of<double>(problem, run.threads);
  }

  void run(Island& island) {
    while (!island.done() && options_.generations != generation_) {
      if (children_.empty()) breed(island.random());
      propose_batch(island);
      if (proposed_ < children_.size()) continue;
      parents_ = std::exchange(children_, {});
      proposed_ = 0;
      ++generation_;
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(evaluator_, champion_, parents_, children_, proposed_, generation_);
    if constexpr (Archive::loading) {
      archive.check(evaluator_.accepts(champion_), "a formula is invalid");
      const auto fits = [&](const std::vector<Member>& members) {
        return (members.empty() || members.size() == options_.population) &&
               std::ranges::all_of(members, [&](auto& m) { return space_->holds(m.program); });
      };
      archive.check(fits(parents_) && fits(children_) && proposed_ <= children_.size() &&
                        generation_ <= options_.generations.value_or(generation_),
                    "its population was bred under other settings");
    }
  }

 private:
  struct Member {
    detail::Program program;
    double fitness = infinity;  ///< with the penalty for length
    void serialize(auto& archive) { archive(program, fitness); }
  };

  /// Contenders are drawn with replacement.
  const detail::Program& select(Random& random) const {
    const Member* best = &random.pick(parents_);
    for (std::size_t i = 1; i < options_.tournament; ++i) {
      const Member& other = random.pick(parents_);
      if (other.fitness < best->fitness) best = &other;
    }
    return best->program;
  }

  detail::Program child(Random& random) const {
    const detail::Program& parent = select(random);
    switch (random.categorical(shares_)) {
      case 0:
        return space_->cross(parent, select(random), random);
      case 1:
        return space_->cross(parent, space_->draw(random), random);
      case 2:
        return space_->hoist(parent, random);
      case 3:
        return space_->mutate_points(parent, random);
      default:
        return parent;
    }
  }

  void breed(Random& random) {
    children_.resize(options_.population);
    for (Member& member : children_) {
      member.program = parents_.empty() ? space_->draw(random) : child(random);
    }
  }

  void propose_batch(Island& island) {
    const auto count = std::min<std::uint64_t>(
        {children_.size() - proposed_, evaluator_.batch_size(), island.remaining()});
    std::vector<Formula> formulas;
    for (const Member& member : std::span(children_).subspan(proposed_, count)) {
      formulas.push_back(space_->formula(member.program));
    }
    const std::vector<MeanErrors> errors = evaluator_.measure(formulas);
    for (std::size_t i = 0; i < count && !island.done(); ++i) {
      Member& member = children_[proposed_++];
      const double error = errors[i].by(options_.metric);
      const std::size_t length = member.program.size();
      if (!std::isnan(error)) {
        member.fitness = error + (options_.parsimony * static_cast<double>(length));
      }
      if (champion_.beaten_by(error) || (error == champion_.error && length < champion_.length)) {
        champion_ = {formulas[i], error, length};
      }
      evaluator_.submit(island, formulas[i], errors[i]);
    }
  }

  GeneticOptions options_;
  std::array<double, 5> shares_{};
  std::optional<detail::ProgramSpace> space_;
  detail::FitnessEvaluator evaluator_;
  Champion champion_;
  std::vector<Member> parents_;
  std::vector<Member> children_;
  std::size_t proposed_ = 0;  ///< of the children
  std::size_t generation_ = 0;
};

}  // namespace sympost
