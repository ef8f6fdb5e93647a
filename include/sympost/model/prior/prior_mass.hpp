#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/model/prior/orbit.hpp>
#include <sympost/model/prior/padding.hpp>
#include <sympost/model/prior/regrouping.hpp>
#include <unordered_set>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The texts that differ from one by a swap of two terms of a sum or two factors of a product. Each
/// takes its sign, or its `*` or `/`, along.
class OperandSwaps {
 public:
  explicit OperandSwaps(std::span<const Token> tokens) : tokens_(tokens) {
    add_list(0, Op::add, Op::subtract);
    for (std::size_t i = 0; i < tokens.size(); ++i) {
      if (tokens[i].kind == Kind::open || tokens[i].kind == Kind::comma) {
        add_list(i + 1, Op::add, Op::subtract);
      }
    }
  }

  [[nodiscard]] const std::vector<std::vector<Token>>& texts() const { return texts_; }

 private:
  using Kind = Token::Kind;
  struct Piece {
    Op op;
    std::size_t begin;
    std::size_t end;
  };

  /// The operands of the sum or product that starts at `begin`.
  [[nodiscard]] std::vector<Piece> split(std::size_t begin, Op direct, Op inverse) const {
    std::vector<Piece> pieces{{direct, begin, begin}};
    int depth = 0;
    for (std::size_t i = begin; i < tokens_.size(); pieces.back().end = ++i) {
      const Kind kind = tokens_[i].kind;
      if (depth == 0 && (kind == Kind::close || kind == Kind::comma)) break;
      depth += static_cast<int>(kind == Kind::open) - static_cast<int>(kind == Kind::close);
      if (depth > 0 || kind != Kind::infix || i == begin || tokens_[i - 1].kind == Kind::infix) {
        continue;
      }
      const Op op = tokens_[i].node.op;
      if (precedence(op) < precedence(direct)) break;
      if (op == direct || op == inverse) pieces.push_back({op, i + 1, i + 1});
    }
    return pieces;
  }

  void add_list(std::size_t begin, Op direct, Op inverse) {
    std::vector<Piece> pieces = split(begin, direct, inverse);
    const std::size_t end = pieces.back().end;
    for (std::size_t j = 0; j < pieces.size(); ++j) {
      if (direct == Op::add) add_list(pieces[j].begin, Op::multiply, Op::divide);
      for (std::size_t i = 0; i < j; ++i) {
        std::swap(pieces[i], pieces[j]);
        if (pieces[0].op == direct) add_text(begin, pieces, end);
        std::swap(pieces[i], pieces[j]);
      }
    }
  }

  void add_text(std::size_t begin, std::span<const Piece> pieces, std::size_t end) {
    std::vector<Token>& text = texts_.emplace_back();
    const auto copy = [&](std::size_t from, std::size_t to) {
      text.insert(text.end(), tokens_.data() + from, tokens_.data() + to);
    };
    copy(0, begin);
    for (const Piece& piece : pieces) {
      if (&piece != pieces.data()) text.push_back({Kind::infix, {piece.op}});
      copy(piece.begin, piece.end);
    }
    copy(end, tokens_.size());
  }

  std::span<const Token> tokens_;
  std::vector<std::vector<Token>> texts_;
};

/// A lower bound on a formula's prior: the sum over the derivations that were met and those of
/// their respellings that the grammar derives within its cap, each once, at its own probability.
class PriorMass {
 public:
  PriorMass(const Prior& prior, std::uint64_t formula_key)
      : prior_(&prior), formula_key_(formula_key) {}

  [[nodiscard]] double log_mass() const { return log_mass_; }

  /// Counts a derivation of the formula with its whole orbit, unless that has been counted.
  void add(const Derivation& derivation) {
    tried_.insert(hash_of(derivation));
    if (const auto tokens = prior_->token_grammar().tokens(derivation))
      texts_.insert(hash_of(*tokens));
    const OrbitFinder finder(*prior_, derivation, formula_key_);
    if (full_orbits_.contains(finder.full_key())) return;
    const Orbit orbit = finder.find();
    if (!orbits_.insert(orbit.key).second) return;
    if (orbit.full) full_orbits_.insert(orbit.key);
    const double log_mass = prior_->log_probability(derivation) + std::log(orbit.size);
    log_mass_ = log_add(log_mass_, log_mass);
    waiting_.emplace_back(log_mass, derivation);
    std::ranges::push_heap(waiting_);
  }

  /// Also counts what no orbit holds: reorderings such as `a/c*b` for `a*b/c`, where `*` and `/`
  /// belong to different rules, other derivations of one text, and those with more or fewer
  /// paddings. It goes on from the most probable, and tries at most `budget` texts.
  void add_respellings(const Paddings& paddings, std::size_t budget) {
    const TokenGrammar& grammar = prior_->token_grammar();
    const auto add_if_same = [&](const Derivation& derivation) {
      if (prior_->size(derivation) <= prior_->max_rules() &&
          prior_->formula(derivation).key() == formula_key_) {
        add(derivation);
      }
    };
    const auto attempt = [&](const Derivation& changed) {
      if (budget == 0 || !tried_.insert(hash_of(changed)).second) return;
      --budget;
      add_if_same(changed);
    };
    while (budget > 0 && !waiting_.empty() && waiting_.front().first > log_mass_ - negligible) {
      std::ranges::pop_heap(waiting_);
      const Derivation from = std::move(waiting_.back().second);
      waiting_.pop_back();
      if (const auto tokens = grammar.tokens(from)) {
        const OperandSwaps swaps(*tokens);
        for (const std::vector<Token>& text : swaps.texts()) {
          if (budget == 0 || !texts_.insert(hash_of(text)).second) continue;
          --budget;
          const auto found = grammar.parse(text);
          if (!found) continue;
          add_if_same(*found);
          // Within one orbit, `u*1` shows its padding and `1*u` does not.
          paddings.for_each_removal(*prior_, *found, attempt);
        }
      }
      for_each_regrouping(prior_->rules(), from, attempt);
      paddings.for_each_removal(*prior_, from, attempt);
      paddings.for_each_addition(*prior_, from, attempt);
    }
  }

 private:
  /// Nats below the mass so far. Paddings would otherwise lead on without end.
  static constexpr double negligible = 10;

  static std::uint64_t hash_of(const Derivation& derivation) {
    std::uint64_t hash = 0;
    for (const RuleId id : derivation) hash = hash_combine(hash, id);
    return hash;
  }

  static std::uint64_t hash_of(std::span<const Token> tokens) {
    std::uint64_t hash = 0;
    for (const auto& [kind, node, offset] : tokens) {
      hash = hash_combine(
          hash, static_cast<std::uint64_t>(kind) | (static_cast<std::uint64_t>(node.op) << 8U) |
                    (std::uint64_t{node.index} << 16U) | (std::uint64_t{node.name} << 32U));
      hash = hash_combine(hash, std::bit_cast<std::uint64_t>(node.value));
    }
    return hash;
  }

  const Prior* prior_;
  std::uint64_t formula_key_;
  double log_mass_ = -infinity;
  std::unordered_set<std::uint64_t> orbits_;
  std::unordered_set<std::uint64_t> full_orbits_;
  std::unordered_set<std::uint64_t> tried_;  ///< derivations
  std::unordered_set<std::uint64_t> texts_;
  std::vector<std::pair<double, Derivation>> waiting_;  ///< a heap of one from each orbit, by mass
};

}  // namespace sympost::detail
