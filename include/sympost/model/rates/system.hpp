#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <sympost/core/hash.hpp>
#include <sympost/formula/formula.hpp>
#include <sympost/model/constant_prior.hpp>
#include <sympost/model/rates/right_hand_side.hpp>
#include <tuple>
#include <vector>

namespace sympost::detail {

inline constexpr std::size_t max_holes = 8;

/// A system as the user gave it. An equation that was not given is one hole.
struct Scheme {
  struct Constant {
    std::string name;  ///< empty for `const`
    double start = not_a_number;
    ConstantPrior prior;
  };

  Equations equations;  ///< in which hole k is the column `first_hole + k`
  std::size_t first_hole = 0;
  std::vector<std::vector<std::size_t>> holes;  ///< the columns that each may use, in rising order
  std::vector<Constant> constants;
};

/// A term of the searched equations. One that stands in several holes has the same constants in
/// each, as when what leaves one state enters another.
struct Flow {
  Formula term;                                ///< its first constant is the coefficient
  std::array<std::int8_t, max_holes> signs{};  ///< by hole; the first that is not 0 is 1
  double log_mass = 0;                         ///< what the term adds to a sum's log prior

  [[nodiscard]] std::uint64_t key() const {
    return hash_combine(term.key(), std::bit_cast<std::uint64_t>(signs));
  }
  void serialize(auto& archive) { archive(term, signs, log_mass); }
};

/// A scheme with its holes filled, and values for its constants.
struct System {
  std::uint32_t scheme = 0;
  std::vector<double> given;  ///< the scheme's constants
  std::vector<Flow> flows;

  /// Whatever the values, and the order of the flows.
  [[nodiscard]] std::uint64_t key() const {
    std::uint64_t sum = 0;
    for (const Flow& flow : flows) sum += flow.key();
    return key_of(scheme, sum);
  }
  static std::uint64_t key_of(std::uint32_t scheme, std::uint64_t sum_of_flow_keys) {
    return hash_combine(scheme, sum_of_flow_keys);
  }

  /// The scheme's, and then each flow's.
  [[nodiscard]] std::vector<double> constants() const {
    std::vector<double> all = given;
    for (const Flow& flow : flows) {
      for (const double value : flow.term.constants()) all.push_back(value);
    }
    return all;
  }

  void set_constants(std::span<const double> values) {
    std::size_t at = given.size();
    std::ranges::copy(values.first(at), given.begin());
    for (Flow& flow : flows) {
      flow.term.set_constants(values.subspan(at, flow.term.constant_count()));
      at += flow.term.constant_count();
    }
  }

  void serialize(auto& archive) { archive(scheme, given, flows); }
};

/// Coefficients become positive, and the simpler and the positive terms come first.
inline void put_in_order(System& system) {
  for (Flow& flow : system.flows) {
    std::vector<double> constants = flow.term.constants();
    if (!(constants[0] < 0)) continue;
    constants[0] *= -1;
    flow.term.set_constants(constants);
    for (std::int8_t& sign : flow.signs) sign = static_cast<std::int8_t>(-sign);
  }
  std::ranges::sort(system.flows, {}, [](const Flow& flow) {
    const auto first = std::ranges::find_if(flow.signs, [](std::int8_t sign) { return sign != 0; });
    return std::tuple(first - flow.signs.begin(), -*first, flow.term.size(), flow.key());
  });
}

/// The sum that fills a hole, with the constants numbered as in the system. A `probe` adds a
/// further constant for each hole, by which the equations can be differentiated.
inline std::vector<Node> filling_of(const System& system, std::size_t hole, bool probe = false) {
  std::vector<Node> code;
  std::size_t first = system.given.size();
  for (const Flow& flow : system.flows) {
    if (const std::int8_t sign = flow.signs[hole]; sign != 0) {
      const bool lone = code.empty();
      for (Node node : flow.term.code()) {
        if (node.op == Op::constant) node.index += first;
        code.push_back(node);
      }
      if (!lone) code.push_back({sign > 0 ? Op::add : Op::subtract});
      if (lone && sign < 0) code.push_back({Op::negate});
    }
    first += flow.term.constant_count();
  }
  if (code.empty()) code.push_back(Node::number(0));
  if (probe) {
    code.push_back({Op::constant, static_cast<std::uint16_t>(first + hole)});
    code.push_back({Op::add});
  }
  return code;
}

inline Equations equations_of(const System& system, const Scheme& scheme, bool probes = false) {
  Equations equations(scheme.equations.size());
  for (std::size_t e = 0; e < equations.size(); ++e) {
    for (const Node& node : scheme.equations[e]) {
      if (node.op != Op::variable || node.index < scheme.first_hole) {
        equations[e].push_back(node);
        continue;
      }
      const auto filling = filling_of(system, node.index - scheme.first_hole, probes);
      equations[e].insert(equations[e].end(), filling.begin(), filling.end());
    }
  }
  return equations;
}

/// Code of a system as a formula, in which each constant is named by its place, counted from 1.
inline Formula formula_of(std::vector<Node> code, std::span<const double> constants) {
  for (Node& node : code) {
    if (node.op == Op::constant)
      node = Node::constant(constants[node.index], static_cast<std::uint16_t>(node.index + 1));
  }
  return Formula(std::move(code));
}

}  // namespace sympost::detail
