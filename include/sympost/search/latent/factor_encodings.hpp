#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <set>
#include <sympost/search/climb/sites.hpp>
#include <sympost/search/latent/space.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The formula that a derivation without columns spells, with `column(k)` for its k-th `var`.
template <class Column>
Formula formula_with_columns(const Prior& prior, const Derivation& bare, const Column& column) {
  const Formula literal = prior.literal_formula(prior.with_columns(bare, [] { return 0; }));
  std::vector<Node> code(literal.code().begin(), literal.code().end());
  for (std::size_t k = 0; Node & node : code) {
    if (node.op == Op::variable) node = Node::variable(column(k++));
  }
  return Formula(std::move(code));
}

/// Where a latent space keeps the formulas `const*factor`: a mixture of the encodings of the most
/// probable ones. A draw from N(0, I) decodes to a whole formula, and hardly ever to a lone
/// `exp(const*x)`. The prior must have the default grammar's skeleton.
class FactorEncodings {
 public:
  explicit FactorEncodings(const LatentSpace& space) {
    const Prior& prior = space.prior();
    const Grammar<std::string>& grammar = prior.grammar();
    const Skeleton& skeleton = prior.skeletons()[0];
    std::priority_queue<Partial> queue;
    queue.push(
        {.rules = {static_cast<RuleId>(skeleton.formula[0]), static_cast<RuleId>(skeleton.term[1]),
                   static_cast<RuleId>(skeleton.factors[0])},
         .open = {grammar.rule(skeleton.plain[0]).left}});
    std::set<std::uint64_t> forms;
    LatentSpace::Workspace workspace;
    for (int turn = 0; turn < Tuning::turns && !queue.empty(); ++turn) {
      Partial best = queue.top();
      queue.pop();
      if (!best.open.empty()) {
        expand(std::move(best), grammar, queue);
      } else if (space.holds(best.rules)) {
        algebra::Sum sum =
            algebra::to_sum(formula_with_columns(prior, best.rules, std::identity()));
        algebra::conform(sum, skeleton);
        if (!forms.insert(algebra::to_formula(sum).key()).second) continue;
        add(space.encode(best.rules, workspace), best.log_probability, sum);
        if (encodings_.size() == Tuning::count) break;
      }
    }
  }

  /// With `compound`, of a function or a sum in parentheses. Null if there is none.
  [[nodiscard]] const Encoding* draw(bool compound, Random& random) const {
    const std::vector<double>& sums = compound ? compound_sums_ : sums_;
    if (sums.empty() || sums.back() == 0) return nullptr;
    const auto drawn =
        std::upper_bound(sums.begin(), sums.end() - 1, random.uniform(0, sums.back()));
    return &encodings_[drawn - sums.begin()];
  }

 private:
  /// Round numbers that were set with the benchmark laws in view.
  struct Tuning {
    static constexpr std::size_t count = 300;
    static constexpr int turns = 20'000;  ///< of the enumeration, at most
    /// A factor's weight is this power of its probability, since the likeliest are soon used up.
    static constexpr double tempering = 0.5;
  };

  /// The beginning of a leftmost derivation.
  struct Partial {
    double log_probability = 0;
    Derivation rules;
    std::vector<std::uint32_t> open;  ///< the non-terminals to come, the next one last

    bool operator<(const Partial& other) const {
      return std::tie(log_probability, rules) < std::tie(other.log_probability, other.rules);
    }
  };

  static void expand(Partial partial, const RuleSet& grammar, std::priority_queue<Partial>& queue) {
    const std::uint32_t symbol = partial.open.back();
    partial.open.pop_back();
    for (const RuleId id : grammar.alternatives(symbol)) {
      const Rule& rule = grammar.rule(id);
      if (!rule.enabled()) continue;
      Partial longer = partial;
      longer.log_probability += std::log(rule.probability);
      longer.rules.push_back(id);
      longer.open.insert(longer.open.end(), rule.children.rbegin(), rule.children.rend());
      queue.push(std::move(longer));
    }
  }

  void add(Encoding encoding, double log_probability, const algebra::Sum& form) {
    const auto nested = [](const algebra::Factor& factor) { return !factor.arguments.empty(); };
    const bool compound = !form.empty() && std::ranges::any_of(form[0].factors, nested);
    const double weight = std::exp(Tuning::tempering * log_probability);
    sums_.push_back((sums_.empty() ? 0 : sums_.back()) + weight);
    compound_sums_.push_back((encodings_.empty() ? 0 : compound_sums_.back()) +
                             (compound ? weight : 0));
    encodings_.push_back(std::move(encoding));
  }

  std::vector<Encoding> encodings_;
  std::vector<double> sums_;  ///< of the weights up to each
  std::vector<double> compound_sums_;
};

}  // namespace sympost::detail
