#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <sympost/core/hash.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/model/rate_grammar.hpp>
#include <sympost/model/rates/rate_problem.hpp>
#include <sympost/search/dynamics_options.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A digest of each thing that the user chose, by the words that say that it differs.
using DynamicsChoices = std::map<std::string, std::uint64_t>;

inline DynamicsChoices choices_of(const TimeSeries& data, const DynamicsOptions& options) {
  const auto digest = [](const auto&... values) {
    Writer writer({"fingerprint"});
    writer(values...);
    return hash_bytes(std::move(writer).finish());
  };
  std::vector<std::string> functions;
  for (const Operator& function :
       std::span(options.functions.all()).subspan(OperatorTable().all().size()))
    functions.push_back(function.name);
  return {{"other data", digest(data.states, data.inputs, data.time, data.y, data.u,
                                data.trajectories, options.uses_time)},
          {"other equations", digest(options.equations)},
          {"other starts, bounds or priors",
           digest(options.starts, options.constants, options.initial)},
          {"another noise model", digest(options.scatter)},
          {"another grammar",
           digest(options.grammar ? digest(*options.grammar) : 0, options.operators, functions)},
          {"another release's model of systems", digest(RateProblem::revision, rate_grammar())},
          {"another seed", options.seed},
          {"another number of islands", options.islands}};
}

}  // namespace sympost::detail
