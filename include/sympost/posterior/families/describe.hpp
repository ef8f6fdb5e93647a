#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <memory>
#include <span>
#include <sympost/core/parallel.hpp>
#include <sympost/core/ranking.hpp>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/model/units/units.hpp>
#include <sympost/posterior/families/families.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <sympost/posterior/test_errors.hpp>
#include <utility>
#include <vector>

// From families with their scores to what a user reads.
namespace sympost::detail {

inline void give_model_names(FittedFormula& fitted, const std::vector<std::string>& names) {
  if (names.empty()) return;
  fitted.name = names[0];
  fitted.synonyms.assign(names.begin() + 1, names.end());
}

/// Fills in a formula's text, error and uncertainty. Give each thread its own.
class FormulaDescriber {
 public:
  FormulaDescriber(const Problem& problem, std::shared_ptr<const Vocabulary> vocabulary)
      : problem_(&problem),
        vocabulary_(std::move(vocabulary)),
        predictions_(problem.scorer().scoring().forward, vocabulary_->operators()),
        evaluator_(vocabulary_->operators()),
        categories_(std::make_shared<const std::vector<Category>>(problem.data().categories)) {}

  FittedFormula operator()(const Family& family, double log_total, bool with_covariance) {
    FittedFormula fitted = describe(family, family, log_total, with_covariance);
    fitted.probability = std::exp(family.log_posterior() - log_total);
    fitted.log_evidence = family.log_evidence();
    for (const FormulaFits::Other& other : family.others) {
      if (with_covariance &&
          other.score.log_evidence > fitted.log_evidence + std::log(least_share)) {
        fitted.alternatives.push_back(
            describe(family, *family.under(other.score.variant), log_total, true));
      }
    }
    return fitted;
  }

 private:
  /// Of a formula's probability, below which a variant is counted with the leading one.
  static constexpr double least_share = 0.01;
  static constexpr int finishing_steps = 3;

  /// The leading variant of `fit`.
  FittedFormula describe(const Family& family, const FormulaFits& fit, double log_total,
                         bool with_covariance) {
    const Score& score = fit.score;
    const double freedom =
        std::max(1.0, static_cast<double>(problem_->data().rows() - score.variant.strays.size()) -
                          score.rank - score.levels.freedom_taken);
    FittedFormula fitted{
        .probability = std::exp(family.log_prior + score.log_evidence - log_total),
        .log_prior = family.log_prior,
        .log_evidence = score.log_evidence,
        .size = family.formula.size(),
        .spellings = family.members.size(),
        .noise = score.noise,
        .degrees = problem_->scorer().noise_known(score.variant) ? infinity : freedom,
        .formula = fit.formula,
        .vocabulary = vocabulary_,
        .forward = problem_->scorer().scoring().forward,
        .noise_model = score.variant.likelihood,
        .strays = score.variant.strays};
    fitted.reach = student_quantile(fitted.degrees, 0.975);
    fitted.categories = categories_;
    fitted.by_level = score.levels.table(fitted.formula.constants(), score.noise);
    if (score.finite()) {
      const Dataset& data = problem_->data();
      fitted.rmse = root_mean_square(fitted.by_level.empty() ? residuals(fitted.formula)
                                                             : data.y - fitted.on(data));
    }
    std::vector<bool> identified(fitted.formula.constant_count(), false);
    if (with_covariance && score.finite()) {
      fitted.covariance_root.emplace();
      if (!identified.empty()) {
        auto covariance = family.surface
                              ? family.surface->covariance
                              : problem_->scorer().covariance(fitted.formula, score, space_);
        const bool finite = covariance.root.allFinite();
        *fitted.covariance_root = covariance.root.leftCols(finite ? covariance.root.cols() : 0);
        if (finite) identified = std::move(covariance.identified);
        if (!fitted.by_level.empty())
          fitted.by_level = without_unknown_errors(std::move(covariance.by_level));
      }
      if (stopped_at_floor(score))
        finish_exact_fit(fitted, *problem_->scorer().likelihood(score.variant).link);
    }
    list_constants(fitted, identified);
    if (!family.surface) bound_typical_values(fitted, score.levels);
    if (const SampledConstants* sampled = family.sample_of(score.variant);
        sampled && with_covariance)
      use_draws(fitted, *sampled);
    give_own_names(fitted);
    if (family.surface) fitted.name = response_surface_name;
    fitted.text = to_text(fitted.formula, *fitted.vocabulary);
    fitted.form = to_text(fitted.formula, *fitted.vocabulary, {.values = false});
    return fitted;
  }

  static ByLevel without_unknown_errors(ByLevel table) {
    const auto mend = [](Eigen::MatrixXd& root) {
      if (!root.allFinite()) root.resize(root.rows(), 0);
    };
    mend(table.base_root);
    for (LevelConstants& part : table.categories) std::ranges::for_each(part.roots, mend);
    return table;
  }

  /// A listed formula gets a vocabulary of its own, since its constants' names mean nothing in
  /// others.
  void give_own_names(FittedFormula& fitted) const {
    const ExpertPrior::Entry* entry = problem_->prior().experts().find(fitted.formula);
    if (entry == nullptr) return;
    auto own = std::make_shared<Vocabulary>(vocabulary_->without_constants());
    fitted.formula = entry->model.named(fitted.formula, *own,
                                        {problem_->data().target, problem_->data().sigma_name});
    for (std::size_t k = 0; k < fitted.constants.size(); ++k)
      fitted.constants[k].name = own->constants()[k];
    fitted.vocabulary = std::move(own);
    give_model_names(fitted, entry->model.names);
  }

  Eigen::VectorXd residuals(const Formula& formula) { return problem_->data().y - means(formula); }

  Eigen::VectorXd means(const Formula& formula) {
    if (!problem_->scorer().scoring().forward.direct())
      return predictions_(formula, problem_->data().x);
    return evaluator_.values(formula, problem_->scorer().inputs());
  }

  [[nodiscard]] bool stopped_at_floor(const Score& score) const {
    const Scorer& scorer = problem_->scorer();
    const AnyLikelihood& likelihood = scorer.likelihood(score.variant);
    return score.exact && likelihood.link && !likelihood.process &&
           scorer.scoring().constants.empty() && likelihood.has_scale &&
           problem_->data().sigma.size() == 0;
  }

  /// The scorer calls a fit exact at ten digits. Gauss–Newton steps find the remaining ones, and
  /// the noise level and the covariance follow the residuals that are really left.
  void finish_exact_fit(FittedFormula& fitted, const Link& link) {
    const Eigen::VectorXd& y = problem_->data().y;
    Eigen::VectorXd weights = y.unaryExpr([&](double value) { return link.slope(value); });
    for (const std::uint32_t row : fitted.strays) weights[row] = 0;
    const auto weighted = [&](const Eigen::VectorXd& values) -> Eigen::VectorXd {
      return values.cwiseProduct(weights);
    };
    const Eigen::MatrixXd root = *fitted.covariance_root / fitted.noise;
    Eigen::MatrixXd jacobian;
    double error = weighted(residuals(fitted.formula)).norm();
    for (int step = 0; step < finishing_steps && root.size() > 0; ++step) {
      const Eigen::VectorXd left =
          weighted(weighted(y - predictions_(fitted.formula, problem_->data().x, jacobian)));
      const Eigen::VectorXd gradient = jacobian.transpose().lazyProduct(left);
      const Eigen::VectorXd whitened = root.transpose().lazyProduct(gradient);
      std::vector<double> constants = fitted.formula.constants();
      for (Eigen::Index k = 0; k < root.rows(); ++k) constants[k] += root.row(k).dot(whitened);
      Formula moved = fitted.formula;
      moved.set_constants(constants);
      const double next = weighted(residuals(moved)).norm();
      if (!(next < error)) break;
      fitted.formula = std::move(moved);
      error = next;
    }
    fitted.rmse = root_mean_square(residuals(fitted.formula));
    fitted.noise = std::max(error / std::sqrt(fitted.degrees),
                            std::numeric_limits<double>::epsilon() * root_mean_square(weighted(y)));
    *fitted.covariance_root = root * fitted.noise;
  }

  void list_constants(FittedFormula& fitted, const std::vector<bool>& identified) const {
    const auto names = problem_->vocabulary().constant_names(fitted.formula);
    const Units* units = units_of(problem_->scorer().scoring());
    const auto texts =
        units != nullptr ? units->texts(fitted.formula) : std::vector<std::string>(names.size());
    for (const Node& node : fitted.formula.constant_nodes()) {
      FittedConstant& constant = fitted.constants.emplace_back();
      constant = {.name = names[node.index], .value = node.value, .unit = texts[node.index]};
      if (!fitted.covariance_root || !identified[node.index]) continue;
      const double sd = fitted.covariance_root->row(node.index).hypotNorm();
      const double reach = sd * fitted.reach;
      const ConstantPrior prior = problem_->scorer().prior_of(node);
      constant.sd = sd;
      constant.least = prior.lower;
      constant.greatest = prior.upper;
      constant.lower = std::max(node.value - reach, prior.lower);
      constant.upper = std::min(node.value + reach, prior.upper);
    }
  }

  /// One that differs is known only as well as the number of levels tells it, and a lognormal one
  /// keeps its sign.
  void bound_typical_values(FittedFormula& fitted, const LevelValues& levels) const {
    const std::vector<Node> nodes = fitted.formula.constant_nodes();
    for (const LevelOffsets& one : levels.offsets) {
      if (one.slot >= nodes.size() || !fitted.constants[one.slot].sd) continue;
      FittedConstant& constant = fitted.constants[one.slot];
      const double reach =
          *constant.sd * student_quantile(static_cast<double>(one.values.size() - 1), 0.975);
      const Link link{one.logarithmic ? 0 : infinity};
      const ConstantPrior prior = problem_->scorer().prior_of(nodes[one.slot]);
      constant.lower =
          std::max(link.shifted(constant.value, -reach * link.slope(constant.value)), prior.lower);
      constant.upper =
          std::min(link.shifted(constant.value, reach * link.slope(constant.value)), prior.upper);
    }
  }

  /// A less probable formula keeps fewer draws, since predictions pay for each. Chains that
  /// disagree may have stuck, so they can only widen the constants' intervals.
  static void use_draws(FittedFormula& fitted, const SampledConstants& sampled) {
    constexpr double fewest_kept = 64;
    for (Eigen::Index k = 0; FittedConstant & constant : fitted.constants) {
      const Eigen::MatrixXd chains = sampled.draws.coordinate(k++);
      if (sampled.converged()) constant.lower = constant.upper = std::nullopt;
      constant.lower = std::min(constant.lower.value_or(infinity), pooled_quantile(chains, 0.025));
      constant.upper = std::max(constant.upper.value_or(-infinity), pooled_quantile(chains, 0.975));
    }
    if (!sampled.converged()) return;
    const auto& [constants, noise] = sampled.kept;
    const auto all = static_cast<double>(noise.size());
    const auto count = static_cast<Eigen::Index>(
        std::min(all, std::max(fewest_kept, all * std::sqrt(fitted.probability))));
    fitted.sample = {constants.leftCols(count), noise.head(count)};
  }

  const Problem* problem_;
  std::shared_ptr<const Vocabulary> vocabulary_;
  Predictions predictions_;
  Evaluator<double> evaluator_;
  std::shared_ptr<const std::vector<Category>> categories_;
  ScorerWorkspace space_;
};

template <class Item>
void sort_by_posterior(std::vector<Item>& items) {
  sort_falling(items, [](const Item& item) { return item.log_posterior(); });
}

/// How many of the sorted items hold `share` of the probability, within limits.
template <class Item>
std::size_t count_covering(const std::vector<Item>& items, double log_total, double share,
                           std::size_t fewest, std::size_t most) {
  std::size_t count = 0;
  for (double mass = 0; count < std::min(items.size(), most) && (count < fewest || mass < share);) {
    mass += std::exp(items[count++].log_posterior() - log_total);
  }
  return count;
}

/// The most probable family of each size, where it fits better than all smaller ones or is the
/// first of all.
inline std::vector<std::size_t> pareto_front(std::span<const Family> sorted) {
  constexpr double clearly_better = 0.01;  // nats
  std::map<std::size_t, std::size_t> by_size;
  for (std::size_t i = 0; i < sorted.size(); ++i) by_size.emplace(sorted[i].formula.size(), i);
  std::vector<std::size_t> front;
  double best = -infinity;
  for (const auto& [size, index] : by_size) {
    if (index != 0 && !(sorted[index].score.log_likelihood > best + clearly_better)) continue;
    best = std::max(best, sorted[index].score.log_likelihood);
    front.push_back(index);
  }
  return front;
}

/// An input that cancels, as in `x*z/z`, does not count.
inline std::vector<double> input_probabilities_of(std::span<const Family> families,
                                                  std::span<const FittedFormula> listed) {
  std::vector<double> shares(listed[0].vocabulary->columns().size());
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const SurfaceFit* surface = families[i].surface.get();
    const Formula bare = surface != nullptr
                             ? Formula()
                             : algebra::to_formula(algebra::to_sum(listed[i].formula, true));
    for (std::size_t j = 0; j < shares.size(); ++j) {
      const double matters = surface != nullptr ? surface->input_probabilities[j]
                             : bare.uses(j)     ? 1
                                                : 0;
      shares[j] = std::min(1.0, shares[j] + (matters * listed[i].probability));
    }
  }
  return shares;
}

inline std::vector<double> category_probabilities_of(std::span<const Family> families,
                                                     std::span<const FittedFormula> listed) {
  std::vector<double> shares(listed[0].categories->size());
  for (std::size_t i = 0; i < listed.size(); ++i) {
    const std::vector<double>& matters = families[i].score.levels.matters;
    for (std::size_t c = 0; c < matters.size(); ++c)
      shares[c] = std::min(1.0, shares[c] + (matters[c] * listed[i].probability));
  }
  return shares;
}

/// With trials, that of their median number; 0 if there are none.
inline double median_error_bar(const Dataset& data) {
  if (data.trials.size() > 0) return 1 / std::sqrt(median({data.trials.data(), data.rows()}));
  std::vector<double> bars(data.sigma.begin(), data.sigma.end());
  std::ranges::sort(bars);
  return bars.empty() ? 0 : (bars[(bars.size() - 1) / 2] + bars[bars.size() / 2]) / 2;
}

/// Each likelihood's probability, and its level averaged over the formulas.
inline std::vector<NoiseModel> noise_models_of(const Problem& problem,
                                               std::span<const Family> families,
                                               std::span<const FittedFormula> listed) {
  const Dataset& data = problem.data();
  std::vector<NoiseModel> models;
  for (const Variant& variant : problem.scorer().variants()) {
    const AnyLikelihood& likelihood = problem.scorer().likelihood(variant);
    NoiseModel noise{.kind = likelihood.kind,
                     .degrees = likelihood.degrees,
                     .known = data.sigma.size() > 0 || !likelihood.has_scale,
                     .level = 0,
                     .sigma_name = data.sigma_name,
                     .probability = 0};
    noise.counts = likelihood.counts;
    noise.trials_name = data.trials_name;
    noise.link = likelihood.link.value_or(Link());
    if (likelihood.process) noise.process_variance = likelihood.process->covariance(0.5, 0.5);
    if (likelihood.kind == NoiseKind::custom) noise.information = likelihood.information;
    models.push_back(std::move(noise));
  }
  double total = 0;
  const auto add = [&](std::size_t i, const Score& score, double noise) {
    if (!score.finite()) return;
    const double mass =
        listed[i].probability * std::exp(score.log_evidence - listed[i].log_evidence);
    models[score.variant.likelihood].probability += mass;
    models[score.variant.likelihood].level += mass * noise;
    total += mass;
  };
  for (std::size_t i = 0; i < listed.size(); ++i) {
    add(i, families[i].score, listed[i].noise);
    for (const FormulaFits::Other& other : families[i].others)
      add(i, other.score, other.score.noise);
  }
  const double bar = median_error_bar(data);
  for (NoiseModel& noise : models) {
    noise.level = bar > 0                 ? bar
                  : noise.counts          ? 1
                  : noise.probability > 0 ? noise.level / noise.probability
                                          : 0;
    noise.probability /= total;
  }
  return models;
}

inline std::vector<Outlier> outliers_of(const Dataset& data, std::span<const Family> families) {
  constexpr double least_probability = 0.05;
  double log_total = -infinity;
  for (const Family& family : families) log_total = log_add(log_total, family.log_posterior());
  std::map<std::size_t, double> by_line;
  for (const Family& family : families) {
    const auto add = [&](const Score& score) {
      const double probability = std::exp(family.log_prior + score.log_evidence - log_total);
      for (const std::uint32_t row : score.variant.strays) by_line[data.line(row)] += probability;
    };
    add(family.score);
    for (const FormulaFits::Other& other : family.others) add(other.score);
  }
  std::vector<Outlier> outliers;
  for (const auto& [line, probability] : by_line) {
    if (probability >= least_probability) outliers.push_back({line, std::min(probability, 1.0)});
  }
  return outliers;
}

/// Without the names that stand in for those of a catalogue's constants.
inline std::shared_ptr<const Vocabulary> shown_vocabulary(const Vocabulary& all) {
  auto shown = std::make_shared<Vocabulary>(all.columns(), all.operators());
  for (const std::string& name : all.constants()) {
    if (!name.starts_with(BoundModel::hidden_mark)) shown->add_constant(name);
  }
  return shown;
}

/// All of a posterior but its diagnostics. It lists the first `listed` of the sorted families.
inline Posterior::Contents describe_families(const Problem& problem,
                                             const std::vector<Family>& families, double log_total,
                                             std::size_t listed, std::size_t with_covariance,
                                             int threads) {
  Posterior::Contents contents{.vocabulary = shown_vocabulary(problem.vocabulary()),
                               .target = problem.data().target};
  const std::vector<std::size_t> front = pareto_front(families);
  std::vector<FittedFormula> described(std::max(listed, std::ranges::max(front) + 1));
  std::vector describers(thread_count(threads), FormulaDescriber(problem, contents.vocabulary));
  parallel_for(described.size(), threads, [&](std::size_t i) {
    const bool on_front = std::ranges::find(front, i) != front.end();
    if (i >= listed && !on_front) return;
    described[i] = describers[thread_number()](
        families[i], log_total,
        i < with_covariance || (on_front && problem.data().categories.empty()));
  });
  for (const std::size_t i : front) contents.front.push_back(described[i]);
  described.resize(listed);
  contents.formulas = std::move(described);
  contents.input_probabilities = input_probabilities_of(families, contents.formulas);
  contents.categories = contents.formulas[0].categories;
  contents.category_probabilities = category_probabilities_of(families, contents.formulas);
  contents.noise_models = noise_models_of(problem, families, contents.formulas);
  contents.outliers = outliers_of(problem.data(), std::span(families).first(listed));
  for (const auto column : problem.data().x.colwise())
    contents.input_ranges.emplace_back(column.minCoeff(), column.maxCoeff());
  contents.diagnostics.rows = problem.data().rows();
  contents.diagnostics.notes = problem.data().notes;
  contents.diagnostics.warnings = problem.data().warnings;
  return contents;
}

}  // namespace sympost::detail
