// The commands that work from a saved result.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/export.hpp>
#include <sympost/io/systems.hpp>
#include <sympost/posterior/estimate.hpp>
#include <sympost/posterior/next.hpp>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "new_rows.hpp"
#include "trajectories.hpp"
#include "values.hpp"

namespace cli {
namespace {

/// What tells a quantity from others of its name.
std::string argument_of(const AskedQuantity& asked) {
  using enum AskedQuantity::Kind;
  if (asked.kind == share) return fmt::format("{:.10g}%", 100 * asked.value);
  if (asked.kind == area) return fmt::format("{:.10g}:{:.10g}", asked.value, asked.end);
  return fmt::format("{:.10g}", asked.value);
}

std::vector<sympost::AnyQuantity> quantities_of(const Options& options) {
  std::vector<sympost::AnyQuantity> quantities;
  for (const auto& [kind, value, end] : options.quantities) {
    using enum AskedQuantity::Kind;
    if (kind == where) quantities.emplace_back(sympost::Where{value});
    if (kind == share) quantities.emplace_back(sympost::WhereShare{value});
    if (kind == area) quantities.emplace_back(sympost::Area{value, end});
    if (kind == slope) quantities.emplace_back(sympost::Slope{value});
  }
  const std::vector<sympost::AnyQuantity> plain = quantities;
  for (std::size_t q = 0; q < plain.size(); ++q) {
    if (std::ranges::count(plain, plain[q].name, &sympost::AnyQuantity::name) > 1)
      quantities[q].name += ' ' + argument_of(options.quantities[q]);
  }
  if (options.peak) quantities.insert(quantities.end(), {sympost::Peak(), sympost::PeakHeight()});
  return quantities;
}

}  // namespace

void run_predict(const Options& options) {
  constexpr std::size_t block_bytes = 65536;
  constexpr int digits = 15;
  const AnyResult result = read_any_result(options);
  if (const auto* systems = std::get_if<sympost::SystemPosterior>(&result)) {
    print_trajectories(options, *systems);
    return;
  }
  require(options.initial.empty(), "--from needs a result of dynamics");
  const auto& posterior = std::get<sympost::Posterior>(result);
  const NewRows rows(options, posterior);
  const sympost::Prediction p = posterior.predict(rows.x, rows.options);
  rows.tell_remarks();
  for (const std::string& note : p.notes) tell("note", note);
  for (const std::string& warning : p.warnings) tell("warning", warning);
  std::string text =
      rows.heading({"mean", "lower", "upper", "curve_lower", "curve_upper", "median"});
  for (Eigen::Index i = 0; i < rows.x.rows(); ++i) {
    rows.write(i, text);
    end_line(text, digits,
             {p.mean[i], p.lower[i], p.upper[i], p.curve_lower[i], p.curve_upper[i], p.median[i]});
    if (text.size() > block_bytes) print(std::exchange(text, {}));
  }
  print(text);
}

void run_estimate(const Options& options) {
  constexpr int digits = 10;
  const sympost::Posterior posterior = read_posterior(options);
  const auto heading = [&](const std::string& name) {
    return sympost::detail::full_heading(name, posterior.vocabulary().columns());
  };
  sympost::EstimateOptions where{options.level, heading(options.along), options.within};
  for (const auto& [name, value] : options.at) {
    if (std::ranges::count(posterior.categories(), name, &sympost::Category::name) > 0) {
      where.levels[name] = value;
    } else {
      where.at[heading(name)] = read_input_value(value);
    }
  }
  std::string text = "quantity,group,median,lower,upper,defined\n";
  for (const sympost::Estimate& one : sympost::estimate(posterior, quantities_of(options), where)) {
    constexpr double thousandths = 1000;
    if (one.unbounded) {
      tell("note", fmt::format("there is no '{}'{}, since the curve may be as high at one end of "
                               "the data as at the other",
                               one.quantity, one.group.empty() ? "" : " for " + one.group));
    }
    text += one.quantity + ',' + csv_field(one.group) + ',';
    end_line(
        text, digits,
        {one.median, one.lower, one.upper, std::round(one.defined * thousandths) / thousandths});
  }
  print(text);
}

void run_next(const Options& options) {
  constexpr int digits = 3;
  constexpr double little_information = 0.01;
  const sympost::Posterior posterior = read_posterior(options);
  const NewRows rows(options, posterior);
  rows.tell_remarks();
  const auto plan = sympost::next_measurements(posterior, rows.x, options.count, rows.options);
  if (std::ranges::any_of(plan, &sympost::Suggestion::new_level)) {
    tell("note",
         "rows without a level that the fit has seen count as one new level, whose own "
         "constants the first of them must fix");
  }
  if (std::ranges::all_of(plan, [](auto& one) { return one.information < little_information; })) {
    tell("note",
         "these rows would tell little about the formula: it is nearly certain, or its "
         "rivals agree with it on all that were offered");
  }
  std::string text = rows.heading({"information"});
  for (const sympost::Suggestion& one : plan) {
    rows.write(one.row, text);
    end_line(text, digits, {one.information});
  }
  print(text);
}

void run_export(const Options& options) {
  const AnyResult result = read_any_result(options);
  const auto check_rank = [&](std::size_t count, const char* noun) {
    if (options.rank <= count) return;
    throw sympost::InputError({"--rank"},
                              fmt::format("the result's last {} has rank {}", noun, count));
  };
  if (const auto* systems = std::get_if<sympost::SystemPosterior>(&result)) {
    check_rank(systems->systems().size(), "system");
    const auto write = options.language == "python" ? sympost::export_scipy
                       : options.language == "cpp"  ? sympost::export_odeint
                                                    : sympost::export_latex_system;
    print(write(systems->systems()[options.rank - 1]));
    return;
  }
  const auto& posterior = std::get<sympost::Posterior>(result);
  check_rank(posterior.formulas().size(), "formula");
  const auto write = options.language == "python" ? sympost::export_python
                     : options.language == "cpp"  ? sympost::export_cpp
                                                  : sympost::export_latex;
  print(write(posterior.formulas()[options.rank - 1], posterior.target()));
}

}  // namespace cli
