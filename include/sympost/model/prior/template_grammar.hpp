#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/formula/read.hpp>
#include <sympost/model/hole.hpp>
#include <sympost/model/prior/token_grammar.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Turns a template into a grammar: one rule for the template's text, over a copy of a grammar for
/// each hole. So every engine keeps to a template, and to its holes' arguments, without knowing it.
class TemplateReader {
 public:
  /// All three must outlive the reader. Holes without a grammar of their own take `usual`.
  TemplateReader(const FormulaTemplate& form, const Vocabulary& vocabulary,
                 const Grammar<std::string>& usual)
      : form_(&form), vocabulary_(&vocabulary), usual_(&usual), text_(form.text) {
    for (std::size_t at = 0; at < text_.size();) at = read_word(at);
    for (const Hole& hole : form.holes) {
      if (declared(hole.name) != &hole) fail(hole.name, "is declared twice");
      if (!used(hole.name)) fail(hole.name, "is declared, but does not stand in the template");
    }
    check_syntax();
  }

  [[nodiscard]] Grammar<std::string> grammar() const {
    const bool lone = uses_.size() == 1 && trimmed(text_).size() == uses_[0].end - uses_[0].begin;
    if (lone && unrestricted(uses_[0])) return *uses_[0].grammar;
    Builder builder(source);
    if (lone) {
      builder.start(symbol(uses_[0], RuleSet::start()));
    } else {
      builder.rule(NonTerminal("Template"), frame());
    }
    for (const Use& use : uses_) add_rules(use, builder);
    return builder.build();
  }

 private:
  using Builder = GrammarBuilder<std::string>;
  static constexpr const char* source = "the template";

  /// A hole at its place in the text.
  struct Use {
    std::string name;
    std::size_t begin = 0;
    std::size_t end = 0;
    std::vector<bool> allowed;  ///< by column
    const Grammar<std::string>* grammar = nullptr;
  };

  [[noreturn]] static void fail(std::string_view hole, const std::string& cause) {
    throw InputError({source}, "the hole " + in_quotes(hole) + " " + cause);
  }

  static std::string_view trimmed(std::string_view text) {
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return {};
    return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
  }
  static constexpr std::string_view blanks = " \t\n\v\f\r";

  [[nodiscard]] const Hole* declared(std::string_view name) const {
    const auto found = std::ranges::find(form_->holes, name, &Hole::name);
    return found == form_->holes.end() ? nullptr : &*found;
  }

  [[nodiscard]] bool used(std::string_view name) const {
    return std::ranges::any_of(uses_, [&](const Use& use) { return use.name == name; });
  }

  /// Nothing if the text is no sequence of whole tokens.
  [[nodiscard]] static std::optional<std::vector<Token>> tokens_of(std::string_view text,
                                                                   Vocabulary& names) {
    try {
      return FormulaLexer(text, names, &names, {}).tokens();
    } catch (const InputError&) {
      return std::nullopt;
    }
  }

  /// Whether a name is no column, function or other word of formulas.
  [[nodiscard]] bool unknown(std::string_view name) const {
    Vocabulary names = *vocabulary_;
    const auto tokens = tokens_of(name, names);
    return tokens && tokens->front().node.name != 0;
  }

  /// Notes a hole that begins here, if one does, and returns where to go on.
  std::size_t read_word(std::size_t begin) {
    std::size_t end = begin;
    while (end < text_.size() && is_name_part(text_[end])) ++end;
    if (!is_name_start(text_[begin])) return std::max(end, begin + 1);
    const std::string name(text_.substr(begin, end - begin));
    const Hole* hole = declared(name);
    const std::size_t next = text_.find_first_not_of(blanks, end);
    const bool call = next != std::string_view::npos && text_[next] == '(';
    if (hole == nullptr &&
        !(call && unknown(name) && vocabulary_->operators().find(name) == nullptr)) {
      other_names_.push_back(name);
      return end;
    }
    if (!unknown(name)) fail(name, "has the name of a column or a function");
    if (used(name)) fail(name, "stands twice; give each hole a name of its own");

    std::vector<bool> allowed(vocabulary_->columns().size(), true);
    const bool listed = hole != nullptr && !hole->arguments.empty();
    if (listed) allowed = columns_named(name, hole->arguments);
    if (call) {
      const std::size_t close = text_.find(')', next);
      if (close == std::string_view::npos) fail(name, "lacks its ')'");
      auto called = columns_named(name, split(text_.substr(next + 1, close - next - 1)));
      if (listed && called != allowed) fail(name, "is declared with other arguments");
      allowed = std::move(called);
      end = close + 1;
    }
    const bool own = hole != nullptr && hole->grammar;
    uses_.push_back({name, begin, end, std::move(allowed), own ? &*hole->grammar : usual_});
    check_grammar(uses_.back());
    return end;
  }

  static std::vector<std::string> split(std::string_view list) {
    std::vector<std::string> items;
    for (std::size_t begin = 0; begin <= list.size();) {
      const std::size_t end = std::min(list.find(',', begin), list.size());
      items.emplace_back(trimmed(list.substr(begin, end - begin)));
      begin = end + 1;
    }
    return items;
  }

  /// By its alias or its heading.
  [[nodiscard]] std::optional<std::size_t> column_named(std::string_view name) const {
    if (const auto column = vocabulary_->find_variable(name)) return column;
    const auto& columns = vocabulary_->columns();
    const auto found = std::ranges::find(columns, name);
    if (found == columns.end()) return std::nullopt;
    return found - columns.begin();
  }

  [[nodiscard]] std::vector<bool> columns_named(const std::string& hole,
                                                const std::vector<std::string>& arguments) const {
    std::vector<bool> named(vocabulary_->columns().size());
    for (const std::string& argument : arguments) {
      if (argument.empty()) fail(hole, "lacks an argument; name the columns that it may use");
      const auto column = column_named(argument);
      if (!column) fail(hole, "takes only input columns, and " + in_quotes(argument) + " is none");
      named[*column] = true;
    }
    return named;
  }

  static bool unrestricted(const Use& use) {
    return std::ranges::find(use.allowed, false) == use.allowed.end();
  }

  /// A grammar may name columns for itself, and must not get round the arguments that way.
  void check_grammar(const Use& use) const {
    require_rules(*use.grammar);
    if (unrestricted(use)) return;
    Vocabulary names = *vocabulary_;
    for (const std::string& terminal : use.grammar->terminals()) {
      if (terminal == "var") continue;
      const auto tokens = tokens_of(TokenGrammar::formula_text(terminal, names), names);
      const auto foreign = [&](const Token& token) {
        return token.node.op == Op::variable && !use.allowed[token.node.index];
      };
      // PonyGE2's x[<i>] names its columns in pieces.
      const bool pieced = terminal.find('[') != std::string::npos && !terminal.ends_with("c[");
      if (tokens ? std::ranges::any_of(*tokens, foreign) : pieced) {
        fail(use.name, "may use only its arguments, but its grammar has " + in_quotes(terminal));
      }
    }
  }

  /// Reads the text with a number in each hole, padded so that a mistake keeps its place.
  void check_syntax() const {
    std::string filled(text_);
    for (const Use& use : uses_) {
      if (std::ranges::find(other_names_, use.name) != other_names_.end()) {
        fail(use.name, "also stands as a constant; give each a name of its own");
      }
      filled.replace(use.begin, use.end - use.begin, use.end - use.begin, ' ');
      filled[use.begin] = '1';
    }
    Vocabulary names = *vocabulary_;
    read_formula(filled, names, source);
  }

  /// No name of a hole holds a slash, so these differ from one another.
  static NonTerminal symbol(const Use& use, std::uint32_t nonterminal) {
    return NonTerminal(use.name + "/" + use.grammar->name(nonterminal));
  }
  static NonTerminal argument_symbol(const Use& use) { return NonTerminal(use.name + "/"); }

  [[nodiscard]] std::vector<Builder::Item> frame() const {
    std::vector<Builder::Item> items;
    std::size_t at = 0;
    for (const Use& use : uses_) {
      items.emplace_back(std::string(text_.substr(at, use.begin - at)) += '(');
      items.emplace_back(symbol(use, RuleSet::start()));
      items.emplace_back(std::string(")"));
      at = use.end;
    }
    if (at < text_.size()) items.emplace_back(std::string(text_.substr(at)));
    return items;
  }

  void add_rules(const Use& use, Builder& builder) const {
    const Grammar<std::string>& grammar = *use.grammar;
    const std::vector<bool> reached = grammar.reachable();
    const bool restricted = !unrestricted(use);
    bool takes_arguments = false;
    for (const Rule& rule : grammar.rules()) {
      if (!rule.enabled() || !reached[rule.left]) continue;
      std::vector<Builder::Item> right;
      for (const auto [terminal, index] : rule.right) {
        if (!terminal) {
          right.emplace_back(symbol(use, index));
        } else if (restricted && grammar.terminals()[index] == "var") {
          right.emplace_back(argument_symbol(use));
          takes_arguments = true;
        } else {
          right.emplace_back(grammar.terminals()[index]);
        }
      }
      builder.rule(symbol(use, rule.left), right, rule.probability);
    }
    for (std::size_t j = 0; j < use.allowed.size() && takes_arguments; ++j) {
      if (use.allowed[j]) builder.rule(argument_symbol(use), {vocabulary_->variables()[j]});
    }
  }

  const FormulaTemplate* form_;
  const Vocabulary* vocabulary_;
  const Grammar<std::string>* usual_;
  std::string_view text_;
  std::vector<Use> uses_;
  std::vector<std::string> other_names_;
};

}  // namespace sympost::detail
