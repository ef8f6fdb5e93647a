#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <sympost/model/problem.hpp>
#include <sympost/model/units/units.hpp>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/families/families.hpp>
#include <sympost/posterior/tables/design.hpp>
#include <sympost/posterior/tables/ridge.hpp>
#include <vector>

// Many tables hold many small effects and no short formula. For them the prior has long sums too,
// whose terms share their prior variances, so that the tenth small effect is cheap.
namespace sympost::detail {

struct TableTuning {
  static constexpr std::size_t fewest_columns = 3;  ///< inputs and categories
  static constexpr std::size_t fewest_rows = 50;
  static constexpr double most_coefficients = 400;
  static constexpr double most_products = 1e9;  ///< rows times squared terms
  static constexpr double most_cells = 1e7;
  /// A formula whose errors are so many times smaller than a linear fit's is beyond a surface.
  static constexpr double out_of_reach = 8;
  /// In nats, and one more for each column, so that a law as good stays ahead.
  static constexpr double price = 8;

  static std::size_t room(const Dataset& data) {
    const auto rows = static_cast<double>(data.rows());
    return static_cast<std::size_t>(
        std::min({most_coefficients, std::sqrt(most_products / rows), most_cells / rows}));
  }
};

/// Only for tables of several columns, with rows to spare.
inline Baselines baselines_of(const Dataset& data) {
  Baselines errors;
  if (data.names.size() + data.categories.size() < TableTuning::fewest_columns) return errors;
  for (const Design::Kind kind : {Design::Kind::linear, Design::Kind::logarithmic}) {
    const bool logarithmic = kind == Design::Kind::logarithmic;
    Design design(data, kind, std::min(TableTuning::room(data), data.rows() / 2));
    if (!design.complete() || (logarithmic && data.y.minCoeff() <= 0)) break;
    std::vector<std::size_t> blocks;
    const Eigen::MatrixXd columns = design.columns(blocks);
    Ridge ridge(columns, std::move(blocks));
    ridge.fit(logarithmic ? data.y.array().log().matrix().eval() : data.y, false);
    const Eigen::VectorXd means =
        logarithmic ? ridge.means().array().exp().matrix().eval() : ridge.means();
    (logarithmic ? errors.log_linear : errors.linear) =
        std::sqrt((data.y - means).array().square().mean());
  }
  return errors;
}

/// Fits a response surface to the target under even noise, and to its logarithm under lognormal.
class SurfaceFitter {
 public:
  explicit SurfaceFitter(const Problem& problem)
      : problem_(&problem),
        design_(problem.data(), Design::Kind::surface, TableTuning::room(problem.data())) {}

  /// They come with the built-in catalogue, where nothing else is known of the formula or the rows.
  static bool suit(const Problem& problem) {
    const Dataset& data = problem.data();
    const Scoring& scoring = problem.scorer().scoring();
    const Expertise* expertise = problem.prior().expertise();
    return expertise != nullptr && expertise->choice != 0 &&
           problem.prior().stated_max_rules() == 0 &&
           problem.prior().given_grammar().source() == default_grammar_name &&
           scoring.forward.direct() &&
           scoring.constraints.size() == (units_of(scoring) != nullptr ? 1U : 0U) &&
           scoring.evidence.target<EmpiricalGPrior>() != nullptr &&
           data.rows() >= TableTuning::fewest_rows &&
           data.sigma.size() + data.x_sigma.size() == 0 &&
           std::ranges::none_of(data.categories, &Category::group);
  }

  std::vector<Family> run() && {
    std::vector<Family> families;
    if (!design_.complete()) return families;
    std::vector<std::size_t> blocks;
    const Eigen::MatrixXd columns = design_.columns(blocks);
    Ridge ridge(columns, std::move(blocks));
    const Eigen::VectorXd& y = problem_->data().y;
    for (const Variant& variant : problem_->scorer().variants()) {
      const NoiseKind kind = problem_->scorer().likelihood(variant).kind;
      if (kind != NoiseKind::gaussian && (kind != NoiseKind::lognormal || y.minCoeff() <= 0))
        continue;
      ridge.fit(kind == NoiseKind::lognormal ? y.array().log().matrix().eval() : y, true);
      families.push_back(family_of(ridge, variant, kind == NoiseKind::lognormal));
    }
    std::erase_if(families,
                  [](const Family& family) { return !std::isfinite(family.log_posterior()); });
    return families;
  }

 private:
  [[nodiscard]] Family family_of(const Ridge& ridge, const Variant& variant,
                                 bool logarithmic) const {
    const Dataset& data = problem_->data();
    const Scoring& scoring = problem_->scorer().scoring();
    std::vector<Node> code = design_.code(ridge.weights());
    if (logarithmic) code.push_back({Op::exp});
    Family family;
    family.formula = Formula(std::move(code));
    family.log_prior =
        -TableTuning::price - static_cast<double>(data.names.size() + data.categories.size());
    Score& score =
        family.score = {.noise = std::sqrt(ridge.variance()),
                        .rank = static_cast<std::uint32_t>(std::ceil(ridge.freedom_taken())),
                        .variant = variant};
    const WeightedLikelihood& part = scoring.likelihood.parts()[variant.likelihood];
    score.log_likelihood = ridge.log_likelihood() +
                           std::log(part.probability * (1 - part.stray_probability)) -
                           (logarithmic ? data.y.array().log().sum() : 0);
    const double signal = logarithmic ? static_cast<double>(data.rows()) : data.y.squaredNorm();
    score.log_evidence = scoring.evidence({.rows = data.rows(),
                                           .rank = 1,
                                           .log_likelihood = score.log_likelihood,
                                           .signal = signal / ridge.variance()});
    score.levels = levels_of(ridge);
    family.surface = std::make_shared<const SurfaceFit>(
        SurfaceFit{covariance_of(ridge, family), inputs_of(ridge)});
    return family;
  }

  [[nodiscard]] Eigen::Index level_count(std::size_t category) const {
    return std::ssize(problem_->data().categories[category].levels);
  }

  void list_columns(const Design::LevelTerm& by_level, std::vector<Eigen::Index>& columns) const {
    for (Eigen::Index g = 0; g < level_count(by_level.category); ++g)
      columns.push_back(by_level.first + g);
  }

  [[nodiscard]] LevelValues levels_of(const Ridge& ridge) const {
    LevelValues levels;
    for (std::size_t c = 0; c < problem_->data().categories.size(); ++c) {
      std::vector<Eigen::Index> columns;
      for (const Design::LevelTerm& by_level : design_.level_terms()) {
        if (by_level.category != c) continue;
        list_columns(by_level, columns);
        const double scale = design_.terms()[by_level.term].scale;
        const Eigen::VectorXd offsets =
            ridge.weights().segment(by_level.first, level_count(c)) / scale;
        levels.offsets.push_back({static_cast<std::uint16_t>(c),
                                  static_cast<std::uint16_t>(by_level.term),
                                  ridge.ratio(by_level.first) / (scale * scale),
                                  false,
                                  {offsets.begin(), offsets.end()}});
      }
      levels.matters.push_back(ridge.probability_of(columns));
    }
    return levels;
  }

  [[nodiscard]] std::vector<double> inputs_of(const Ridge& ridge) const {
    std::vector<double> probabilities;
    for (std::size_t j = 0; j < problem_->data().names.size(); ++j) {
      std::vector<Eigen::Index> columns;
      for (Eigen::Index k = 0; k < std::ssize(design_.terms()); ++k) {
        if (design_.uses(design_.terms()[k], j)) columns.push_back(k);
      }
      for (const Design::LevelTerm& by_level : design_.level_terms()) {
        if (design_.uses(design_.terms()[by_level.term], j)) list_columns(by_level, columns);
      }
      probabilities.push_back(columns.empty() ? 0 : ridge.probability_of(columns));
    }
    return probabilities;
  }

  /// Of the constants at one level, or without one of the typical ones.
  [[nodiscard]] Eigen::MatrixXd root_of(const Ridge& ridge, std::size_t category,
                                        std::optional<Eigen::Index> level) const {
    const Eigen::Index count = std::ssize(design_.terms());
    Eigen::MatrixXd parts = ridge.root().leftCols(count);
    for (const Design::LevelTerm& by_level : design_.level_terms()) {
      if (level && by_level.category == category)
        parts.col(by_level.term) += ridge.root().col(by_level.first + *level);
    }
    Eigen::MatrixXd covariance = Eigen::MatrixXd::Zero(count, count);
    for (Eigen::Index b = 0; b < count; ++b) {
      for (Eigen::Index a = b; a < count; ++a) covariance(a, b) = parts.col(a).dot(parts.col(b));
    }
    Eigen::MatrixXd root = lower_root(std::move(covariance));
    for (Eigen::Index k = 0; k < count; ++k)
      root.row(k) *= std::sqrt(ridge.variance()) / design_.terms()[k].scale;
    return root;
  }

  [[nodiscard]] ConstantCovariance covariance_of(const Ridge& ridge, const FormulaFits& fit) const {
    ConstantCovariance covariance{root_of(ridge, 0, std::nullopt),
                                  std::vector(design_.terms().size(), true)};
    covariance.by_level = fit.score.levels.table(fit.formula.constants(), fit.score.noise);
    covariance.by_level.base_root = covariance.root;
    for (LevelConstants& part : covariance.by_level.categories) {
      for (Eigen::Index g = 0; g < level_count(part.category); ++g)
        part.roots.push_back(root_of(ridge, part.category, g));
      part.roots.push_back(covariance.root);
    }
    return covariance;
  }

  const Problem* problem_;
  Design design_;
};

}  // namespace sympost::detail
