#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <set>
#include <sympost/core/ranking.hpp>
#include <sympost/search/edit.hpp>
#include <sympost/search/systems/first_guess.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark systems in view.
struct TermTuning {
  static constexpr int library_draws = 2500;
  static constexpr std::size_t always = 24;  ///< the most probable terms, and more for each column
  static constexpr std::size_t always_per_column = 6;
  static constexpr std::size_t drawn = 30;   ///< of the others
  static constexpr double flattening = 0.4;  ///< a power on their masses
  static constexpr int edits = 12;
  static constexpr double double_edit = 0.3;
  static constexpr Eigen::Index table_rows = 32;
};

/// The terms that might join a system: probable ones, and relatives of those that it has.
class TermSource {
 public:
  /// The problem must outlive it.
  explicit TermSource(const RateProblem& problem) : problem_(&problem), edits_(algebraic_edits()) {
    for (const Edit& edit : edits_) edit_weights_.push_back(edit.weight);
    for (const Scheme& scheme : problem.schemes) {
      for (const auto& columns : scheme.holes) {
        if (!libraries_.contains(columns)) libraries_.emplace(columns, library_of(columns));
      }
    }
  }

  /// Flows with values, none of which the system has, the most promising first.
  [[nodiscard]] std::vector<Flow> offer(const System& system, const Path& path, Random& random,
                                        ScorerWorkspace& space) const {
    const Scheme& scheme = problem_->scheme_of(system);
    const Eigen::MatrixXd points = problem_->sample_rows(path, Tuning::table_rows);
    const Columns<double> columns(points);
    Offer offer{&scheme};
    for (const Flow& flow : system.flows) offer.keys.insert(flow.key());
    for (const Flow& flow : system.flows) add_echoes(flow, offer);
    for (std::size_t hole = 0; hole < scheme.holes.size(); ++hole) {
      const Library& library = libraries_.at(scheme.holes[hole]);
      std::vector<Node> code = formula_code(system, hole);
      const Formula filling(std::move(code));
      Eigen::VectorXd rate = Evaluator<double>(problem_->operators()).values(filling, columns);
      const Scorer table = rate_table(*problem_, points, std::move(rate));
      const auto add = [&](Flow flow) {
        const auto values = flow.term.constants();
        if (std::any_of(values.begin() + 1, values.end(),
                        [](double v) { return !std::isfinite(v); }))
          table.score(flow.term, {.iterations = 0}, random, space);
        offer.add(std::move(flow), hole);
      };
      for (const Flow& flow : system.flows) {
        if (flow.signs[hole] != 0) std::ranges::for_each(with_other_powers(flow, library), add);
      }
      const std::size_t always =
          std::min(library.flows.size(),
                   Tuning::always + (Tuning::always_per_column * library.skeleton.columns.size()));
      for (std::size_t k = 0; k < always; ++k) add(library.flows[k]);
      for (std::size_t k = 0; k < Tuning::drawn && always < library.flows.size(); ++k) {
        const double at =
            random.uniform(always == 0 ? 0 : library.sums[always - 1], library.sums.back());
        add(library.flows[std::ranges::lower_bound(library.sums, at) - library.sums.begin()]);
      }
      for (int k = 0; k < Tuning::edits && filling.uses_any_column(); ++k)
        std::ranges::for_each(edited(filling, library, table, random, space), add);
    }
    sort_falling(offer.flows, [](const Flow& flow) { return flow.log_mass; });
    return std::move(offer.flows);
  }

 private:
  using Tuning = TermTuning;

  struct Library {
    Skeleton skeleton;         ///< over the hole's columns
    std::vector<Flow> flows;   ///< by falling mass
    std::vector<double> sums;  ///< of the weights with which they are drawn
  };

  struct Offer {
    const Scheme* scheme;
    std::vector<Flow> flows;
    std::set<std::uint64_t> keys;

    /// A term with constants inside may come several times, with other values.
    void add(Flow flow) {
      for (std::size_t hole = 0; hole < scheme->holes.size(); ++hole) {
        const auto foreign = [&](const Node& node) {
          return node.op == Op::variable &&
                 !std::ranges::binary_search(scheme->holes[hole], node.index);
        };
        if (flow.signs[hole] != 0 && std::ranges::any_of(flow.term.code(), foreign)) return;
      }
      if (*std::ranges::find_if(flow.signs, [](std::int8_t sign) { return sign != 0; }) < 0) {
        for (std::int8_t& sign : flow.signs) sign = static_cast<std::int8_t>(-sign);
      }
      if (keys.insert(flow.key()).second || flow.term.constant_count() > 1)
        flows.push_back(std::move(flow));
    }

    void add(Flow flow, std::size_t hole) {
      flow.signs = {};
      flow.signs[hole] = 1;
      add(std::move(flow));
    }
  };

  /// With constants that are all its own.
  static std::vector<Node> formula_code(const System& system, std::size_t hole) {
    std::vector<Node> code = filling_of(system, hole);
    const std::vector<double> constants = system.constants();
    for (Node& node : code) {
      if (node.op == Op::constant) node = Node::constant(constants[node.index]);
    }
    return code;
  }

  [[nodiscard]] Library library_of(const std::vector<std::size_t>& columns) const {
    const Prior& prior = problem_->prior.grammar();
    Library library{problem_->prior.skeleton()};
    library.skeleton.columns = columns;
    Random random(0);
    std::set<std::uint64_t> keys;
    for (int draw = 0; draw < Tuning::library_draws; ++draw) {
      const Derivation derivation = prior.with_columns(prior.without_columns(prior.sample(random)),
                                                       [&] { return random.pick(columns); });
      for (Flow& flow :
           problem_->prior.flows_of(algebra::to_sum(prior.literal_formula(derivation)))) {
        flow.term.forget_constants();
        if (keys.insert(flow.key()).second) library.flows.push_back(std::move(flow));
      }
    }
    const auto mass = [&](const Flow& flow) { return problem_->prior.log_mass(flow, columns); };
    sort_falling(library.flows, mass);
    double sum = 0;
    for (const Flow& flow : library.flows)
      library.sums.push_back(sum += std::exp(Tuning::flattening * mass(flow)));
    return library;
  }

  /// The same term in each hole alone, and with the same constants in one hole more or less.
  static void add_echoes(const Flow& flow, Offer& offer) {
    const bool shared = std::ranges::count(flow.signs, 0) + 1 < std::ssize(flow.signs);
    for (std::size_t hole = 0; hole < offer.scheme->holes.size(); ++hole) {
      if (shared || flow.signs[hole] == 0) offer.add(flow, hole);
      for (const std::int8_t sign : std::array<std::int8_t, 3>{-1, 0, 1}) {
        if (sign == flow.signs[hole] || (!shared && flow.signs[hole] != 0)) continue;
        Flow other = flow;
        other.signs[hole] = sign;
        offer.add(std::move(other));
      }
    }
  }

  /// The term times each column, and without each of its factors.
  [[nodiscard]] std::vector<Flow> with_other_powers(const Flow& flow,
                                                    const Library& library) const {
    const algebra::Sum term = algebra::to_sum(flow.term);
    std::vector<Flow> flows;
    const auto add = [&](algebra::Sum sum) {
      std::ranges::move(problem_->prior.flows_of(std::move(sum)), std::back_inserter(flows));
    };
    for (const std::size_t column : library.skeleton.columns) {
      algebra::Sum sum = term;
      sum[0].factors.push_back(algebra::variable(column));
      add(std::move(sum));
    }
    for (std::size_t k = 0; k < term[0].factors.size(); ++k) {
      algebra::Sum sum = term;
      algebra::take(sum[0].factors, k);
      add(std::move(sum));
    }
    return flows;
  }

  /// The terms of a random edit of a filling, fitted to give the same rate.
  std::vector<Flow> edited(const Formula& filling, const Library& library, const Scorer& table,
                           Random& random, ScorerWorkspace& space) const {
    algebra::Sum donor = algebra::to_sum(filling, true);
    algebra::Sum sum = donor;
    algebra::Sites donor_sites;
    donor_sites.collect(donor);
    const algebra::Pieces pieces(library.skeleton, library.skeleton.columns, donor_sites, nullptr,
                                 random);
    do {
      algebra::Sites sites;
      sites.collect(sum);
      if (std::ranges::any_of(sites.sums, &algebra::Sum::empty)) return {};
      EditTarget target(sites, pieces, problem_->vocabulary(), random);
      if (!edits_[random.categorical(edit_weights_)].apply(target)) return {};
      algebra::conform(sum, library.skeleton);
    } while (random.chance(Tuning::double_edit));
    Formula formula = algebra::to_formula(sum);
    if (formula.constant_count() > sum.size())
      table.score(formula, {.iterations = 6}, random, space);
    return problem_->prior.flows_of(algebra::to_sum(formula));
  }

  const RateProblem* problem_;
  std::vector<Edit> edits_;
  std::vector<double> edit_weights_;
  std::map<std::vector<std::size_t>, Library> libraries_;
};

}  // namespace sympost::detail
