#pragma once

#include <memory>
#include <optional>
#include <sympost/core/progress.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/search/cluster.hpp>

#include "baselines.hpp"
#include "options.hpp"

namespace sympost {
class Prior;
}

// The one unit behind this header knows the engines, which take long to compile.
namespace cli {

struct Outcome {
  std::shared_ptr<const sympost::Dataset> data;
  std::shared_ptr<const sympost::Prior> prior;
  sympost::Posterior posterior;
  Evolution evolution;
};

/// All the processes that were started together.
sympost::Cluster process_cluster();

/// Nothing on the ranks of a cluster other than the first.
std::optional<Outcome> search(sympost::Dataset data, const Options& options,
                              sympost::ProgressCallback progress);

Outcome score(sympost::Dataset data, const Options& options);

}  // namespace cli
