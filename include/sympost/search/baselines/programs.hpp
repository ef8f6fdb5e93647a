#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/random.hpp>
#include <sympost/core/suggest.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/default_grammar.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The trees of genetic programming. The defaults are gplearn's.
struct ProgramOptions {
  /// `+`, `-`, `*`, `/` and names from the operator table. Only `pdiv`, `psqrt`, `plog` and `aq`
  /// are protected.
  std::vector<std::string> functions{"+", "-", "*", "/"};
  double constant_range = 1;     ///< constants are drawn between ± this; 0 for none
  std::size_t min_depth = 2;     ///< of new trees, in edges
  std::size_t max_depth = 5;     ///< gplearn's `init_depth` ends one higher
  double point_replace = 0.05;   ///< the share of nodes that a point mutation redraws
  std::size_t max_length = 600;  ///< a longer child is replaced by its parent
};

namespace detail {

/// Postfix code in which each function is a `call1` or `call2` of its place in the function set.
using Program = std::vector<Node>;

/// Makes and varies programs (Koza, 1992).
class ProgramSpace {
 public:
  ProgramSpace(const Vocabulary& vocabulary, ProgramOptions options)
      : options_(std::move(options)), inputs_(vocabulary.columns().size()) {
    require(!options_.functions.empty(), "genetic programming needs at least one function");
    require(options_.constant_range >= 0 && std::isfinite(options_.constant_range),
            "constant_range must not be negative");
    require(options_.min_depth >= 1 && options_.min_depth <= options_.max_depth &&
                options_.max_depth <= 8,
            "the depths of new trees must be in order, from 1 to 8");
    require(options_.point_replace >= 0 && options_.point_replace <= 1,
            "point_replace must be between 0 and 1");
    require(options_.max_length >= 3 && options_.max_length <= 600,
            "max_length must be from 3 to 600");
    for (const std::string& name : options_.functions)
      add_function(operator_symbol(name), vocabulary.operators());
  }

  /// Ramped half-and-half: a random depth, and a tree that is full or freely grown.
  [[nodiscard]] Program draw(Random& random) const {
    const bool full = random.chance(0.5);
    std::size_t depth =
        options_.min_depth + random.below(options_.max_depth - options_.min_depth + 1);
    for (;; --depth) {
      Program program;
      grow(depth, full, random, program);
      if (program.size() <= options_.max_length) return program;
    }
  }

  /// Puts a subtree of the donor in the place of one of the parent.
  [[nodiscard]] Program cross(const Program& parent, const Program& donor, Random& random) const {
    const auto place = subtree(parent, random);
    return replaced(parent, place, subtree(donor, random));
  }

  /// Puts a subtree of a subtree in that one's place.
  [[nodiscard]] Program hoist(const Program& parent, Random& random) const {
    const auto place = subtree(parent, random);
    return replaced(parent, place, subtree(place, random));
  }

  /// Redraws some nodes among those of the same arity.
  [[nodiscard]] Program mutate_points(Program program, Random& random) const {
    for (Node& node : program) {
      if (!random.chance(options_.point_replace)) continue;
      node = arity(node.op) == 0 ? terminal(random) : random.pick(by_arity_[arity(node.op) - 1]);
    }
    return program;
  }

  [[nodiscard]] Formula formula(const Program& program) const {
    std::vector<Node> code;
    code.reserve(program.size());
    for (const Node& node : program) {
      if (arity(node.op) == 0) {
        code.push_back(node);
      } else {
        code.insert(code.end(), code_[node.index].begin(), code_[node.index].end());
      }
    }
    return Formula(std::move(code));
  }

  /// Whether loaded code is a program of this space.
  [[nodiscard]] bool holds(const Program& program) const {
    int depth = 0;
    for (const Node& node : program) {
      if (!is_instruction(node.op)) return false;
      const bool known = arity(node.op) == 0
                             ? node.op == Op::constant || node.index < inputs_
                             : node.index < calls_.size() && calls_[node.index].op == node.op;
      if (!known || depth < arity(node.op)) return false;
      depth += 1 - arity(node.op);
    }
    return depth == 1;
  }

 private:
  void add_function(const std::string& name, const OperatorTable& operators) {
    using Infix = std::pair<std::string_view, Op>;
    static constexpr auto infixes = std::to_array<Infix>({{"+", Op::add},
                                                          {"-", Op::subtract},
                                                          {"*", Op::multiply},
                                                          {"/", Op::divide},
                                                          {"**", Op::power}});
    int arguments = 2;
    if (const auto infix = std::ranges::find(infixes, name, &Infix::first);
        infix != infixes.end()) {
      code_.push_back({{infix->second}});
    } else if (const Operator* function = operators.find(name)) {
      code_.push_back(function->code);
      arguments = function->arity;
    } else {
      std::vector<std::string> names;
      for (const Operator& other : operators.all()) names.push_back(other.name);
      throw InputError(in_quotes(name) + " is not a known function" + did_you_mean(name, names));
    }
    calls_.push_back(
        {arguments == 1 ? Op::call1 : Op::call2, static_cast<std::uint16_t>(calls_.size())});
    by_arity_[arguments - 1].push_back(calls_.back());
  }

  Node terminal(Random& random) const {
    const double range = options_.constant_range;
    const std::size_t choice = random.below(inputs_ + (range > 0 ? 1 : 0));
    return choice < inputs_ ? Node::variable(choice)
                            : Node::constant(random.uniform(-range, range));
  }

  /// Appends a function and its arguments. As in gplearn, a free tree weighs the functions and one
  /// more against the inputs less one.
  void grow(std::size_t depth, bool full, Random& random, Program& program) const {
    const Node call = random.pick(calls_);
    for (int argument = 0; argument < arity(call.op); ++argument) {
      if (depth > 1 && (full || random.below(inputs_ + calls_.size()) <= calls_.size())) {
        grow(depth - 1, full, random, program);
      } else {
        program.push_back(terminal(random));
      }
    }
    program.push_back(call);
  }

  /// A function is nine times as likely to be its root as a terminal is.
  static std::span<const Node> subtree(std::span<const Node> program, Random& random) {
    constexpr double leaf_weight = 1.0 / 9;  // Koza's 10% to 90%
    std::size_t root = 0;
    do {
      root = random.below(program.size());
    } while (arity(program[root].op) == 0 && !random.chance(leaf_weight));
    std::size_t start = root;
    for (int open = arity(program[root].op); open > 0;) open += arity(program[--start].op) - 1;
    return program.subspan(start, root - start + 1);
  }

  [[nodiscard]] Program replaced(const Program& parent, std::span<const Node> place,
                                 std::span<const Node> part) const {
    if (parent.size() - place.size() + part.size() > options_.max_length) return parent;
    Program child(parent.data(), place.data());
    child.insert(child.end(), part.begin(), part.end());
    child.insert(child.end(), place.data() + place.size(), parent.data() + parent.size());
    return child;
  }

  ProgramOptions options_;
  std::size_t inputs_;
  std::vector<Node> calls_;              ///< by function
  std::vector<std::vector<Node>> code_;  ///< by function
  std::array<std::vector<Node>, 2> by_arity_;
};

}  // namespace detail
}  // namespace sympost
