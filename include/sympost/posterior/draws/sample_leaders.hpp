#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <sympost/core/ranking.hpp>
#include <sympost/posterior/draws/constant_sampler.hpp>
#include <sympost/posterior/families/families.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

struct SamplingPlan {
  double work = 0;               ///< in about nanoseconds, for all threads together
  double least_probability = 0;  ///< of a formula that is sampled
  std::uint64_t seed = 1;
  int threads = 0;
};

/// Replaces the linearisation of the leading fits, where it does not hold, by draws. Their evidence
/// changes, and the families are left in their new order.
class LeaderSampler {
 public:
  LeaderSampler(const Scorer& scorer, std::vector<Family>& families, const SamplingPlan& plan)
      : scorer_(&scorer), families_(&families), plan_(plan), left_(plan.work) {}

  void run() && {
    if (!scorer_->plain()) return;
    // The first fit gets half of the work. If another overtakes it, that gets what is left.
    sample({prepare(0, first().score.variant)}, left_ / 2, longest);
    std::vector<Candidate> others;
    for (const auto& [family, variant] : probable_fits()) {
      if (left_ <= 0) break;
      others.push_back(prepare(family, variant));
    }
    sample(std::move(others), left_ * others_share, plan_.least_probability > 0 ? usual : longest);
    sort_falling(*families_, [](const Family& family) { return family.log_posterior(); });
    const SampledConstants* known = first().sample_of(first().score.variant);
    if (known == nullptr || known->draws.length() <= usual)
      sample({prepare(0, first().score.variant)}, left_, longest);
    sort_falling(*families_, [](const Family& family) { return family.log_posterior(); });
  }

 private:
  /// Draws in each chain.
  static constexpr int longest = 2500;
  static constexpr int usual = 250;
  static constexpr int shortest = 125;
  static constexpr double others_share = 0.7;
  static constexpr double least_variant = 0.02;  ///< of its formula's probability
  static constexpr std::size_t most_formulas = 30;

  struct Job {
    std::size_t family = 0;
    FormulaFits fit;
    Eigen::MatrixXd root;
    std::optional<ConstantSampler> sampler;
    std::optional<SampledConstants> result;
  };
  using Candidate = std::shared_ptr<Job>;  ///< null if the fit needs no draws

  [[nodiscard]] Family& first() const { return families_->front(); }

  /// Apart from the first fit, by falling probability.
  [[nodiscard]] std::vector<std::pair<std::size_t, Variant>> probable_fits() const {
    const std::vector<Family>& families = *families_;
    double log_total = -infinity;
    for (const Family& family : families) log_total = log_add(log_total, family.log_posterior());
    std::vector<std::pair<std::size_t, Variant>> fits;
    for (std::size_t i = 0; i < std::min(families.size(), most_formulas); ++i) {
      const auto consider = [&](const Score& score) {
        const double probability = std::exp(families[i].log_prior + score.log_evidence - log_total);
        if (probability >= plan_.least_probability &&
            families[i].sample_of(score.variant) == nullptr &&
            score.log_evidence > families[i].log_evidence() + std::log(least_variant))
          fits.emplace_back(i, score.variant);
      };
      consider(families[i].score);
      for (const FormulaFits::Other& other : families[i].others) consider(other.score);
    }
    sort_falling(fits, [&](const auto& fit) {
      return families[fit.first].log_prior + families[fit.first].find(fit.second)->log_evidence;
    });
    return fits;
  }

  Candidate prepare(std::size_t family, const Variant& variant) {
    auto job = std::make_shared<Job>();
    job->family = family;
    job->fit = *(*families_)[family].under(variant);
    const auto count = static_cast<Eigen::Index>(job->fit.formula.constant_count());
    if (count == 0 || !job->fit.score.finite() || job->fit.score.exact) return nullptr;
    ScorerWorkspace space;
    job->root = scorer_->covariance(job->fit.formula, job->fit.score, space).root;
    left_ -= static_cast<double>(space.work());
    if (job->root.cols() < count || !job->root.allFinite()) return nullptr;
    const bool holds = job->sampler.emplace(*scorer_, job->fit, job->root).linearisation_holds();
    left_ -= static_cast<double>(job->sampler->work());
    if (holds) return nullptr;
    (*families_)[family].nonlinear = true;
    return job;
  }

  /// As many as the work allows, from the front, and as long as it allows.
  void sample(std::vector<Candidate> jobs, double work, int most) {
    std::erase(jobs, nullptr);
    double cost = 0;  // of one more draw in each chain
    std::size_t count = 0;
    for (; count < jobs.size(); ++count) {
      const double more = cost + static_cast<double>(jobs[count]->sampler->work_per_draw());
      if (more * (ConstantSampler::burn_in + shortest) > work) break;
      cost = more;
    }
    if (count == 0) return;
    const int length =
        static_cast<int>(std::min<double>(most, (work / cost) - ConstantSampler::burn_in));
    left_ -= cost * (ConstantSampler::burn_in + length);
    const auto run = [&](std::size_t i, int threads) {
      Job& job = *jobs[i];
      const auto seed =
          hash_combine(plan_.seed, job.fit.formula.key() + job.fit.score.variant.key());
      job.result = job.sampler->sample(length, seed, threads);
    };
    if (count == 1) {
      run(0, plan_.threads);
    } else {
      parallel_for(count, plan_.threads, [&](std::size_t i) { run(i, 1); });
    }
    for (const Candidate& job : std::span(jobs).first(count)) {
      if (job->result) take_in((*families_)[job->family], job->fit.score.variant, *job->result);
    }
  }

  static void take_in(Family& family, const Variant& variant, SampledConstants& sampled) {
    const SampledConstants* known = family.sample_of(variant);
    if (known != nullptr && known->draws.length() >= sampled.draws.length()) return;
    const double change = sampled.log_factor - (known != nullptr ? known->log_factor : 0);
    FormulaFits fits{family.formula};
    const auto add = [&](std::vector<double> constants, Score score) {
      if (score.variant == variant) score.log_evidence += change;
      fits.add(std::move(constants), std::move(score));
    };
    add(family.formula.constants(), family.score);
    for (const FormulaFits::Other& other : family.others) add(other.constants, other.score);
    static_cast<FormulaFits&>(family) = std::move(fits);
    family.samples[variant] = std::make_shared<const SampledConstants>(std::move(sampled));
  }

  const Scorer* scorer_;
  std::vector<Family>* families_;
  SamplingPlan plan_;
  double left_;
};

}  // namespace sympost::detail
