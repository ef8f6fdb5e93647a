#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/math.hpp>
#include <utility>

namespace sympost {

/// The mean and the range of some values, leaving out NaN. All are NaN if there is no value.
struct MeanAndRange {
  double mean = not_a_number;
  double min = not_a_number;
  double max = not_a_number;

  void serialize(auto& archive) { archive(mean, min, max); }
};

/// Counts since the start of a run.
struct EvolutionTotals {
  std::uint64_t individuals = 0;  ///< the population's size, times the generations
  std::uint64_t invalid = 0;
  std::uint64_t evaluations = 0;  ///< calls of the fitness function
  std::uint64_t failures = 0;     ///< calls that gave NaN

  void serialize(auto& archive) { archive(individuals, invalid, evaluations, failures); }
};

struct GenerationStatistics {
  std::uint64_t generation = 0;  ///< 0 for the initial population
  EvolutionTotals totals;
  MeanAndRange genome_length;
  MeanAndRange used_codons;  ///< this and the next three: of the valid individuals
  MeanAndRange depth;
  MeanAndRange nodes;
  MeanAndRange fitness;
  double best_fitness = not_a_number;  ///< of the whole run so far
  double feasible_share = 0;           ///< of the whole population; the invalid are not feasible
  double seconds = 0;                  ///< that the generation took, if the caller timed it

  void serialize(auto& archive) {
    archive(generation, totals, genome_length, used_codons, depth, nodes, fitness, best_fitness,
            feasible_share, seconds);
  }
};

namespace detail {

template <class Range, class Value>
MeanAndRange mean_and_range(const Range& range, const Value& value_of) {
  MeanAndRange result;
  double sum = 0;
  double count = 0;
  for (const auto& element : range) {
    const double value = value_of(element);
    if (std::isnan(value)) continue;
    sum += value;
    result.mean = sum / ++count;
    result.min = std::fmin(result.min, value);
    result.max = std::fmax(result.max, value);
  }
  return result;
}

/// The shortest text that reads back exactly, with counts written in full.
inline std::string statistic_text(double value) {
  if (std::isnan(value)) return "nan";
  if (std::abs(value) < 1e15 && value == std::trunc(value)) {
    return std::to_string(static_cast<std::int64_t>(value));
  }
  std::array<char, 32> text{};
  return {text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr};
}

inline auto statistics_columns(const GenerationStatistics& row, double total_seconds) {
  const auto individuals = static_cast<double>(row.totals.individuals);
  const auto evaluations = static_cast<double>(row.totals.evaluations);
  return std::to_array<std::pair<std::string_view, double>>({
      {"ave_fitness", row.fitness.mean},
      {"ave_genome_length", row.genome_length.mean},
      {"ave_tree_depth", row.depth.mean},
      {"ave_tree_nodes", row.nodes.mean},
      {"ave_used_codons", row.used_codons.mean},
      {"best_fitness", row.best_fitness},
      {"gen", static_cast<double>(row.generation)},
      {"invalids", static_cast<double>(row.totals.invalid)},
      {"max_genome_length", row.genome_length.max},
      {"max_tree_depth", row.depth.max},
      {"max_tree_nodes", row.nodes.max},
      {"max_used_codons", row.used_codons.max},
      {"min_genome_length", row.genome_length.min},
      {"min_tree_depth", row.depth.min},
      {"min_tree_nodes", row.nodes.min},
      {"min_used_codons", row.used_codons.min},
      {"runtime_error", static_cast<double>(row.totals.failures)},
      {"time_adjust", 0.0},
      {"time_taken", row.seconds},
      {"total_inds", individuals},
      {"total_time", total_seconds},
      {"unique_inds", evaluations},
      {"unused_search", individuals > 0 ? 100 - (100 * evaluations / individuals) : 0},
      {"feasible_share", row.feasible_share},
  });
}

}  // namespace detail

/// PonyGE2's `stats.tsv`, with its columns in its order and then `feasible_share`.
inline std::string to_stats_tsv(std::span<const GenerationStatistics> history) {
  std::string text;
  for (const auto& [name, value] : detail::statistics_columns({}, 0)) text.append(name) += '\t';
  text.back() = '\n';
  double seconds = 0;
  for (const GenerationStatistics& row : history) {
    seconds += row.seconds;
    for (const auto& [name, value] : detail::statistics_columns(row, seconds)) {
      text.append(detail::statistic_text(value)) += '\t';
    }
    text.back() = '\n';
  }
  return text;
}

}  // namespace sympost
