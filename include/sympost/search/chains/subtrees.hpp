#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/model/prior.hpp>
#include <vector>

// What the moves on derivation trees share.
namespace sympost::detail {

using Subtree = std::span<const RuleId>;

/// A derivation with the extent of each node's subtree. It does not own the derivation.
class IndexedDerivation {
 public:
  void assign(const RuleSet& rules, const Derivation& derivation) {
    rules_ = &rules;
    whole_ = derivation;
    ends_.resize(size());
    for (std::size_t node = size(); node-- > 0;) {
      std::size_t end = node + 1;
      for (auto left = rule(node).children.size(); left > 0; --left) end = ends_[end];
      ends_[node] = end;
    }
  }

  [[nodiscard]] std::size_t size() const { return whole_.size(); }
  [[nodiscard]] const Rule& rule(std::size_t node) const { return rules_->rule(whole_[node]); }
  [[nodiscard]] std::uint32_t symbol(std::size_t node) const { return rule(node).left; }
  [[nodiscard]] std::size_t end(std::size_t node) const { return ends_[node]; }
  [[nodiscard]] Subtree slice(std::size_t begin, std::size_t end) const {
    return whole_.subspan(begin, end - begin);
  }
  [[nodiscard]] Subtree subtree(std::size_t node) const { return slice(node, end(node)); }

  /// The rules that the cap leaves for a node's subtree, given the rest.
  [[nodiscard]] std::size_t room(const Prior& prior, std::size_t node) const {
    return prior.max_rules() + prior.size(subtree(node)) - prior.size(whole_);
  }

  [[nodiscard]] Derivation replaced(std::size_t node, Subtree by) const {
    return joined({slice(0, node), by, slice(end(node), size())});
  }

  /// The nodes of the same non-terminal that lie neither above nor below this one.
  void peers(std::size_t node, std::vector<std::size_t>& found) const {
    found.clear();
    for (std::size_t other = 0; other < size(); ++other) {
      if (symbol(other) == symbol(node) && (end(other) <= node || other >= end(node))) {
        found.push_back(other);
      }
    }
  }

  /// The descendants of the same non-terminal that have no other such above them.
  void successors(std::size_t node, std::vector<std::size_t>& found) const {
    found.clear();
    for (std::size_t other = node + 1; other < end(node);) {
      const bool same = symbol(other) == symbol(node);
      if (same) found.push_back(other);
      other = same ? end(other) : other + 1;
    }
  }

  static Derivation joined(std::initializer_list<Subtree> parts) {
    std::size_t total = 0;
    for (const Subtree part : parts) total += part.size();
    Derivation result;
    result.reserve(total);
    for (const Subtree part : parts) result.insert(result.end(), part.begin(), part.end());
    return result;
  }

 private:
  const RuleSet* rules_ = nullptr;
  Subtree whole_;
  std::vector<std::size_t> ends_;
};

/// The log-probability that `prior.sample` draws this subtree under a cap.
inline double log_chance_of_subtree(const Prior& prior, Subtree subtree, std::size_t cap) {
  if (prior.size(subtree) > cap) return -infinity;
  return prior.rules().log_probability(subtree) -
         prior.log_mass(prior.rules().rule(subtree[0]).left, cap);
}

/// Appends a draw from the prior and returns its log-probability, which is −∞ if none fits the cap.
inline double grow_subtree(const Prior& prior, std::uint32_t symbol, std::size_t cap,
                           Random& random, Derivation& to) {
  if (prior.log_mass(symbol, cap) == -infinity) return -infinity;
  const Derivation grown = prior.sample(symbol, cap, random);
  to.insert(to.end(), grown.begin(), grown.end());
  return log_chance_of_subtree(prior, grown, cap);
}

inline double log_count_ratio(std::size_t above, std::size_t below) {
  return std::log(static_cast<double>(above) / static_cast<double>(below));
}

}  // namespace sympost::detail
