#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <sympost/model/prior.hpp>
#include <utility>
#include <vector>

// Taking what fills a hole out of a formula, and putting something else in.
namespace sympost::detail {

/// The postfix code around a hole, with its constants' values. It is empty if the hole is
/// everything.
struct Frame {
  std::vector<Node> before;
  std::vector<Node> after;

  [[nodiscard]] bool empty() const { return before.empty() && after.empty(); }

  [[nodiscard]] Formula around(Formula filling) const {
    if (empty()) return filling;
    std::vector<Node> code = before;
    code.insert(code.end(), filling.code().begin(), filling.code().end());
    code.insert(code.end(), after.begin(), after.end());
    return Formula(std::move(code));
  }

  /// The inverse of `around`. The frame takes on the values that its constants have in `whole`.
  Formula take_filling(Formula whole) {
    if (empty()) return whole;
    const auto code = whole.code();
    std::ranges::copy(code.first(before.size()), before.begin());
    std::ranges::copy(code.last(after.size()), after.begin());
    const auto filling = code.first(code.size() - after.size()).subspan(before.size());
    return Formula({filling.begin(), filling.end()});
  }
};

/// A subtree of a derivation that the algebraic edits can work on.
struct HoleSite {
  const Skeleton* skeleton = nullptr;
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// Those that lie in no other.
inline std::vector<HoleSite> hole_sites(const Prior& prior, const Derivation& derivation) {
  std::vector<HoleSite> sites;
  for (std::size_t at = 0; at < derivation.size();) {
    const std::uint32_t symbol = prior.rules().rule(derivation[at]).left;
    const auto found = std::ranges::find(prior.skeletons(), symbol, &Skeleton::symbol);
    if (found == prior.skeletons().end()) {
      ++at;
    } else {
      sites.push_back({&*found, at, subtree_end(prior.rules(), derivation, at)});
      at = sites.back().end;
    }
  }
  return sites;
}

/// A formula, cut in two at a hole.
class HoleCutter {
 public:
  HoleCutter(const Prior& prior, const Derivation& derivation, const HoleSite& site)
      : prior_(&prior), derivation_(derivation), site_(site) {}

  /// The frame and the filling, with `constants` for those of the derivation's literal formula.
  /// Nothing if either is no formula by itself. Where a grammar leaves out the parentheses around a
  /// hole, the two may not make up the same formula, which only makes for a poor start.
  std::optional<std::pair<Frame, Formula>> cut(std::span<const double> constants) && {
    const auto inside =
        prior_->token_grammar().tokens(derivation_.subspan(site_.begin, site_.end - site_.begin));
    if (!inside || !append_subtree()) return std::nullopt;
    const auto filling = assemble(*inside);
    const auto outside = assemble(tokens_);
    if (!filling || !outside) return std::nullopt;
    const auto code = outside->code();
    const auto gap = std::ranges::find_if(code, [](const Node& node) {
      return node.op == Op::variable && node.index == placeholder;
    });
    Frame frame{{code.begin(), gap}, {gap + 1, code.end()}};
    // Operands keep their order in postfix code, so the constants have the same slots.
    Formula whole = frame.around(*filling);
    whole.set_constants(constants);
    Formula filled = frame.take_filling(std::move(whole));
    return std::pair(std::move(frame), std::move(filled));
  }

 private:
  static constexpr std::size_t placeholder = Vocabulary::max_columns;

  /// Appends the tokens of the subtree at `next_`, with a column that no data has for the hole.
  bool append_subtree() {
    if (next_ == site_.begin) {
      tokens_.push_back({Token::Kind::operand, Node::variable(placeholder)});
      next_ = site_.end;
      return true;
    }
    for (const Symbol symbol : prior_->rules().rule(derivation_[next_++]).right) {
      if (!symbol.terminal) {
        if (!append_subtree()) return false;
      } else if (const auto& own = prior_->token_grammar().tokens_of(symbol.index)) {
        tokens_.insert(tokens_.end(), own->begin(), own->end());
      } else {
        return false;
      }
    }
    return true;
  }

  [[nodiscard]] std::optional<Formula> assemble(std::span<const Token> tokens) const {
    FormulaAssembler assembler(prior_->vocabulary().operators());
    if (assembler.run(tokens) != nullptr) return std::nullopt;
    return std::move(assembler).formula();
  }

  const Prior* prior_;
  std::span<const RuleId> derivation_;
  HoleSite site_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace sympost::detail
