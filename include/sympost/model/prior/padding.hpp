#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <span>
#include <sympost/model/prior.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Rules around a subtree that can leave the formula as it is, as in `(u)` and `u*1`. They lead
/// from a non-terminal back to itself.
struct Padding {
  Derivation before;
  Derivation after;

  auto operator<=>(const Padding&) const = default;
};

/// Calls `visit(padding, bare)` for each way to replace a subtree by a nearest descendant of the
/// same non-terminal. `bare` is what remains, and may be another formula.
template <class Visit>
void for_each_stripping(const RuleSet& rules, const Derivation& derivation, const Visit& visit) {
  const auto part = [&](std::size_t begin, std::size_t end) {
    return Derivation(derivation.data() + begin, derivation.data() + end);
  };
  for (std::size_t outer = 0; outer < derivation.size(); ++outer) {
    const std::size_t outer_end = subtree_end(rules, derivation, outer);
    for (std::size_t inner = outer + 1; inner < outer_end; ++inner) {
      if (rules.rule(derivation[inner]).left != rules.rule(derivation[outer]).left) continue;
      const std::size_t inner_end = subtree_end(rules, derivation, inner);
      Derivation bare = part(0, outer);
      bare.insert(bare.end(), derivation.data() + inner, derivation.data() + inner_end);
      bare.insert(bare.end(), derivation.data() + outer_end, derivation.data() + derivation.size());
      visit(Padding{part(outer, inner), part(inner_end, outer_end)}, bare);
      inner = inner_end - 1;
    }
  }
}

/// A grammar's most probable paddings. They are found in draws from the prior, where each occurs
/// about as often as it matters.
class Paddings {
 public:
  Paddings() = default;

  explicit Paddings(const Prior& prior) {
    std::map<Padding, int> counts;
    Random random(0);
    for (std::size_t read = 0; read < Tuning::rules_read;) {
      const Derivation derivation = prior.sample(random);
      read += derivation.size();
      const std::uint64_t key = prior.formula(derivation).key();
      for_each_stripping(prior.rules(), derivation, [&](Padding padding, const Derivation& bare) {
        read += bare.size();
        if (prior.formula(bare).key() == key) ++counts[std::move(padding)];
      });
    }
    while (!counts.empty() && all_.size() < Tuning::most) {
      const auto commonest = std::ranges::max_element(counts, {}, [](auto& c) { return c.second; });
      if (commonest->second < Tuning::fewest_sightings) break;
      all_.push_back(std::move(counts.extract(commonest).key()));
    }
  }

  /// Calls `visit(derivation)` for each way to take a padding away. It may be another formula.
  template <class Visit>
  void for_each_removal(const Prior& prior, const Derivation& derivation,
                        const Visit& visit) const {
    if (all_.empty()) return;
    for_each_stripping(prior.rules(), derivation,
                       [&](const Padding& padding, const Derivation& bare) {
                         if (std::ranges::count(all_, padding) > 0) visit(bare);
                       });
  }

  /// The same for each way to add one within the cap.
  template <class Visit>
  void for_each_addition(const Prior& prior, const Derivation& derivation,
                         const Visit& visit) const {
    const RuleSet& rules = prior.rules();
    for (const auto& [before, after] : all_) {
      if (prior.size(derivation) + prior.size(before) + prior.size(after) > prior.max_rules())
        continue;
      for (std::size_t node = 0; node < derivation.size(); ++node) {
        if (rules.rule(derivation[node]).left != rules.rule(before[0]).left) continue;
        Derivation padded = derivation;
        const auto at = [&](std::size_t i) {
          return padded.begin() + static_cast<std::ptrdiff_t>(i);
        };
        padded.insert(at(subtree_end(rules, derivation, node)), after.begin(), after.end());
        padded.insert(at(node), before.begin(), before.end());
        visit(padded);
      }
    }
  }

 private:
  /// Round numbers. The rules that are read bound the time.
  struct Tuning {
    static constexpr std::size_t rules_read = 40'000;
    static constexpr std::size_t most = 12;
    static constexpr int fewest_sightings = 3;
  };

  std::vector<Padding> all_;
};

}  // namespace sympost::detail
