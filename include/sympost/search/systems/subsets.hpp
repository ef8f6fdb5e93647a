#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <numeric>
#include <sympost/core/random.hpp>
#include <sympost/core/ranking.hpp>
#include <sympost/search/systems/linear_model.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark systems in view.
struct SubsetTuning {
  static constexpr int moves = 60;
  static constexpr std::size_t most_flows = 24;
  /// Up to so many rows, one pass for all their products is quicker than one for each that is
  /// needed. A long series has few rows, and its model does not fit the cache.
  static constexpr Eigen::Index rows_at_once = 200;
  static constexpr double whole_hole = 0.15;  ///< a move empties one
  static constexpr double drop_another = 0.5;
  static constexpr double blind_addition = 0.25;
  static constexpr double go_home = 0.15;
  static constexpr double temperature = 2;  ///< in nats
  /// A constant inside a new term has only a guess, and is charged this share until it is fitted.
  static constexpr double guessed_price = 0.5;
  static constexpr double collinear = 1e-11;
  static constexpr double least_squares = 1e-13;
  static constexpr double most_change = 0.5;  ///< of a constant that is not a coefficient
};

/// Finds the sets of flows that a linear model gives the greatest posterior, by removing a few and
/// then adding the best, again and again.
class SubsetSearch {
 public:
  struct Proposal {
    System system;
    double gain;  ///< in log posterior, over the system that the model was made for
  };

  /// All must outlive it. `price` is that of a constant, in nats.
  SubsetSearch(const RateProblem& problem, const System& system, const LinearModel& model,
               double price, Random& random)
      : problem_(&problem),
        system_(&system),
        model_(&model),
        random_(&random),
        target_(model.design.rows() - 1),
        grams_(model.design.rows()),
        costs_(model.flows.size()) {
    if (model.design.rows() <= Tuning::rows_at_once) {
      const Eigen::MatrixXd all = model.design * model.design.transpose();
      for (Eigen::Index row = 0; row < all.cols(); ++row) grams_[row] = all.col(row);
    }
    for (std::size_t k = 0; k < model.flows.size(); ++k) {
      const Flow& flow = model.flows[k];
      const auto inner = static_cast<double>(flow.term.constant_count() - 1);
      const bool recurs =
          SystemPrior::recurs(flow, std::span(model.flows).first(std::min(k, model.own)));
      costs_[k] = (price * (1 + (inner * (k < model.own ? 1 : Tuning::guessed_price)))) -
                  problem.prior.log_mass(flow, problem.scheme_of(system), recurs);
    }
  }

  /// The best that it met, in order, among those whose key is `wanted(key, gain)`.
  std::vector<Proposal> run(std::size_t count, const auto& wanted) {
    Set home(model_->own);
    std::iota(home.begin(), home.end(), 0);
    take(home);
    const double first = score();
    Set current = home;
    double standing = first;
    for (int move = 0; move < Tuning::moves; ++move) {
      if (random_->chance(Tuning::go_home)) std::tie(current, standing) = std::pair(home, first);
      take(move == 0 ? current : thinned(current));
      note();
      if (random_->chance(Tuning::blind_addition)) grow(true);
      while (grow(false)) {
      }
      if (score() > standing + (Tuning::temperature * std::log(random_->uniform())))
        std::tie(current, standing) = std::pair(set_, score());
    }
    std::vector<std::pair<double, const Set*>> order;
    order.reserve(met_.size());
    for (const auto& [set, value] : met_) order.emplace_back(value - first, &set);
    sort_falling(order, [](const auto& entry) { return entry.first; });
    std::vector<Proposal> proposals;
    std::vector<std::uint64_t> keys;
    for (const auto& [gain, set] : order) {
      if (proposals.size() == count) break;
      std::uint64_t sum = 0;
      for (const std::size_t k : *set) sum += model_->flows[k].key();
      const std::uint64_t key = System::key_of(system_->scheme, sum);
      if (std::ranges::count(keys, key) > 0 || !wanted(key, gain)) continue;
      keys.push_back(key);
      take(*set);
      proposals.push_back({solved(), gain});
    }
    return proposals;
  }

 private:
  using Tuning = SubsetTuning;
  using Set = std::vector<std::size_t>;

  const Eigen::VectorXd& gram(Eigen::Index row) {
    if (grams_[row].size() == 0) {
      const Eigen::VectorXd own = model_->design.row(row);
      grams_[row].noalias() = model_->design * own;
    }
    return grams_[row];
  }

  /// One step of Cholesky's method, which leaves the products of what the rows so far cannot
  /// explain.
  void add_row(Eigen::Index row) {
    if (left_[row] < Tuning::collinear) return;
    const Eigen::Index done = std::ssize(rows_);
    if (done == factor_.cols()) factor_.conservativeResize(target_ + 1, (2 * done) + 1);
    auto column = factor_.col(done);
    column = gram(row);
    for (Eigen::Index k = 0; k < done; ++k) column -= factor_(row, k) * factor_.col(k);
    column /= std::sqrt(left_[row]);
    left_ -= column.array().square();
    along_ -= column[target_] * column.array();
    rows_.push_back(row);
  }

  void add(std::size_t flow) {
    for (Eigen::Index row = model_->first_rows[flow]; row < model_->first_rows[flow + 1]; ++row)
      add_row(row);
    set_.insert(std::ranges::upper_bound(set_, flow), flow);
    cost_ += costs_[flow] - log_orders(flow);
    for (std::size_t hole = 0; hole < max_holes; ++hole)
      terms_[hole] += model_->flows[flow].signs[hole] != 0 ? 1 : 0;
  }

  void take(const Set& set) {
    left_ = (model_->lengths > 0).cast<double>();
    along_ = gram(target_);
    rows_.clear();
    set_.clear();
    terms_ = {};
    cost_ = 0;
    for (Eigen::Index row = 0; row < model_->first_rows[0]; ++row) add_row(row);
    for (const std::size_t flow : set) add(flow);
  }

  /// What one more flow adds through the orders of the terms, and by filling an empty hole.
  [[nodiscard]] double log_orders(std::size_t flow) const {
    static const auto logs = [] {
      std::array<double, Tuning::most_flows + 2> all{-std::log(SystemPrior::empty_hole)};
      for (std::size_t m = 1; m < all.size(); ++m) all[m] = std::log(static_cast<double>(m + 1));
      return all;
    }();
    double sum = 0;
    for (std::size_t hole = 0; hole < holes(); ++hole)
      sum +=
          model_->flows[flow].signs[hole] != 0 ? logs[std::min(terms_[hole], logs.size() - 1)] : 0;
    return sum;
  }

  [[nodiscard]] std::size_t holes() const { return problem_->scheme_of(*system_).holes.size(); }
  [[nodiscard]] double half_count() const { return model_->observations / 2; }
  [[nodiscard]] double score() const {
    return (-half_count() * std::log(std::max(left_[target_], Tuning::least_squares))) - cost_;
  }
  void note() { met_.emplace(set_, score()); }

  Set thinned(Set set) {
    if (random_->chance(Tuning::whole_hole)) {
      const std::size_t hole = random_->below(holes());
      std::erase_if(set, [&](std::size_t k) { return model_->flows[k].signs[hole] != 0; });
      return set;
    }
    if (set.empty()) return set;
    // Flows of one hole make up for one another.
    const auto signs = model_->flows[algebra::take(set, random_->below(set.size()))].signs;
    while (!set.empty() && random_->chance(Tuning::drop_another)) {
      std::size_t k = random_->below(set.size());
      if (model_->flows[set[k]].signs != signs) k = random_->below(set.size());
      algebra::take(set, k);
    }
    return set;
  }

  /// Adds the best flow, and notes the runner-up. Returns whether the score rose. A `blind`
  /// addition goes by the prior, since two terms may help only together.
  bool grow(bool blind) {
    if (set_.size() >= Tuning::most_flows || 2 * std::ssize(rows_) >= model_->design.cols())
      return false;
    const double squares = std::max(left_[target_], Tuning::least_squares);
    gains_ = -half_count() * (1 - (along_.square() / (left_.max(Tuning::collinear) * squares)))
                                 .max(Tuning::least_squares / squares)
                                 .log();
    std::array<std::pair<double, std::size_t>, 2> best{{{-infinity, 0}, {-infinity, 0}}};
    for (std::size_t k = 0; k < model_->flows.size(); ++k) {
      const Eigen::Index row = model_->first_rows[k];
      if (left_[row] < Tuning::collinear) continue;
      const double rise = blind ? -costs_[k] - std::log(-std::log(random_->uniform()))
                                : gains_[row] - costs_[k] + log_orders(k);
      if (rise > best[1].first) best[1] = {rise, k};
      if (rise > best[0].first) std::swap(best[0], best[1]);
    }
    for (const auto& [rise, flow] : best) {
      if (blind || rise == -infinity) break;
      Set other = set_;
      other.insert(std::ranges::upper_bound(other, flow), flow);
      met_.emplace(std::move(other), score() + rise);
    }
    if (best[0].first == -infinity || (!blind && best[0].first <= 0)) return false;
    add(best[0].second);
    note();
    return true;
  }

  /// The system of the present set, with the constants that the linear model gives it.
  [[nodiscard]] System solved() const {
    Eigen::ArrayXd values = Eigen::ArrayXd::Zero(target_);
    for (Eigen::Index k = std::ssize(rows_) - 1; k >= 0; --k) {
      double rest = factor_(target_, k);
      for (Eigen::Index later = k + 1; later < std::ssize(rows_); ++later)
        rest -= factor_(rows_[later], k) * values[rows_[later]];
      values[rows_[k]] = rest / factor_(rows_[k], k);
    }
    for (const Eigen::Index row : rows_)
      values[row] *= model_->lengths[target_] / model_->lengths[row];
    const auto moved = [](double value, double change) {
      const double most = Tuning::most_change * std::abs(value);
      return value + std::clamp(change, -most, most);
    };
    System system{system_->scheme, system_->given};
    for (std::size_t k = 0; k < system.given.size(); ++k) {
      const ConstantPrior& prior = problem_->scheme_of(system).constants[k].prior;
      system.given[k] = std::clamp(moved(system.given[k], values[k]), prior.lower, prior.upper);
    }
    for (const std::size_t k : set_) {
      Flow& flow = system.flows.emplace_back(model_->flows[k]);
      std::vector<double> constants = flow.term.constants();
      const Eigen::Index first = model_->first_rows[k];
      for (Eigen::Index j = 1; first + j < model_->first_rows[k + 1] && values[first] != 0; ++j)
        constants[j] = moved(constants[j], values[first + j] * constants[0] / values[first]);
      constants[0] = values[first];
      flow.term.set_constants(constants);
    }
    return system;
  }

  const RateProblem* problem_;
  const System* system_;
  const LinearModel* model_;
  Random* random_;
  Eigen::Index target_;
  std::vector<Eigen::VectorXd> grams_;  ///< each row's products with all, once they were needed
  std::vector<double> costs_;           ///< by flow
  std::map<Set, double> met_;

  Set set_;
  std::vector<Eigen::Index> rows_;  ///< of the factor's columns
  std::array<std::size_t, max_holes> terms_{};
  double cost_ = 0;
  Eigen::MatrixXd factor_;
  Eigen::ArrayXd left_;   ///< each row's squared length
  Eigen::ArrayXd along_;  ///< and its product with the target
  Eigen::ArrayXd gains_;
};

}  // namespace sympost::detail
