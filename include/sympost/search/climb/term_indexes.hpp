#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <sympost/search/climb/sample_rows.hpp>
#include <sympost/search/climb/term_index.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct IndexTuning {
  // By theme.
  static constexpr std::array chances{0.3, 0.25, 0.2, 0.07, 0.2};
  static constexpr std::array<std::size_t, 5> terms{768, 1024, 1024, 384, 512};
  /// Beyond so many columns, an index is built around those that the leader uses.
  static constexpr std::size_t most_focused = 6;
  static constexpr std::size_t echoed_leaders = 2;
  static constexpr std::size_t most_kept = 64;
};

/// An island's indexes, which follow its group's leaders from round to round. Copies share what
/// they have built. An index follows from its key alone, so it does not matter which of them built
/// it.
class TermIndexes {
 public:
  TermIndexes() = default;
  explicit TermIndexes(std::shared_ptr<const SampleRows> rows)
      : rows_(std::move(rows)), store_(std::make_shared<Store>()) {}

  void begin_round() { current_.clear(); }

  /// Of a random theme. It lasts to the end of the round.
  const TermIndex& draw(const Skeleton& skeleton, Island& island) {
    const auto theme = static_cast<Theme>(island.random().categorical(Tuning::chances));
    const auto hole = static_cast<std::size_t>(&skeleton - island.prior().skeletons().data());
    Index& index = current_[{hole, theme}];
    if (index) return *index;
    const std::vector<std::size_t> focus = focus_of(skeleton, island);
    const algebra::Sum cores = theme == Theme::echoes ? core_of_round(island) : algebra::Sum();
    const Key key{hole, theme, focus, algebra::to_formula(cores).key()};
    index = store_->find(key);
    if (index) return *index;
    index = std::make_shared<const TermIndex>(
        Palette(island.prior(), skeleton, rows_->x, theme, focus, cores).atoms(), rows_->x.rows(),
        Tuning::terms[static_cast<std::size_t>(theme)]);
    store_->keep(key, index);
    return *index;
  }

 private:
  using Tuning = IndexTuning;
  using Index = std::shared_ptr<const TermIndex>;
  using Key = std::tuple<std::size_t, Theme, std::vector<std::size_t>, std::uint64_t>;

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

  /// The leaders' cores take turns. Empty if they have none.
  static algebra::Sum core_of_round(const Island& island) {
    algebra::Sum cores;
    for (const LedgerEntry* leader : island.ledger().best(Tuning::echoed_leaders))
      collect_cores(algebra::to_sum(leader->formula), cores);
    return cores.empty() ? cores : algebra::sum_of(cores[island.round() % cores.size()]);
  }

  std::shared_ptr<const SampleRows> rows_;
  std::shared_ptr<Store> store_;
  std::map<std::pair<std::size_t, Theme>, Index> current_;
};

}  // namespace sympost::detail
