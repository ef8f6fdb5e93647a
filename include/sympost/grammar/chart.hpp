#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <sympost/grammar/derivation.hpp>
#include <sympost/grammar/parser_tables.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// One run of Earley's algorithm. An item is a state that has consumed the tokens from its origin
/// to the current position; items that have consumed nothing are not stored, only which symbols
/// are predicted. At each position the spans that end there are finished from short to long, so
/// that every weight is final before it is used.
class ParseChart {
 public:
  ParseChart(const ParserTables& tables, std::span<const std::uint32_t> tokens)
      : tables_(&tables),
        tokens_(tokens),
        predicted_(tokens.size() * tables.facts.size()),
        last_offers_(tokens.size(), none),
        item_of_(tables.states.size(), none),
        node_of_(tables.facts.size(), none),
        totals_(tables.facts.size(), -infinity) {
    if (tokens.empty()) {
      weight_ = tables.facts[RuleSet::start()].empty;
      return;
    }
    items_.reserve(4 * tokens.size());
    nodes_.reserve(4 * tokens.size());
    predict(0, RuleSet::start());
    for (end_ = 1; end_ <= tokens.size(); ++end_) {
      scan();
      if (offers_.empty()) return;
      for (origin_ = end_; origin_-- > 0;) {
        if (last_offers_[origin_] != none) finish_span();
      }
      offers_.clear();
      bounds_.push_back(items_.size());
    }
  }

  [[nodiscard]] ParseWeight weight() const { return weight_; }

  /// The most probable derivation, if the weight is possible.
  [[nodiscard]] Derivation best_derivation() const {
    struct Subtree {
      std::uint32_t symbol;
      std::uint32_t node;  ///< `none` if it is empty
    };
    Derivation result;
    std::vector<Subtree> open{{RuleSet::start(), root_}};
    while (!open.empty()) {
      const auto [symbol, node] = open.back();
      open.pop_back();
      Link link = node == none ? Link{} : nodes_[node].link;
      const RuleId rule =
          node == none ? tables_->facts[symbol].empty_rule : tables_->states[link.state].rule;
      result.push_back(rule);
      require(result.size() + open.size() <= max_size, "the derivation is too long to write out");
      for (std::uint32_t state = tables_->end_states[rule]; !tables_->states[state].first;) {
        const Symbol child = tables_->states[--state].next;
        const bool consumed = link.state == state;
        if (!child.terminal) open.push_back({child.index, consumed ? link.node : none});
        if (consumed) link = link.item == none ? Link{} : items_[link.item].link;
      }
    }
    return result;
  }

 private:
  static constexpr std::uint32_t none = std::numeric_limits<std::uint32_t>::max();
  static constexpr std::size_t max_size = 20'000'000;

  /// The last step of a best derivation that consumed tokens. Symbols after it were empty.
  struct Link {
    std::uint32_t state = none;  ///< before the step
    std::uint32_t item = none;   ///< in that state, unless nothing had been consumed
    std::uint32_t node = none;   ///< what the step consumed, unless it was a token
  };
  struct Item {
    std::uint32_t state;
    std::uint32_t origin;
    ParseWeight weight;
    Link link;
  };
  /// A non-terminal over a span.
  struct Node {
    double best;
    Link link;
  };
  /// A step that waits for its span's turn.
  struct Offer {
    ParseWeight weight;
    Link link;
    std::uint32_t previous;  ///< of the same origin
  };

  [[nodiscard]] bool predicted(std::size_t position, std::uint32_t state) const {
    return predicted_[(position * totals_.size()) + tables_->states[state].left];
  }

  void predict(std::size_t position, std::uint32_t symbol) {
    const auto visit = [&](std::uint32_t found) {
      auto mark = predicted_[(position * totals_.size()) + found];
      if (!mark) unvisited_.push_back(found);
      mark = true;
    };
    for (visit(symbol); !unvisited_.empty();) {
      const std::uint32_t parent = unvisited_.back();
      unvisited_.pop_back();
      for (const std::uint32_t child : tables_->facts[parent].predicts) visit(child);
    }
  }

  void offer(std::size_t origin, ParseWeight weight, Link link) {
    offers_.push_back({weight, link, last_offers_[origin]});
    last_offers_[origin] = static_cast<std::uint32_t>(offers_.size() - 1);
  }

  /// Items that wait for another terminal were never stored, so all that wait for one advance.
  void scan() {
    const std::size_t position = end_ - 1;
    for (std::size_t i = bounds_[position]; i < bounds_[position + 1]; ++i) {
      const Item& item = items_[i];
      const Symbol next = tables_->states[item.state].next;
      if (next.terminal) {
        offer(item.origin, item.weight, {item.state, static_cast<std::uint32_t>(i)});
      } else {
        predict(position, next.index);
      }
    }
    if (tokens_[position] >= tables_->terminal_opens.size()) return;
    for (const auto& [state, weight] : tables_->terminal_opens[tokens_[position]]) {
      if (predicted(position, state)) offer(position, weight, {state});
    }
  }

  void finish_span() {
    first_item_ = items_.size();
    for (auto i = std::exchange(last_offers_[origin_], none); i != none; i = offers_[i].previous) {
      const Link link = offers_[i].link;
      const ParseWeight whole = advance(offers_[i].weight, link);
      if (!whole.possible()) continue;
      const std::uint32_t left = tables_->states[link.state].left;
      add_log_term(totals_[left], whole.total);
      improve(left, whole.best, link);
    }
    if (found_.empty()) return;
    follow_unit_rules();
    consume_found_symbols();
    if (origin_ == 0 && end_ == tokens_.size() && node_of_[RuleSet::start()] != none) {
      root_ = node_of_[RuleSet::start()];
      weight_ = weight_of(RuleSet::start());
    }
    for (const std::uint32_t symbol : found_) {
      node_of_[symbol] = none;
      totals_[symbol] = -infinity;
    }
    found_.clear();
  }

  /// Stores the states that follow a step, across empty symbols, and returns the weight with which
  /// the end of the rule is reached.
  ParseWeight advance(ParseWeight weight, Link link) {
    for (auto state = link.state + 1; weight.possible() && !tables_->states[state].end; ++state) {
      const Symbol next = tables_->states[state].next;
      if (end_ < tokens_.size() && (!next.terminal || next.index == tokens_[end_])) {
        store({state, static_cast<std::uint32_t>(origin_), weight, link});
      }
      weight = weight * tables_->empty(next);
    }
    return weight;
  }

  void store(const Item& item) {
    std::uint32_t& index = item_of_[item.state];
    if (index == none || index < first_item_) {
      require(items_.size() + nodes_.size() + offers_.size() < max_size,
              "the text is too long to parse with this grammar");
      index = static_cast<std::uint32_t>(items_.size());
      items_.push_back(item);
      return;
    }
    Item& known = items_[index];
    add_log_term(known.weight.total, item.weight.total);
    if (item.weight.best <= known.weight.best) return;
    known.weight.best = item.weight.best;
    known.link = item.link;
  }

  void improve(std::uint32_t symbol, double best, Link link) {
    if (node_of_[symbol] == none) {
      require(nodes_.size() < max_size, "the text is too long to parse with this grammar");
      node_of_[symbol] = static_cast<std::uint32_t>(nodes_.size());
      nodes_.push_back({-infinity, link});
      found_.push_back(symbol);
    }
    Node& node = nodes_[node_of_[symbol]];
    if (best <= node.best) return;
    node = {best, link};
    if (tables_->facts[symbol].fills.empty()) return;
    heap_.emplace_back(best, symbol);
    std::ranges::push_heap(heap_);
  }

  /// Adds the derivations in which one child covers the whole span: the best by Dijkstra's
  /// algorithm, and their sum by the closure.
  void follow_unit_rules() {
    while (!heap_.empty()) {
      std::ranges::pop_heap(heap_);
      const auto [best, symbol] = heap_.back();
      heap_.pop_back();
      if (best < nodes_[node_of_[symbol]].best) continue;
      for (const auto& [state, weight] : tables_->facts[symbol].fills) {
        if (!predicted(origin_, state)) continue;
        improve(tables_->states[state].left, best + weight.best, {state, none, node_of_[symbol]});
      }
    }
    tables_->closure.solve(found_, totals_);
  }

  void consume_found_symbols() {
    for (const std::uint32_t symbol : found_) {
      for (const auto& [state, weight] : tables_->facts[symbol].opens) {
        if (!predicted(origin_, state)) continue;
        // If this reaches the end of the rule it is a unit step, which is already counted.
        advance(weight * weight_of(symbol), {state, none, node_of_[symbol]});
      }
    }
    for (std::size_t i = bounds_[origin_]; i < bounds_[origin_ + 1]; ++i) {
      const Item& item = items_[i];
      const Symbol next = tables_->states[item.state].next;
      if (next.terminal || node_of_[next.index] == none) continue;
      offer(item.origin, item.weight * weight_of(next.index),
            {item.state, static_cast<std::uint32_t>(i), node_of_[next.index]});
    }
  }

  [[nodiscard]] ParseWeight weight_of(std::uint32_t symbol) const {
    return {totals_[symbol], nodes_[node_of_[symbol]].best};
  }

  const ParserTables* tables_;
  std::span<const std::uint32_t> tokens_;
  std::vector<bool> predicted_;  ///< by position and non-terminal
  std::vector<std::uint32_t> unvisited_;
  std::vector<Item> items_;
  std::vector<std::size_t> bounds_{0, 0};  ///< of each position's items
  std::vector<Node> nodes_;
  std::uint32_t root_ = none;
  ParseWeight weight_;

  // The current position.
  std::size_t end_ = 0;
  std::vector<Offer> offers_;
  std::vector<std::uint32_t> last_offers_;  ///< by origin

  // The current span.
  std::size_t origin_ = 0;
  std::size_t first_item_ = 0;
  std::vector<std::uint32_t> item_of_;  ///< by state; stale below `first_item_`
  std::vector<std::uint32_t> node_of_;  ///< by non-terminal
  std::vector<double> totals_;          ///< by non-terminal
  std::vector<std::uint32_t> found_;
  std::vector<std::pair<double, std::uint32_t>> heap_;
};

}  // namespace sympost::detail
