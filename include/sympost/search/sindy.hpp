#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <sympost/search/baselines/library.hpp>
#include <sympost/search/baselines/stlsq.hpp>
#include <sympost/search/engine.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct SindyOptions {
  TermLibrary library;
  ThresholdingOptions thresholding;
  /// By default, 16 for each of 8 decades, down from where hardly a term is left.
  std::vector<double> thresholds;
};

/// Sparse regression on a library of terms, as in SINDy (Brunton, Proctor and Kutz, 2016). Each
/// threshold proposes one sum of terms, so the posterior does the choosing among thresholds. The
/// islands share them out, and the engine finishes after the last.
class Sindy {
 public:
  static constexpr bool leaves_grammar = true;
  static constexpr bool divides_work = true;

  explicit Sindy(SindyOptions options = {}) : options_(std::move(options)) {
    detail::require(std::ranges::all_of(options_.thresholds, [](double t) { return t >= 0; }),
                    "thresholds must not be negative");
  }

  static std::string name() { return "sindy"; }

  void prepare(const Problem& problem, const Preparation& /*run*/) {
    const Vocabulary& vocabulary = problem.vocabulary();
    terms_ = library_terms(options_.library, problem.data(), vocabulary);
    regression_ = std::make_shared<const ThresholdedLeastSquares>(
        problem.data(), terms_, vocabulary.operators(), options_.thresholding);
    thresholds_ = options_.thresholds;
    for (int step = 0; step <= decades * steps_per_decade && options_.thresholds.empty(); ++step) {
      thresholds_.push_back(regression_->largest_threshold() *
                            std::pow(10, -step / double{steps_per_decade}));
    }
  }

  void run(Island& island) {
    for (; !island.done(); ++taken_) {
      const std::size_t place = island.number() + (taken_ * island.island_count());
      if (place >= thresholds_.size()) return;
      const auto sum = sum_of((*regression_)(thresholds_[place]));
      island.add_work(terms_.size() * terms_.size() * terms_.size());
      if (sum && std::exchange(last_key_, sum->key()) != sum->key()) {
        island.propose(*sum);
      } else {
        island.count();
      }
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    std::pair<std::vector<std::uint64_t>, std::vector<double>> own{{}, options_.thresholds};
    own.first.resize(terms_.size());
    std::ranges::transform(terms_, own.first.begin(), &Formula::key);
    auto stored = own;
    archive(stored, taken_, last_key_);
    if constexpr (Archive::loading) {
      if (stored == own) return;
      archive.fail("was saved with other terms or thresholds, so this run cannot continue it");
    }
  }

 private:
  static constexpr int decades = 8;
  static constexpr int steps_per_decade = 16;

  /// None if no term is left, or too many for one formula.
  [[nodiscard]] std::optional<Formula> sum_of(const std::vector<double>& coefficients) const {
    std::vector<Node> code;
    for (std::size_t j = 0; j < terms_.size(); ++j) {
      if (coefficients[j] == 0) continue;
      const bool first = code.empty();
      code.push_back(Node::constant(coefficients[j]));
      code.insert(code.end(), terms_[j].code().begin(), terms_[j].code().end());
      code.push_back({Op::multiply});
      if (!first) code.push_back({Op::add});
    }
    if (code.empty() || code.size() > max_formula_size) return std::nullopt;
    return Formula(std::move(code));
  }

  SindyOptions options_;
  std::vector<Formula> terms_;
  std::shared_ptr<const ThresholdedLeastSquares> regression_;
  std::vector<double> thresholds_;
  std::size_t taken_ = 0;  ///< of this island's thresholds
  std::uint64_t last_key_ = 0;
};

}  // namespace sympost
