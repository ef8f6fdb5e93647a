#pragma once

#include <sympost/model/hidden/hidden_inputs.hpp>
#include <sympost/model/hidden/hidden_levels.hpp>
#include <sympost/model/scoring.hpp>
#include <variant>

namespace sympost::detail {

using AnyHiddenValues = std::variant<NothingHidden, HiddenLevels, HiddenInputs>;

/// Those that the data calls for. Throws where they do not go with the rest of the model.
inline AnyHiddenValues hidden_values_of(const Dataset& data, const Vocabulary& vocabulary,
                                        const Scoring& scoring) {
  const bool levels = !data.categories.empty();
  const bool inputs = data.x_sigma.size() > 0;
  require(levels || (scoring.sharing.shared.empty() && scoring.sharing.separate.empty()),
          "constants can be shared or separate only among groups; name their column with --group");
  if (!levels && !inputs) return NothingHidden();
  require(scoring.forward.direct(),
          "a forward model takes no groups, categories or error bars on inputs");
  require(!levels || !inputs, "error bars on inputs do not go with groups or categories");
  if (levels) return HiddenLevels(scoring.sharing, vocabulary);
  for (const WeightedLikelihood& part : scoring.likelihood.parts()) {
    require(part.likelihood.link && !part.likelihood.process && part.stray_probability == 0,
            "error bars on inputs need auto, gaussian or lognormal noise");
  }
  return HiddenInputs();
}

}  // namespace sympost::detail
