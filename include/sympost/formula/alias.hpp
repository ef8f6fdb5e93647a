#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <sympost/core/suggest.hpp>
#include <sympost/formula/operators.hpp>
#include <utility>

namespace sympost::detail {

/// With words for the signs that change what a name means, as in `x²` and `Δt`. In a unit in
/// brackets only µ changes, to u.
inline std::string spelled_out(std::string_view name) {
  static constexpr auto words = std::to_array<std::pair<std::string_view, std::string_view>>(
      {{"α", "alpha"},  {"β", "beta"},       {"γ", "gamma"},      {"δ", "delta"}, {"ε", "epsilon"},
       {"ζ", "zeta"},   {"η", "eta"},        {"θ", "theta"},      {"ι", "iota"},  {"κ", "kappa"},
       {"λ", "lambda"}, {"\u03BC", "mu"},    {"\u00B5", "mu"},    {"ν", "nu"},    {"ξ", "xi"},
       {"π", "pi"},     {"ρ", "rho"},        {"σ", "sigma"},      {"τ", "tau"},   {"υ", "upsilon"},
       {"φ", "phi"},    {"ϕ", "phi"},        {"χ", "chi"},        {"ψ", "psi"},   {"ω", "omega"},
       {"Γ", "Gamma"},  {"\u0394", "Delta"}, {"\u2206", "Delta"}, {"Θ", "Theta"}, {"Λ", "Lambda"},
       {"Ξ", "Xi"},     {"Π", "Pi"},         {"Σ", "Sigma"},      {"Φ", "Phi"},   {"Ψ", "Psi"},
       {"Ω", "Omega"},  {"²", "sq"},         {"^2", "sq"},        {"³", "cubed"}, {"^3", "cubed"},
       {"⁻¹", "inv"},   {"√", "sqrt"},       {"′", "prime"},      {"₀", "0"},     {"₁", "1"},
       {"₂", "2"},      {"₃", "3"},          {"₄", "4"}});
  std::string text = name.starts_with('-') || name.starts_with("\u2212") ? "minus " : "";
  while (!name.empty() && !name.starts_with(" (") && !name.starts_with(" [")) {
    const auto word =
        std::ranges::find_if(words, [&](auto& w) { return name.starts_with(w.first); });
    if (word == words.end()) {
      text += name[0];
    } else {
      text.append(" ").append(word->second).append(" ");
    }
    name.remove_prefix(word == words.end() ? 1 : word->first.size());
  }
  for (; !name.empty(); name.remove_prefix(1)) {
    const bool micro = name.starts_with("\u03BC") || name.starts_with("\u00B5");
    text += micro ? 'u' : name[0];
    name.remove_prefix(micro ? 1 : 0);
  }
  return text;
}

/// "T" for "T (K)", "T[K]" or "T, K". The brackets of "ln(P)", "1/(a + b)" and "x[2]" hold no unit.
inline std::string_view without_unit(std::string_view heading, const OperatorTable& operators) {
  std::size_t cut = heading.rfind(", ");
  if (heading.ends_with(')') || heading.ends_with(']')) {
    cut = heading.size();
    for (int depth = 0; cut-- > 0;) {
      depth += int{heading[cut] == ')' || heading[cut] == ']'} -
               int{heading[cut] == '(' || heading[cut] == '['};
      if (depth == 0) break;
    }
  }
  if (cut == std::string_view::npos) return heading;
  const std::string_view unit = heading.substr(cut);
  std::string_view name = heading.substr(0, cut);
  const bool attached = !name.ends_with(' ') && unit[0] != ',';
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  const std::string lower = ascii_lower(name);
  const bool call = lower == "ln" || lower == "lg" || lower == "log2" || operators.reserves(lower);
  const bool arithmetic = name.empty() ||
                          std::string_view("+-*/^").find(name.back()) != std::string_view::npos ||
                          (attached && unit.find_first_of("+-") != std::string_view::npos);
  const bool index = unit.find_first_not_of("()[], 0123456789") == std::string_view::npos;
  return call || arithmetic || index ? heading : name;
}

/// An identifier for a column's name, which is that of this position if nothing is left of it.
inline std::string alias_stem(std::string_view name, std::size_t column) {
  std::string stem;
  for (const char c : spelled_out(name)) {
    if (is_name_part(c)) {
      stem += c;
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  while (stem.ends_with('_')) stem.pop_back();
  if (stem.empty()) return std::string("x").append(std::to_string(column + 1));
  return is_digit(stem[0]) ? std::string("x_").append(stem) : stem;
}

}  // namespace sympost::detail
