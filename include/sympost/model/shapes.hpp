#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/model/constraint.hpp>
#include <sympost/model/data/headings.hpp>
#include <sympost/model/shapes/probe_lines.hpp>
#include <utility>
#include <vector>

// Constraints on the fitted curve, within the ranges of the data's inputs. None is strict: zero is
// positive, and a flat curve is increasing.
namespace sympost {
namespace detail {

enum class Trend : std::uint8_t { increasing, decreasing, convex, concave };

inline const std::vector<std::string>& trend_names() {
  static const std::vector<std::string> names{"increasing", "decreasing", "convex", "concave"};
  return names;
}

/// What rounding may take from a value, as a share of it or of the target's mean size. The curve's
/// largest value is no measure, since one spike would then excuse everything else.
inline constexpr double shape_rounding = 1e-10;

/// A shape along one input.
class ShapeAlong {
 public:
  static constexpr bool only_lowers = true;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] SYMPOST_API double log_factor(const Curve& f, const Eigen::MatrixXd& x) const;

  /// `input` is a name, a whole heading or an alias, and may be empty if there is only one.
  SYMPOST_API ShapeAlong(Trend trend, const Dataset& data, std::string_view input);

 private:
  Trend trend_;
  std::string name_;
  std::shared_ptr<const ProbeLines> lines_;
};

template <Trend Kind>
struct ShapeOfKind : ShapeAlong {
  explicit ShapeOfKind(const Dataset& data, std::string_view input = {})
      : ShapeAlong(Kind, data, input) {}
};

}  // namespace detail

/// Each is made from the data and the name of an input, as in `Increasing(data, "dose")`.
using Increasing = detail::ShapeOfKind<detail::Trend::increasing>;
using Decreasing = detail::ShapeOfKind<detail::Trend::decreasing>;
using Convex = detail::ShapeOfKind<detail::Trend::convex>;
using Concave = detail::ShapeOfKind<detail::Trend::concave>;

/// The curve is nowhere below zero.
class Positive {
 public:
  static constexpr bool only_lowers = true;

  SYMPOST_API explicit Positive(const Dataset& data);

  static std::string name() { return "positive"; }
  [[nodiscard]] SYMPOST_API double log_factor(const Curve& f, const Eigen::MatrixXd& x) const;

 private:
  std::shared_ptr<const detail::ProbeLines> lines_;
};

/// From words such as `positive` and `increasing:x`.
SYMPOST_API std::vector<AnyConstraint> read_shapes(const std::vector<std::string>& words,
                                                   const Dataset& data);

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API detail::ShapeAlong::ShapeAlong(Trend trend, const Dataset& data, std::string_view input)
    : trend_(trend), name_(trend_names()[static_cast<std::size_t>(trend)]) {
  data.validate();
  require(!input.empty() || data.names.size() == 1,
          "there are several inputs, so name one, as in " + in_quotes(name_ + ':' + data.names[0]));
  const auto column = input.empty() ? 0 : find_heading(input, data.names);
  if (!column) {
    throw InputError("the curve cannot be " + name_ + " in " + in_quotes(input) +
                     ", which is not a numeric input" + did_you_mean(input, data.names));
  }
  name_ += " in " + data.names[*column];
  lines_ = std::make_shared<const ProbeLines>(data, static_cast<Eigen::Index>(*column));
}

SYMPOST_API double detail::ShapeAlong::log_factor(const Curve& f,
                                                  const Eigen::MatrixXd& /*x*/) const {
  if (!f.formula().uses(lines_->column)) return 0;
  const bool bends = trend_ == Trend::convex || trend_ == Trend::concave;
  const double sign = trend_ == Trend::increasing || trend_ == Trend::convex ? 1 : -1;
  const auto holds = [&](const std::vector<double>& x, const std::vector<double>& y) {
    for (std::size_t i = bends ? 2 : 1; i < y.size(); ++i) {
      // The point before, against this one or against the chord.
      const double share = bends ? (x[i] - x[i - 1]) / (x[i] - x[i - 2]) : 0;
      const double above = y[i] + (bends ? share * (y[i - 2] - y[i]) : 0);
      const double size = std::max({lines_->target_size, std::abs(above), std::abs(y[i - 1])});
      if (sign * (above - y[i - 1]) < -shape_rounding * size) return false;
    }
    return true;
  };
  return lines_->all(f(lines_->points), holds) ? 0 : -infinity;
}

SYMPOST_API Positive::Positive(const Dataset& data)
    : lines_(std::make_shared<const detail::ProbeLines>(data, 0)) {}

SYMPOST_API double Positive::log_factor(const Curve& f, const Eigen::MatrixXd& x) const {
  const double least = -detail::shape_rounding * lines_->target_size;
  const auto holds = [&](std::span<const double> /*x*/, std::span<const double> y) {
    return std::ranges::none_of(y, [&](double value) { return value < least; });
  };
  if (!lines_->all(f(lines_->points), holds)) return -infinity;
  const Eigen::VectorXd on_rows = f(x);
  return holds({}, {on_rows.data(), static_cast<std::size_t>(on_rows.size())}) ? 0 : -infinity;
}

SYMPOST_API std::vector<AnyConstraint> read_shapes(const std::vector<std::string>& words,
                                                   const Dataset& data) {
  using detail::in_quotes;
  const std::vector<std::string>& trends = detail::trend_names();
  std::map<std::string, AnyConstraint> by_name;  // so that their order does not matter
  for (const std::string& word : words) {
    const std::size_t colon = std::min(word.find(':'), word.size());
    const std::string kind = word.substr(0, colon);
    if (kind == Positive::name()) {
      detail::require(kind == word, "'positive' holds for all inputs, so it takes no column");
      by_name.emplace(kind, Positive(data));
      continue;
    }
    const auto place = static_cast<std::size_t>(std::ranges::find(trends, kind) - trends.begin());
    if (place == trends.size()) {
      std::vector<std::string> known = trends;
      known.push_back(Positive::name());
      throw InputError(in_quotes(kind) + " is not a shape; choose from positive, increasing, " +
                       "decreasing, convex and concave" + did_you_mean(kind, known));
    }
    const detail::ShapeAlong shape(static_cast<detail::Trend>(place), data,
                                   word.substr(std::min(colon + 1, word.size())));
    const std::string opposite = trends[place ^ 1U] + shape.name().substr(kind.size());
    detail::require(!by_name.contains(opposite),
                    "the curve cannot be both " + opposite + " and " + shape.name());
    by_name.emplace(shape.name(), shape);
  }
  std::vector<AnyConstraint> shapes;
  shapes.reserve(by_name.size());
  for (auto& entry : by_name) shapes.push_back(std::move(entry.second));
  return shapes;
}

#endif

}  // namespace sympost
