#pragma once

#include <memory>
#include <string>
#include <sympost/model/dataset.hpp>
#include <sympost/model/prior.hpp>
#include <sympost/model/scorer.hpp>
#include <utility>

namespace sympost {

/// All that defines a posterior: the data, the prior on formulas and the evidence. It never
/// changes, so threads share it.
class Problem {
 public:
  Problem(Dataset data, Prior prior, Scoring scoring = {})
      : data_(std::make_shared<const Dataset>(std::move(data))),
        prior_(std::move(prior)),
        scorer_(data_, prior_.vocabulary(), std::move(scoring)) {
    detail::require(data_->names == vocabulary().columns(), "the prior was made for other columns");
    for (const std::string& name : {data_->target, data_->sigma_name}) {
      detail::require(vocabulary().find_constant(name) == 0,
                      detail::in_quotes(name) +
                          " names the target or its error bars, so it cannot stand in a formula; "
                          "give the constant another name");
    }
    for (const std::string& name : data_->unused) {
      if (vocabulary().find_constant(name) == 0) continue;
      throw InputError({data_->source}, "the column " + detail::in_quotes(name) +
                                            " is not among the inputs; add it to them, or give the "
                                            "constant another name");
    }
  }

  [[nodiscard]] const Dataset& data() const { return *data_; }
  [[nodiscard]] const Prior& prior() const { return prior_; }
  [[nodiscard]] const Scorer& scorer() const { return scorer_; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return prior_.vocabulary(); }

 private:
  std::shared_ptr<const Dataset> data_;
  Prior prior_;
  Scorer scorer_;
};

}  // namespace sympost
