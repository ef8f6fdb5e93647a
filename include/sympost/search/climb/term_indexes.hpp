#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <sympost/search/climb/cores.hpp>
#include <sympost/search/climb/group_columns.hpp>
#include <sympost/search/climb/sample_rows.hpp>
#include <sympost/search/climb/term_index.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost {

/// Draws a small formula, with values for its constants, or nothing. Threads call it at once, and
/// the result must depend on the random stream alone.
using FormulaSource = std::function<std::optional<Formula>(Random&)>;

}  // namespace sympost

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct IndexTuning {
  // By theme.
  static constexpr std::array chances{0.3, 0.25, 0.2, 0.07, 0.2, 0.0};
  static constexpr std::array late_chances{0.2, 0.22, 0.18, 0.06, 0.17, 0.2};
  static constexpr std::array<std::size_t, 6> terms{768, 1024, 1024, 384, 512, 1024};
  /// Beyond so many columns, an index is built around those that the leader uses.
  static constexpr std::size_t most_focused = 6;
  static constexpr std::size_t echoed_leaders = 2;
  static constexpr std::size_t parted_leaders = 4;
  static constexpr std::size_t most_parts = 4;
  // Of an index of dimensionless groups.
  static constexpr std::array group_chances{0.35, 0.3, 0.3, 0.05};
  static constexpr std::uint64_t rounds_per_basis = 2;
  // Of an index from a source.
  static constexpr int draws = 400;
  static constexpr std::uint64_t rounds_per_draw = 8;
  static constexpr std::size_t most_kept = 64;
};

/// An island's indexes, which follow its group's leaders from round to round. Copies share what
/// they have built. An index follows from its key alone, so it does not matter which of them built
/// it.
class TermIndexes {
 public:
  TermIndexes() = default;
  /// With a `source`, its draws take the place of every theme.
  TermIndexes(std::shared_ptr<const SampleRows> rows, FormulaSource source)
      : rows_(std::move(rows)), source_(std::move(source)), store_(std::make_shared<Store>()) {}

  /// The leaders' parts are a theme only `late` in the search.
  void begin_round(bool late) {
    current_.clear();
    chances_ = late ? Tuning::late_chances : Tuning::chances;
  }

  /// Of a random theme. It lasts to the end of the round. With a `guide` that has groups, its
  /// terms are dimensionless.
  const TermIndex& draw(const Skeleton& skeleton, const UnitGuide* guide, Island& island) {
    const Prior& prior = island.prior();
    if (guide != nullptr) {
      return of_round(Scope::groups, skeleton, island, [&](const Kind& kind) {
        const std::uint64_t batch = island.round() / Tuning::rounds_per_basis;
        return stored({kind, {}, batch}, kind.terms(), [&] {
          Random stream(batch, kind.number());
          return GroupColumns(guide->basis(Tuning::most_focused, stream), skeleton.columns,
                              rows_->x)
              .atoms(prior, skeleton, kind.theme);
        });
      });
    }
    return of_round(Scope::all, skeleton, island, [&](const Kind& kind) {
      if (!source_) return themed(kind, skeleton, focus_of(skeleton, island), island);
      const std::uint64_t batch = island.round() / Tuning::rounds_per_draw;
      return stored({kind, {}, batch}, TermIndex::most_terms, [&] {
        return Palette(prior, skeleton, rows_->x, drawn(Random(batch, kind.number()))).atoms();
      });
    });
  }

  /// The same with only some columns, in rising order, which must not change within a round.
  const TermIndex& draw_over(std::vector<std::size_t> columns, const Skeleton& skeleton,
                             Island& island) {
    columns.resize(std::min(columns.size(), 2 * Tuning::most_focused));
    return of_round(Scope::some, skeleton, island,
                    [&](const Kind& kind) { return themed(kind, skeleton, columns, island); });
  }

  [[nodiscard]] bool has_source() const { return source_ != nullptr; }

 private:
  using Tuning = IndexTuning;
  using Index = std::shared_ptr<const TermIndex>;
  enum class Scope : std::uint8_t { all, groups, some };

  struct Kind {
    std::ptrdiff_t hole;
    Theme theme;
    Scope scope;

    [[nodiscard]] std::size_t number() const { return static_cast<std::size_t>(theme); }
    [[nodiscard]] std::size_t terms() const { return Tuning::terms[number()]; }
    auto operator<=>(const Kind&) const = default;
  };

  using Key = std::tuple<Kind, std::vector<std::size_t>, std::uint64_t>;

  struct Store {
    Index find(const Key& key) {
      const std::scoped_lock lock(mutex);
      const auto found = indexes.find(key);
      return found == indexes.end() ? nullptr : found->second;
    }

    void keep(const Key& key, Index index) {
      const std::scoped_lock lock(mutex);
      if (indexes.size() >= Tuning::most_kept) indexes.clear();
      indexes[key] = std::move(index);
    }

    std::mutex mutex;
    std::map<Key, Index> indexes;
  };

  /// Draws a theme, whose index is made at most once in a round.
  const TermIndex& of_round(Scope scope, const Skeleton& skeleton, Island& island,
                            const auto& make) {
    Random& random = island.random();
    const auto theme =
        static_cast<Theme>(scope == Scope::groups ? random.categorical(Tuning::group_chances)
                                                  : random.categorical(chances_));
    const Kind kind{&skeleton - island.prior().skeletons().data(), theme, scope};
    Index& index = current_[kind];
    if (!index) index = make(kind);
    return *index;
  }

  Index stored(const Key& key, std::size_t terms, const auto& atoms) {
    Index index = store_->find(key);
    if (index) return index;
    index = std::make_shared<const TermIndex>(atoms(), rows_->x.rows(), terms);
    store_->keep(key, index);
    return index;
  }

  Index themed(const Kind& kind, const Skeleton& skeleton, const std::vector<std::size_t>& focus,
               const Island& island) {
    const algebra::Sum cores = cores_of(kind.theme, island);
    return stored({kind, focus, algebra::to_formula(cores).key()}, kind.terms(), [&] {
      Columns<double> x = rows_->x;  // a palette has no use for a constant column
      for (std::size_t j = 0; kind.scope == Scope::some && j < x.count(); ++j) {
        if (!std::ranges::binary_search(focus, j)) std::fill_n(x.column(j), x.rows(), 1);
      }
      return Palette(island.prior(), skeleton, x, kind.theme, focus, cores).atoms();
    });
  }

  [[nodiscard]] std::vector<Formula> drawn(Random random) const {
    std::vector<Formula> formulas;
    for (int i = 0; i < Tuning::draws; ++i) {
      if (auto formula = source_(random)) formulas.push_back(std::move(*formula));
    }
    return formulas;
  }

  static std::vector<std::size_t> focus_of(const Skeleton& skeleton, const Island& island) {
    std::vector<std::size_t> focus = skeleton.columns;
    if (focus.size() <= Tuning::most_focused) return focus;
    const auto leaders = island.ledger().best(1);
    std::erase_if(focus, [&](std::size_t column) {
      return leaders.empty() || !leaders[0]->formula.uses(column);
    });
    focus.resize(std::min(focus.size(), 2 * Tuning::most_focused));
    return focus;
  }

  static algebra::Sum cores_of(Theme theme, const Island& island) {
    if (theme == Theme::echoes) return core_of_round(island);
    return theme == Theme::parts ? parts_of_round(island) : algebra::Sum();
  }

  /// The leaders' cores take turns. Empty if they have none.
  static algebra::Sum core_of_round(const Island& island) {
    algebra::Sum cores;
    for (const LedgerEntry* leader : island.ledger().best(Tuning::echoed_leaders))
      collect_cores(algebra::to_sum(leader->formula, true), cores);
    return cores.empty() ? cores : algebra::sum_of(cores[island.round() % cores.size()]);
  }

  /// A few of the leaders' parts, in turns if there are more.
  static algebra::Sum parts_of_round(const Island& island) {
    algebra::Sum parts;
    for (const LedgerEntry* leader : island.ledger().best(Tuning::parted_leaders))
      collect_parts(algebra::to_sum(leader->formula), parts);
    if (parts.size() <= Tuning::most_parts) return parts;
    const std::size_t first = island.round() * Tuning::most_parts % parts.size();
    std::ranges::rotate(parts, parts.begin() + static_cast<std::ptrdiff_t>(first));
    parts.resize(Tuning::most_parts);
    return parts;
  }

  std::shared_ptr<const SampleRows> rows_;
  FormulaSource source_;
  std::shared_ptr<Store> store_;
  std::map<Kind, Index> current_;
  std::array<double, Tuning::chances.size()> chances_ = Tuning::chances;
};

}  // namespace sympost::detail
