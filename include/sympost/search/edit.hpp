#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/search/climb/editor.hpp>
#include <sympost/search/climb/unit_editor.hpp>
#include <vector>

namespace sympost {
namespace detail {
struct StandardEdit;
struct UnitEdit;
struct LatentEdit;
}  // namespace detail

/// What an edit works on: the whole formula or, under a template, what fills one hole.
class EditTarget {
 public:
  EditTarget(detail::algebra::Sites& sites, const detail::algebra::Pieces& pieces,
             const Vocabulary& vocabulary, Random& random, const detail::UnitSetting& units = {})
      : sum_(sites.sums[0]),
        columns_(pieces.columns()),
        vocabulary_(&vocabulary),
        random_(&random),
        editor_(sites, pieces, random),
        sites_(&sites),
        pieces_(pieces),
        units_(units) {}

  /// With the fitted values of its constants.
  [[nodiscard]] Formula formula() const { return detail::algebra::to_formula(*sum_); }
  /// Those that it may use.
  [[nodiscard]] std::span<const std::size_t> columns() const { return columns_; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return *vocabulary_; }
  [[nodiscard]] Random& random() const { return *random_; }

  /// The fit starts from the constants' values, where they have any. Numbers that the grammar
  /// cannot write become constants, and a formula that it still cannot derive is dropped.
  void replace(const Formula& formula) {
    detail::require(vocabulary_->covers(formula), "an edit gave a formula of another vocabulary");
    *sum_ = detail::algebra::to_sum(formula, true);
  }

  /// Counts what a costly edit has spent, in the units of `Island::add_work`.
  void add_work(std::uint64_t work) { work_ += work; }
  [[nodiscard]] std::uint64_t work() const { return work_; }

 private:
  friend struct detail::StandardEdit;
  friend struct detail::UnitEdit;
  friend struct detail::LatentEdit;

  detail::algebra::Sum* sum_;
  std::span<const std::size_t> columns_;
  const Vocabulary* vocabulary_;
  Random* random_;
  detail::algebra::Editor editor_;
  detail::algebra::Sites* sites_;
  detail::algebra::Pieces pieces_;
  detail::UnitSetting units_;
  std::uint64_t work_ = 0;
};

/// Climbing draws a kind first, and then an edit of that kind.
enum class EditKind : std::uint8_t {
  growth,  ///< brings in a new piece
  change,  ///< changes, removes or rewrites what is there
};

/// A random change of a formula's algebra. It need not be reversible, since climbing gives no
/// draws.
struct Edit {
  std::string name;
  /// Returns whether it applied. Each island calls a copy of its own. For a seed to give one
  /// answer, it must keep no state, and take its randomness from the target.
  std::function<bool(EditTarget&)> apply;
  double weight = 1;  ///< in proportion to how often it is tried, among those of its kind
  EditKind kind = EditKind::change;
};

namespace detail {

struct StandardEdit {
  bool (algebra::Editor::*edit)();
  bool operator()(EditTarget& target) const { return (target.editor_.*edit)(); }
};

struct UnitEdit {
  bool (algebra::UnitEditor::*edit)();
  bool operator()(EditTarget& target) const {
    if (target.units_.guide == nullptr) return false;
    algebra::UnitEditor editor(*target.sites_, target.pieces_, target.units_, target.random());
    return (editor.*edit)();
  }
};

}  // namespace detail

/// The standard edits. Their weights were set with the benchmark laws in view.
SYMPOST_API std::vector<Edit> algebraic_edits();

/// Those that join them in steps that units guide.
SYMPOST_API std::vector<Edit> unit_edits();

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_SEARCH)

SYMPOST_API std::vector<Edit> unit_edits() {
  using detail::UnitEdit;
  using detail::algebra::UnitEditor;
  return {{"function of group", UnitEdit{&UnitEditor::function_of_group}, 15, EditKind::growth},
          {"add like term", UnitEdit{&UnitEditor::add_like_term}, 9, EditKind::growth},
          {"widen alike", UnitEdit{&UnitEditor::widen_alike}, 9, EditKind::growth},
          {"repeat alike", UnitEdit{&UnitEditor::repeat_alike}, 4.5, EditKind::growth},
          {"cross term", UnitEdit{&UnitEditor::cross_term}, 4.5, EditKind::growth},
          {"times group", UnitEdit{&UnitEditor::times_group}, 12},
          {"swap alike", UnitEdit{&UnitEditor::swap_alike}, 4},
          {"square", UnitEdit{&UnitEditor::square}, 4},
          {"take root", UnitEdit{&UnitEditor::take_root}, 6},
          {"complete", UnitEdit{&UnitEditor::complete}, 2}};
}

SYMPOST_API std::vector<Edit> algebraic_edits() {
  namespace algebra = detail::algebra;
  using algebra::Editor;
  struct Row {
    const char* name;
    bool (Editor::*edit)();
    double weight;
    EditKind kind = EditKind::change;
  };
  static constexpr Row rows[]{
      {"times factor", &Editor::times_factor, 5, EditKind::growth},
      {"saturate", &Editor::saturate, 1.5, EditKind::growth},
      {"add term", &Editor::add_term, 4, EditKind::growth},
      {"copy term", &Editor::copy_term, 2, EditKind::growth},
      {"widen variable", &Editor::widen_variable, 1.5, EditKind::growth},
      {"wrap", &Editor::wrap, 1.5, EditKind::growth},
      {"power mean", &Editor::power_mean, 0.7, EditKind::growth},
      {"times variable", &Editor::times_variable, 4},
      {"change exponent", &Editor::change_exponent, 3},
      {"change variable", &Editor::change_variable, 2},
      {"change function", &Editor::change_function, 2},
      {"remove factor", &Editor::remove_factor, 2.5},
      {"remove term", &Editor::remove_term, 4},
      {"unwrap", &Editor::unwrap, 1},
      {"change coefficient", &Editor::change_coefficient, 1},
      {"move factor", &Editor::move_factor, 1},
      {"snap", &Editor::rewrite<algebra::snap>, 6},
      {"gather", &Editor::rewrite<algebra::gather>, 3},
      {"distribute", &Editor::rewrite<algebra::distribute>, 3},
      {"rescale", &Editor::rewrite<algebra::rescale>, 5},
      {"common denominator", &Editor::rewrite<algebra::common_denominator>, 1}};
  std::vector<Edit> edits;
  for (const Row& row : rows) {
    edits.push_back({row.name, detail::StandardEdit{row.edit}, row.weight, row.kind});
  }
  return edits;
}

#endif

}  // namespace sympost
