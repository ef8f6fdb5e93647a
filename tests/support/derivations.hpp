#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/grammar/grammar.hpp>
#include <vector>

/// Every derivation of at most `cap` enabled rules, by trying each rule in turn.
inline std::vector<sympost::Derivation> derivations_by_brute_force(const sympost::RuleSet& rules,
                                                                   std::size_t cap,
                                                                   std::uint32_t root = 0) {
  std::vector<sympost::Derivation> found;
  sympost::Derivation prefix;
  const auto extend = [&](const auto& self, const std::vector<std::uint32_t>& open) -> void {
    if (prefix.size() + open.size() > cap) return;
    if (open.empty()) return found.push_back(prefix);
    for (std::size_t id = 0; id < rules.rules().size(); ++id) {
      const sympost::Rule& rule = rules.rules()[id];
      if (rule.left != open.front() || rule.probability == 0) continue;
      std::vector<std::uint32_t> next = rule.children;
      next.insert(next.end(), open.begin() + 1, open.end());
      prefix.push_back(static_cast<sympost::RuleId>(id));
      self(self, next);
      prefix.pop_back();
    }
  };
  extend(extend, {root});
  return found;
}

/// A derivation's terminals, with nothing between them.
inline std::string joined_yield(const sympost::Grammar<std::string>& grammar,
                                const sympost::Derivation& derivation) {
  std::string text;
  for (const std::string& terminal : grammar.yield(derivation)) text += terminal;
  return text;
}

inline std::string example_grammar_text(const std::string& name) {
  return sympost::read_file(SYMPOST_SOURCE_DIR "/examples/grammars/" + name);
}
