#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/category.hpp>
#include <sympost/model/levels/level_fit.hpp>
#include <vector>

namespace sympost::detail {

/// Each constant is shared by a category's levels, or differs among them.
class HiddenLevels {
 public:
  static constexpr bool plain = false;

  HiddenLevels(const Sharing& sharing, const Vocabulary& vocabulary)
      : rules_(vocabulary.constants().size() + 1) {
    const auto set = [&](const std::string& name, SharingRule rule) {
      const std::size_t id = vocabulary.find_constant(name);
      require(id != 0, in_quotes(name) +
                           " is to be shared or separate, but no template, grammar or scored "
                           "formula has a constant of that name; for those of a catalogue's "
                           "model, score it by its name, or write it as a --template");
      require(rules_[id] == SharingRule::by_evidence || rules_[id] == rule,
              in_quotes(name) + " cannot be both shared and separate");
      rules_[id] = rule;
    };
    for (const std::string& name : sharing.shared) set(name, SharingRule::shared);
    for (const std::string& name : sharing.separate) set(name, SharingRule::separate);
  }

  FitSummary converge(const FitTask& task, Formula& formula, Score& score) const {
    LevelFit levels(task.fit, formula, score, rules_of(formula));
    const FitSummary summary = levels.converge(task.effort, score);
    formula.set_constants(levels.values());
    return summary;
  }

  std::span<const double> residuals(VariantFit& fit, const Formula& formula,
                                    const Score& score) const {
    LevelFit(fit, formula, score, rules_of(formula)).predict();
    return fit.linked_residuals();
  }

  ConstantCovariance covariance(VariantFit& fit, const Formula& formula, const Score& score) const {
    LevelFit levels(fit, formula, score, rules_of(formula));
    levels.predict();
    levels.reduce();
    std::vector<LevelSystem>& systems = fit.space().levels.systems;
    const auto from = [&](const LevelSystem& system, bool pooled) {
      return covariance_of(system.precision_root(pooled) / score.noise, formula,
                           fit.space().priors);
    };
    ConstantCovariance result = from(systems[0], true);
    ByLevel table = score.levels.table(formula.constants(), score.noise);
    leave_logarithms(result.root, formula, score);
    table.base_root = result.root;
    for (LevelConstants& part : table.categories) {
      LevelSystem& system = systems[part.category];
      ConstantCovariance own = from(system, false);
      for (std::size_t g = 0; g < system.levels(); ++g) {
        Eigen::MatrixXd root = system.root_of(g, own.root, score.noise);
        leave_logarithms(root, formula, score, g);
        part.roots.push_back(std::move(root));
      }
      leave_logarithms(own.root, formula, score);
      narrow_separate(own.root, part, score);
      part.roots.push_back(own.root);
      if (&part == table.categories.data()) {
        result = std::move(own);
      } else {
        widen(result.root, own.root, table.base_root);
      }
    }
    result.by_level = std::move(table);
    return result;
  }

 private:
  [[nodiscard]] std::vector<SharingRule> rules_of(const Formula& formula) const {
    std::vector<SharingRule> rules;
    for (const Node& node : formula.constant_nodes()) rules.push_back(rules_[node.name]);
    return rules;
  }

  static ConstantCovariance covariance_of(const Eigen::MatrixXd& triangle, const Formula& formula,
                                          std::span<const ConstantPrior> priors) {
    constexpr double normal_equations = 1e-7;
    const Eigen::Index count = triangle.cols();
    const std::vector<double> values = formula.constants();
    InformationRoot root{Eigen::MatrixXd::Zero(2 * count, count), {}, normal_equations};
    root.columns.topRows(count) = triangle;
    for (Eigen::Index k = 0; k < count; ++k) {
      if (!priors.empty()) root.columns(count + k, k) = priors[k].slope(values[k]);
      root.lengths.push_back(root.columns.col(k).hypotNorm());
    }
    return constant_covariance(std::move(root), values, priors);
  }

  /// From the root of the fit's own parameters to that of the constants, at a level or typical.
  static void leave_logarithms(Eigen::MatrixXd& root, const Formula& formula, const Score& score,
                               std::optional<std::size_t> level = {}) {
    std::vector<double> values = formula.constants();
    const Eigen::Index count = std::ssize(values);
    if (root.cols() == 0) return root.resize(count, 0);
    for (const LevelOffsets& one : score.levels.offsets) {
      const double offset = level && *level < one.values.size() ? one.values[*level] : 0;
      if (one.slot < values.size() && one.logarithmic) {
        root.row(one.slot) *= values[one.slot] *= std::exp(offset);
      } else if (one.slot < values.size()) {
        values[one.slot] += offset;
      } else if (level) {
        for (const std::size_t k : score.levels.amplitudes)
          root.row(k) = std::exp(offset) * (root.row(k) + (values[k] * root.row(count)));
      }
    }
    root.conservativeResize(count, Eigen::NoChange);
  }

  /// The typical value of a separate constant is the levels' mean, with that mean's standard error.
  static void narrow_separate(Eigen::MatrixXd& root, const LevelConstants& part,
                              const Score& score) {
    for (const LevelOffsets& one : score.levels.offsets) {
      if (!one.separate || one.category != part.category || root.cols() == 0) continue;
      const double sd = root.row(one.slot).hypotNorm();
      if (sd > 0) root.row(one.slot) *= part.spread[one.slot] / std::sqrt(one.values.size()) / sd;
    }
  }

  /// Adds to each constant's variance what a further category has beyond the base.
  static void widen(Eigen::MatrixXd& root, const Eigen::MatrixXd& further,
                    const Eigen::MatrixXd& base) {
    for (Eigen::Index k = 0; k < root.rows() && root.cols() > 0; ++k) {
      const double more = further.row(k).squaredNorm() - base.row(k).squaredNorm();
      if (more > 0 && root.row(k).squaredNorm() > 0)
        root.row(k) *= std::sqrt(1 + (more / root.row(k).squaredNorm()));
    }
  }

  std::vector<SharingRule> rules_;  ///< by `Node::name`
};

static_assert(HiddenValues<HiddenLevels>);

}  // namespace sympost::detail
