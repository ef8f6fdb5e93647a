#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <sympost/core/number_text.hpp>
#include <sympost/core/read_number.hpp>
#include <sympost/formula/formula.hpp>
#include <sympost/model/dataset.hpp>
#include <vector>

namespace sympost::detail {

/// The terms of a long sum over a table's columns, each with a constant of its own.
class Design {
 public:
  enum class Kind : std::uint8_t {
    linear,
    logarithmic,  ///< in the inputs that are positive
    surface,      ///< both, and squares, cubes, products, and slopes that differ by level
  };

  /// A term is the product of its factors; that without any is the intercept.
  struct Term {
    std::vector<std::size_t> factors;
    std::size_t block = 0;
    double scale = 1;  ///< by which its column is divided
  };
  /// A term that has a column for each level, from `first` on.
  struct LevelTerm {
    std::size_t category;
    std::size_t term;
    std::size_t block;
    Eigen::Index first = 0;
  };

  /// Blocks are left out, from the last, where there would be more than `most_columns`.
  Design(const Dataset& data, Kind kind, std::size_t most_columns)
      : data_(&data), room_(most_columns) {
    add_block({{}});
    for (Eigen::Index j = 0; j < data.x.cols(); ++j) add_factors(j, kind);
    const std::size_t count = factors_.size();
    add_block(single(0, count, 1));
    for (std::size_t c = 0; c < data.categories.size(); ++c) add_levels(c, 0, 1);
    complete_ = terms_.size() == count + 1 && level_terms_.size() == data.categories.size();
    if (kind != Kind::surface || !complete_) return;
    factors_.insert(factors_.end(), other_factors_.begin(), other_factors_.end());
    add_block(single(count, factors_.size(), 1));
    add_block(single(0, count, 2));
    add_block(single(0, count, 3));
    std::vector<std::vector<std::size_t>> pairs;
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = a + 1; b < count; ++b) pairs.push_back({a, b});
    }
    add_block(pairs);
    for (std::size_t c = 0; c < data.categories.size(); ++c) add_levels(c, 1, count + 1);
  }

  /// Whether there was room for every input and category.
  [[nodiscard]] bool complete() const { return complete_; }
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] const std::vector<LevelTerm>& level_terms() const { return level_terms_; }
  [[nodiscard]] bool uses(const Term& term, std::size_t input) const {
    return std::ranges::any_of(term.factors, [&](auto f) { return factors_[f].input == input; });
  }

  /// First the terms', then the levels'. It also lists their blocks.
  Eigen::MatrixXd columns(std::vector<std::size_t>& blocks) {
    const Eigen::Index rows = data_->y.size();
    Eigen::MatrixXd all = Eigen::MatrixXd::Zero(rows, static_cast<Eigen::Index>(width_));
    for (Term& term : terms_) {
      auto column = all.col(std::ssize(blocks)).setOnes();
      for (const std::size_t f : term.factors) column.array() *= factors_[f].values.array();
      const double sd = std::sqrt((column.array() - column.mean()).square().mean());
      column /= term.scale = std::isnormal(sd) ? sd : 1;
      blocks.push_back(term.block);
    }
    for (LevelTerm& by_level : level_terms_) {
      by_level.first = std::ssize(blocks);
      blocks.resize(blocks.size() + data_->categories[by_level.category].levels.size(),
                    by_level.block);
      for (Eigen::Index i = 0; i < rows; ++i) {
        const auto level = static_cast<Eigen::Index>(data_->levels(i, by_level.category));
        all(i, by_level.first + level) = all(i, by_level.term);
      }
    }
    return all;
  }

  /// With these coefficients of the columns.
  [[nodiscard]] std::vector<Node> code(const Eigen::VectorXd& weights) const {
    std::vector<Node> code;
    for (Eigen::Index k = 0; const Term& term : terms_) {
      code.push_back(Node::constant(weights[k] / term.scale));
      for (auto f = term.factors.begin(); f != term.factors.end();) {
        const auto power = std::count(f, term.factors.end(), *f);
        code.insert(code.end(), factors_[*f].code.begin(), factors_[*f].code.end());
        if (power > 1)
          code.insert(code.end(), {Node::number(static_cast<double>(power)), {Op::power}});
        code.push_back({Op::multiply});
        f += power;
      }
      if (k++ > 0) code.push_back({Op::add});
    }
    return code;
  }

 private:
  /// An input or a function of it, less a round number near its mean.
  struct Centred {
    std::size_t input;
    std::vector<Node> code;
    Eigen::VectorXd values;
    bool binary = false;

    [[nodiscard]] double skewness() const {
      const Eigen::ArrayXd deviations = values.array() - values.mean();
      return std::abs(deviations.cube().mean()) / std::pow(deviations.square().mean(), 1.5);
    }
  };

  [[nodiscard]] Centred centred(Eigen::Index input, std::optional<Op> function) const {
    Centred factor{static_cast<std::size_t>(input), {Node::variable(input)}, data_->x.col(input)};
    if (function) factor.code.push_back({*function});
    for (double& v : factor.values)
      v = !function ? v : function == Op::log ? std::log(v) : std::sqrt(v);
    const double low = factor.values.minCoeff();
    const double high = factor.values.maxCoeff();
    factor.binary =
        std::ranges::all_of(factor.values, [&](double v) { return v == low || v == high; });
    double centre = factor.values.mean();
    const double digits = std::ceil(std::log10(std::abs(centre) / (high - low))) + 2;
    read_number(number_text(centre, static_cast<int>(std::clamp(digits, 1.0, 17.0))), centre);
    factor.values.array() -= centre;
    factor.code.insert(factor.code.end(),
                       {Node::number(std::abs(centre)), {centre < 0 ? Op::add : Op::subtract}});
    return factor;
  }

  /// A surface builds on whichever of an input and its logarithm or root is less skewed.
  void add_factors(Eigen::Index input, Kind kind) {
    const double least = data_->x.col(input).minCoeff();
    if (least == data_->x.col(input).maxCoeff()) return;
    const bool logarithm = kind == Kind::logarithmic && least > 0;
    factors_.push_back(centred(input, logarithm ? std::optional(Op::log) : std::nullopt));
    if (kind != Kind::surface || least < 0 || factors_.back().binary) return;
    other_factors_.push_back(centred(input, least > 0 ? Op::log : Op::sqrt));
    if (other_factors_.back().skewness() < factors_.back().skewness())
      std::swap(other_factors_.back(), factors_.back());
  }

  /// A column of two values has no powers.
  [[nodiscard]] std::vector<std::vector<std::size_t>> single(std::size_t begin, std::size_t end,
                                                             std::size_t power) const {
    std::vector<std::vector<std::size_t>> terms;
    for (std::size_t f = begin; f < end; ++f) {
      if (power == 1 || !factors_[f].binary) terms.emplace_back(power, f);
    }
    return terms;
  }

  bool reserve(std::size_t columns) {
    if (columns == 0 || width_ + columns > room_) return false;
    width_ += columns;
    ++blocks_;
    return true;
  }

  void add_block(const std::vector<std::vector<std::size_t>>& terms) {
    constexpr std::size_t most_terms = 150;
    if (terms_.size() + terms.size() > most_terms || !reserve(terms.size())) return;
    for (const auto& factors : terms) terms_.push_back({factors, blocks_ - 1});
  }

  void add_levels(std::size_t category, std::size_t begin, std::size_t end) {
    if (!reserve((end - begin) * data_->categories[category].levels.size())) return;
    for (std::size_t term = begin; term < end; ++term)
      level_terms_.push_back({category, term, blocks_ - 1});
  }

  const Dataset* data_;
  std::size_t room_;
  std::size_t width_ = 0;
  std::size_t blocks_ = 0;
  bool complete_ = false;
  std::vector<Centred> factors_;
  std::vector<Centred> other_factors_;
  std::vector<Term> terms_;
  std::vector<LevelTerm> level_terms_;
};

}  // namespace sympost::detail
