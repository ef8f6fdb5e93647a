#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <sympost/formula/algebra.hpp>
#include <sympost/formula/print.hpp>
#include <sympost/model/prior/token_grammar.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The rules by which one non-terminal derives sums as the default grammar does. The comments name
/// them as that grammar does; any but the five that derive `const*x` may be missing.
struct Skeleton {
  static constexpr int missing = -1;
  using Pair = std::array<int, 2>;
  using Signs = std::array<int, 3>;  ///< for a free coefficient, 1 and −1

  struct Function {
    Node node;
    int rule;
    double probability;
  };

  /// A base that has a rule of its own, in which any base can stand for each input.
  struct Shape {
    algebra::Factor factor;
    int rule;
  };

  std::uint32_t symbol = 0;  ///< that plays `Formula`
  Pair formula{};            ///< Term | Formula + Term
  Pair term{};               ///< const | const Factors
  Pair factors{};            ///< Factor | Factors Factor
  Pair plain{};              ///< * Base | / Base
  Pair power{};              ///< * Base ** Exponent | / Base ** Exponent
  Pair root{};               ///< * sqrt(Base) | / sqrt(Base)
  Pair free_power{};         ///< * Base ** const | * Base ** var
  int saturation = missing;  ///< / (1 + const / Base)
  Pair base{};               ///< var | (Sum)
  Pair argument{};           ///< Part | Sum
  Pair offset_sum{};         ///< Offset Part | Offset Parts
  int bare_sum = missing;    ///< Parts
  Pair parts{};              ///< Part Part | Parts Part
  Signs offset{};
  Signs part{};
  std::vector<std::pair<double, int>> exponents;
  std::vector<Function> functions;
  std::vector<Shape> shapes;         ///< that a catalogue has taught
  std::vector<std::size_t> columns;  ///< that it may use, in rising order
  std::vector<int> column_rules;     ///< by column

  [[nodiscard]] int exponent_rule(double size) const {
    const auto found = std::ranges::find(exponents, size, &std::pair<double, int>::first);
    return found == exponents.end() ? missing : found->second;
  }

  [[nodiscard]] int column_rule(std::size_t column) const {
    return column < column_rules.size() ? column_rules[column] : missing;
  }

  /// Whether the grammar writes this exact exponent.
  [[nodiscard]] bool has_exponent(double exponent) const {
    const double size = std::abs(exponent);
    const int side = exponent < 0 ? 1 : 0;
    if (size == 1 || size == 0.5) return (size == 1 ? plain : root)[side] != missing;
    return power[side] != missing && exponent_rule(size) != missing;
  }
};

/// Finds skeletons by the structure of the rules, whatever their names and order, and however their
/// tokens are grouped into terminals. A rule's *pattern* is its tokens, with `#` for a
/// non-terminal.
class SkeletonFinder {
 public:
  SkeletonFinder(const TokenGrammar& grammar, const Vocabulary& vocabulary)
      : rules_(&grammar.rules()), vocabulary_(&vocabulary) {
    for (const Rule& rule : rules_->rules()) patterns_.push_back(pattern_of(rule, grammar));
    columns_.assign(rules_->nonterminal_count(), missing);
    for (std::size_t id = 0; id < patterns_.size(); ++id) {
      if (column_of(id) != missing) columns_[rules_->rules()[id].left] = static_cast<int>(id);
    }
    bases_ = having("#", columns_);
    factors_ = having("* #", bases_);
    products_ = having("#", factors_);
    terms_ = having("const #", products_);
    formulas_ = having("#", terms_);
  }

  /// Those that the start symbol is, or reaches without passing through another.
  [[nodiscard]] std::vector<Skeleton> outermost() const {
    std::vector<Skeleton> found;
    std::vector<bool> seen(rules_->nonterminal_count());
    std::vector<std::uint32_t> open{RuleSet::start()};
    while (!open.empty() && found.size() < max_skeletons) {
      const std::uint32_t symbol = open.back();
      open.pop_back();
      if (seen[symbol]) continue;
      seen[symbol] = true;
      if (formulas_[symbol] != missing) {
        found.push_back(skeleton_at(static_cast<int>(symbol)));
        continue;
      }
      for (const RuleId id : rules_->alternatives(symbol)) {
        const Rule& rule = rules_->rule(id);
        if (rule.enabled()) open.insert(open.end(), rule.children.rbegin(), rule.children.rend());
      }
    }
    return found;
  }

 private:
  static constexpr int missing = Skeleton::missing;
  static constexpr std::size_t max_skeletons = 100;  ///< each holds a table of the columns
  static constexpr int max_exponent = 12;
  static constexpr std::array<std::string_view, 3> part_patterns{"+ const #", "+ 1 #", "- 1 #"};

  [[nodiscard]] std::string word_of(const Token& token) const {
    using Kind = Token::Kind;
    const Node& node = token.node;
    if (token.kind == Kind::function) return vocabulary_->operators().all()[node.index].name;
    if (token.kind == Kind::open) return "(";
    if (token.kind == Kind::close) return ")";
    if (token.kind == Kind::comma) return ",";
    // clang-format off
    switch (node.op) {
      case Op::number: return exact_text(node.value);
      case Op::variable: return std::string("$").append(std::to_string(node.index));
      case Op::constant: return node.name == 0 ? "const" : "?";
      case Op::add: return "+";
      case Op::subtract: return "-";
      case Op::multiply: return "*";
      case Op::divide: return "/";
      case Op::power: return "**";
      default: return "?";
    }
    // clang-format on
  }

  /// Empty for a rule that is disabled, or that holds part of a token.
  [[nodiscard]] std::string pattern_of(const Rule& rule, const TokenGrammar& grammar) const {
    if (!rule.enabled()) return {};
    std::string pattern;
    const auto add = [&](std::string_view word) {
      pattern.append(pattern.empty() ? "" : " ") += word;
    };
    for (const Symbol symbol : rule.right) {
      if (!symbol.terminal) {
        add("#");
      } else if (const auto& tokens = grammar.tokens_of(symbol.index)) {
        for (const Token& token : *tokens) add(word_of(token));
      } else {
        return {};
      }
    }
    return pattern;
  }

  /// The column that is all of a rule.
  [[nodiscard]] int column_of(std::size_t id) const {
    const std::string& pattern = patterns_[id];
    const bool lone = pattern.starts_with('$') && pattern.find(' ') == std::string::npos;
    return lone ? std::stoi(pattern.substr(1)) : missing;
  }

  /// For each non-terminal, its first rule of this pattern whose child has a rule in `below`.
  [[nodiscard]] std::vector<int> having(std::string_view pattern,
                                        const std::vector<int>& below) const {
    std::vector<int> found(below.size(), missing);
    for (std::size_t id = patterns_.size(); id-- > 0;) {
      const Rule& rule = rules_->rules()[id];
      if (patterns_[id] == pattern && below[rule.children[0]] != missing) {
        found[rule.left] = static_cast<int>(id);
      }
    }
    return found;
  }

  [[nodiscard]] int child(int rule, std::size_t place = 0) const {
    return rule == missing ? missing : static_cast<int>(rules_->rules()[rule].children[place]);
  }

  /// The rules of a non-terminal that have this pattern.
  [[nodiscard]] std::vector<int> matching(int left, std::string_view pattern) const {
    std::vector<int> found;
    if (left == missing) return found;
    for (const RuleId id : rules_->alternatives(left)) {
      if (patterns_[id] == pattern) found.push_back(id);
    }
    return found;
  }

  [[nodiscard]] int find(int left, std::string_view pattern,
                         std::initializer_list<int> children = {}) const {
    for (const int id : matching(left, pattern)) {
      const auto& own = rules_->rules()[id].children;
      if (std::equal(own.begin(), own.end(), children.begin(),
                     [](std::uint32_t a, int b) { return std::cmp_equal(a, b); })) {
        return id;
      }
    }
    return missing;
  }

  /// The non-terminals that play the default grammar's.
  struct Roles {
    int term, factors, factor, base, column;
    int exponent = missing;
    int argument = missing;
    int sum = missing;
    int parts = missing;
    int offset = missing;
    int part = missing;
  };

  static std::string call_pattern(const Operator& function) {
    return function.name + (function.arity == 1 ? " ( # )" : " ( # , # )");
  }

  [[nodiscard]] Roles roles_below(int formula) const {
    Roles roles{.term = child(formulas_[formula])};
    roles.factors = child(terms_[roles.term]);
    roles.factor = child(products_[roles.factors]);
    roles.base = child(factors_[roles.factor]);
    roles.column = child(bases_[roles.base]);
    for (const char* pattern : {"* # ** #", "/ # ** #"}) {
      for (const int id : matching(roles.factor, pattern)) {
        if (columns_[child(id, 1)] == missing) assign(roles.exponent, child(id, 1));
      }
    }
    for (const Operator& function : vocabulary_->operators().all()) {
      for (const int id : matching(roles.base, call_pattern(function)))
        assign(roles.argument, child(id));
    }
    for (const int id : matching(roles.base, "( # )")) assign(roles.sum, child(id));
    find_inner_roles(roles);
    return roles;
  }

  static void assign(int& role, int symbol) {
    if (role == missing) role = symbol;
  }

  /// Inside parentheses the rules are only lists of non-terminals, told apart by what those derive.
  void find_inner_roles(Roles& roles) const {
    const auto is_part = [&](int symbol) {
      return std::ranges::any_of(part_patterns, [&](std::string_view pattern) {
        return find(symbol, pattern, {roles.factors}) != missing;
      });
    };
    const auto take_as_parts = [&](int symbol) {
      for (const int id : matching(symbol, "# #")) {
        if (child(id) != child(id, 1) || !is_part(child(id))) continue;
        assign(roles.parts, symbol);
        assign(roles.part, child(id));
      }
    };
    for (const int id : matching(roles.argument, "#")) {
      assign(is_part(child(id)) ? roles.part : roles.sum, child(id));
    }
    for (const int id : matching(roles.sum, "#")) take_as_parts(child(id));
    for (const int id : matching(roles.sum, "# #")) {
      if (is_part(child(id, 1))) assign(roles.part, child(id, 1));
      take_as_parts(child(id, 1));
      for (const char* pattern : {"const", "1", "- 1"}) {
        if (find(child(id), pattern) != missing) assign(roles.offset, child(id));
      }
    }
  }

  [[nodiscard]] Skeleton skeleton_at(int formula) const {
    const Roles r = roles_below(formula);
    Skeleton s{.symbol = static_cast<std::uint32_t>(formula)};
    s.formula = {formulas_[formula], find(formula, "# + #", {formula, r.term})};
    s.term = {find(r.term, "const"), terms_[r.term]};
    s.factors = {products_[r.factors], find(r.factors, "# #", {r.factors, r.factor})};
    s.plain = {factors_[r.factor], find(r.factor, "/ #", {r.base})};
    s.power = {find(r.factor, "* # ** #", {r.base, r.exponent}),
               find(r.factor, "/ # ** #", {r.base, r.exponent})};
    s.root = {find(r.factor, "* sqrt ( # )", {r.base}), find(r.factor, "/ sqrt ( # )", {r.base})};
    s.free_power = {find(r.factor, "* # ** const", {r.base}),
                    find(r.factor, "* # ** #", {r.base, r.column})};
    s.saturation = find(r.factor, "/ ( 1 + const / # )", {r.base});
    s.base = {bases_[r.base], find(r.base, "( # )", {r.sum})};
    s.argument = {find(r.argument, "#", {r.part}), find(r.argument, "#", {r.sum})};
    s.offset_sum = {find(r.sum, "# #", {r.offset, r.part}),
                    find(r.sum, "# #", {r.offset, r.parts})};
    s.bare_sum = find(r.sum, "#", {r.parts});
    s.parts = {find(r.parts, "# #", {r.part, r.part}), find(r.parts, "# #", {r.parts, r.part})};
    s.offset = {find(r.offset, "const"), find(r.offset, "1"), find(r.offset, "- 1")};
    for (std::size_t i = 0; i < s.part.size(); ++i) {
      s.part[i] = find(r.part, part_patterns[i], {r.factors});
    }
    s.exponents.emplace_back(1.5, find(r.exponent, "( 3 / 2 )"));
    for (int n = 2; n <= max_exponent; ++n) {
      s.exponents.emplace_back(n, find(r.exponent, std::to_string(n)));
    }
    add_functions(s, r);
    add_columns(s, r);
    return s;
  }

  void add_functions(Skeleton& skeleton, const Roles& roles) const {
    for (const Operator& function : vocabulary_->operators().all()) {
      const int id = find(roles.base, call_pattern(function), {roles.argument, roles.argument});
      if (id == missing || function.code.size() != 1) continue;
      skeleton.functions.push_back({function.code[0], id, rules_->rules()[id].probability});
    }
  }

  void add_columns(Skeleton& skeleton, const Roles& roles) const {
    skeleton.column_rules.assign(vocabulary_->columns().size(), missing);
    for (const RuleId id : rules_->alternatives(roles.column)) {
      if (const int column = column_of(id); column != missing) {
        assign(skeleton.column_rules[column], id);
      }
    }
    for (std::size_t j = 0; j < skeleton.column_rules.size(); ++j) {
      if (skeleton.column_rules[j] != missing) skeleton.columns.push_back(j);
    }
  }

  const RuleSet* rules_;
  const Vocabulary* vocabulary_;
  std::vector<std::string> patterns_;  ///< by rule
  /// By non-terminal, the rule by which it could play `var`, `Base`, `Factor`, `Factors`, `Term`
  /// and `Formula`.
  std::vector<int> columns_, bases_, factors_, products_, terms_, formulas_;
};

}  // namespace sympost::detail
