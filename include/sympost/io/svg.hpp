#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/io/svg/markup.hpp>
#include <sympost/io/svg/scale.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// From Okabe and Ito's palette, which colour-blind readers can tell apart.
inline constexpr auto plot_colours =
    std::to_array<const char*>({"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"});

struct PlotAxis {
  std::string label;
  bool logarithmic = false;
};

struct PlotOptions {
  PlotAxis x;
  PlotAxis y;
  double width = 480;
  double height = 320;  ///< without the legend, which goes above
};

/// A value that is not finite is left out, and breaks a line or a band.
struct PlotSeries {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> lower;  ///< with `upper`, the edges of a band, or the points' error bars
  std::vector<double> upper;
  std::vector<std::string> texts;  ///< written beside the points
  std::string label;               ///< in the legend
  std::string colour = "#222";
  double opacity = 1;
  double size = 0;  ///< a line's width or a point's radius; 0 for the usual one
  bool dashed = false;
  bool sets_range = true;  ///< false if the axes need not hold it all
};

/// Points, lines and bands on two axes, as SVG that stands alone or goes inside HTML.
///
///     Plot plot({.x = {"time (s)"}, .y = {.label = "loss", .logarithmic = true}});
///     plot.line({.x = times, .y = losses, .label = "training", .colour = plot_colours[0]});
///     write_file("loss.svg", plot.svg());
class Plot {
 public:
  explicit Plot(PlotOptions options) : options_(std::move(options)) {
    detail::require(options_.width >= 200 && options_.height >= 150,
                    "a plot needs a width of 200 and a height of 150");
  }

  /// Later series cover earlier ones.
  Plot& points(PlotSeries series) { return add(Kind::points, std::move(series)); }
  Plot& line(PlotSeries series) { return add(Kind::line, std::move(series)); }
  Plot& band(PlotSeries series) { return add(Kind::band, std::move(series)); }

  [[nodiscard]] std::string svg() const {
    Frame frame = scaled_frame();
    const auto y_ticks = frame.y.ticks(static_cast<int>(options_.height / Spacing::y_ticks));
    const double left = Spacing::left + widest(y_ticks);
    double top = Spacing::top;
    const std::string key = legend(left, top);
    frame.width = options_.width - left - Spacing::right;
    frame.height = options_.height - Spacing::top - Spacing::bottom;

    std::string series;
    for (const auto& [kind, one] : series_) series += styled(kind, one, shapes(kind, one, frame));
    // An inner svg element clips without an id, which would clash between plots on one page.
    const std::string body =
        detail::markup_element("svg" + extent(frame.width, frame.height), series) +
        axes(frame, y_ticks, left);
    const double height = top + options_.height - Spacing::top;
    const std::string title =
        detail::markup_text(options_.y.label + " against " + options_.x.label);
    return "<svg xmlns='http://www.w3.org/2000/svg' role='img' aria-label='" + title + "'" +
           extent(options_.width, height) + " viewBox='0 0 " + at(options_.width, height) +
           "' font-family='Helvetica,Arial,sans-serif' font-size='13' fill='#222'>\n<rect" +
           extent(options_.width, height) + " fill='#fff'/>\n" + key + moved(left, top, body) +
           "</svg>\n";
  }

 private:
  enum class Kind : std::uint8_t { points, line, band };

  /// In pixels, for the font's size of 13.
  struct Spacing {
    static constexpr double left = 40;  ///< beside the labels of the ticks
    static constexpr double right = 16;
    static constexpr double top = 8;
    static constexpr double bottom = 48;
    static constexpr double y_ticks = 42;
    static constexpr double x_ticks = 44;
    static constexpr double label_gap = 14;
    static constexpr double character = 7.5;
    static constexpr double line = 19;
    static constexpr double key = 26;  ///< a legend's sample, up to its text
    static constexpr double key_gap = 12;
  };

  struct Frame {
    detail::PlotScale x;
    detail::PlotScale y;
    double width = 0;
    double height = 0;

    [[nodiscard]] double across(double value) const { return width * x.share(value); }
    [[nodiscard]] double down(double value) const { return height * (1 - y.share(value)); }
  };

  static std::string number(double value) { return detail::svg_decimals(value, 1); }
  static std::string at(double x, double y) { return number(x) + ' ' + number(y); }
  static std::string extent(double width, double height) {
    return " width='" + number(width) + "' height='" + number(height) + "'";
  }
  static std::string moved(double x, double y, const std::string& content) {
    return detail::markup_element("g transform='translate(" + at(x, y) + ")'", content) + '\n';
  }
  static std::string path(const std::string& steps, const std::string& attributes = "") {
    return steps.empty() ? "" : "<path d='" + steps + "'" + attributes + "/>";
  }
  static std::string text(double x, double y, const std::string& attributes,
                          std::string_view content) {
    return detail::markup_element("text x='" + number(x) + "' y='" + number(y) + "' " + attributes,
                                  detail::markup_text(content));
  }
  static std::string dot(double x, double y, const PlotSeries& series) {
    return "<circle cx='" + number(x) + "' cy='" + number(y) + "' r='" +
           number(series.size > 0 ? series.size : 3) + "' stroke='none'/>";
  }

  /// An estimate from the number of characters, for the widest of the usual fonts.
  static double width_of(std::string_view content) {
    const auto starts = [](unsigned char c) { return (c & 0xC0U) != 0x80U; };
    return Spacing::character * static_cast<double>(std::ranges::count_if(content, starts));
  }
  static double widest(const std::vector<detail::PlotTick>& ticks) {
    double width = 0;
    for (const auto& tick : ticks) width = std::max(width, width_of(tick.text));
    return width;
  }

  Plot& add(Kind kind, PlotSeries series) {
    const std::size_t n = series.x.size();
    detail::require((kind == Kind::band ? series.lower : series.y).size() == n &&
                        series.upper.size() == series.lower.size() &&
                        (series.lower.empty() || series.lower.size() == n) &&
                        (series.texts.empty() || series.texts.size() == n),
                    "the lists of a series must be as long as its x");
    series_.emplace_back(kind, std::move(series));
    return *this;
  }

  [[nodiscard]] Frame scaled_frame() const {
    Frame frame{detail::PlotScale(options_.x.logarithmic),
                detail::PlotScale(options_.y.logarithmic)};
    for (const auto& [kind, series] : series_) {
      if (!series.sets_range) continue;
      for (const double x : series.x) frame.x.include(x);
      for (const auto* values : {&series.y, &series.lower, &series.upper}) {
        for (const double y : *values) frame.y.include(y);
      }
    }
    frame.x.finish();
    frame.y.finish();
    return frame;
  }

  static std::string styled(Kind kind, const PlotSeries& series, const std::string& content) {
    const std::string colour = detail::markup_text(series.colour);
    const double width = series.size > 0 ? series.size : 1.8;
    return detail::markup_element("g fill='" + (kind == Kind::line ? "none" : colour) +
                                      "' stroke='" + (kind == Kind::band ? "none" : colour) +
                                      "' stroke-width='" + number(kind == Kind::line ? width : 1) +
                                      "' stroke-linejoin='round' " +
                                      (kind == Kind::line ? "stroke" : "fill") + "-opacity='" +
                                      detail::svg_decimals(series.opacity, 2) +
                                      (series.dashed ? "' stroke-dasharray='6 4'" : "'"),
                                  content + '\n');
  }

  static std::string shapes(Kind kind, const PlotSeries& series, const Frame& frame) {
    if (kind == Kind::points) return marks(series, frame);
    const std::vector<double>& first = kind == Kind::band ? series.upper : series.y;
    const std::vector<double>& second = kind == Kind::band ? series.lower : series.y;
    const auto step = [&](bool begins, std::size_t i, const std::vector<double>& y) {
      return (begins ? "M" : "L") + at(frame.across(series.x[i]), frame.down(y[i]));
    };
    std::string steps;
    for (std::size_t i = 0, begin = 0; i <= series.x.size(); ++i) {
      if (i < series.x.size() && std::isfinite(series.x[i] + first[i] + second[i])) {
        steps += step(i == begin, i, first);
        continue;
      }
      for (std::size_t j = i; kind == Kind::band && j > begin; --j) {
        steps += step(false, j - 1, second);
      }
      begin = i + 1;
    }
    return path(steps);
  }

  static std::string marks(const PlotSeries& series, const Frame& frame) {
    std::string bars;
    std::string dots;
    for (std::size_t i = 0; i < series.x.size(); ++i) {
      if (!std::isfinite(series.x[i] + series.y[i])) continue;
      const double x = frame.across(series.x[i]);
      const double y = frame.down(series.y[i]);
      if (!series.lower.empty() && std::isfinite(series.lower[i] + series.upper[i])) {
        const double end = frame.down(series.upper[i]);
        bars += 'M' + at(x - 2, frame.down(series.lower[i])) + "h4h-2V" + number(end) + "h2h-4";
      }
      dots += dot(x, y, series);
      if (series.texts.empty()) continue;
      const bool late = x + 8 + width_of(series.texts[i]) > frame.width;
      dots += text(late ? x - 7 : x + 7, std::max(y - 5, 13.0),
                   std::string("stroke='none' fill='#222'") + (late ? " text-anchor='end'" : ""),
                   series.texts[i]);
    }
    return path(bars, " fill='none' opacity='0.7'") + dots;
  }

  /// Rows of keys, the uppermost series first. It moves `top` below them.
  [[nodiscard]] std::string legend(double left, double& top) const {
    std::string result;
    double x = options_.width;
    for (std::size_t i = series_.size(); i-- > 0;) {
      const auto& [kind, series] = series_[i];
      if (series.label.empty()) continue;
      const double width = Spacing::key + width_of(series.label);
      if (x + width > options_.width) {
        x = left;
        top += Spacing::line;
      }
      const std::string sample = kind == Kind::points ? dot(10, 0, series)
                                 : kind == Kind::line ? path("M0 0h20")
                                                      : path("M0 -6h20v12h-20z");
      result += moved(x, top - 13,
                      styled(kind, series, sample) + text(Spacing::key, 4, "", series.label));
      x += width + Spacing::key_gap;
    }
    return result;
  }

  [[nodiscard]] std::string axes(const Frame& frame, const std::vector<detail::PlotTick>& y_ticks,
                                 double left) const {
    const double room = std::max(widest(frame.x.ticks(8)) + Spacing::label_gap, Spacing::x_ticks);
    std::string steps = "M0 0H" + number(frame.width) + 'V' + number(frame.height) + "H0z";
    std::string labels;
    for (const auto& [value, label] :
         frame.x.ticks(std::max(static_cast<int>(frame.width / room), 3))) {
      steps += 'M' + at(frame.across(value), frame.height) + (label.empty() ? "v2.5" : "v5");
      if (label.empty()) continue;
      const double x =
          std::min(frame.across(value), frame.width + Spacing::label_gap - (width_of(label) / 2));
      labels += text(x, frame.height + Spacing::line, "text-anchor='middle'", label);
    }
    for (const auto& [value, label] : y_ticks) {
      steps += 'M' + at(0, frame.down(value)) + (label.empty() ? "h-2.5" : "h-5");
      if (!label.empty()) labels += text(-8, frame.down(value) + 4.5, "text-anchor='end'", label);
    }
    const std::string centred = "text-anchor='middle' font-size='15'";
    return path(steps, " fill='none' stroke='#222'") + '\n' + labels +
           text(frame.width / 2, frame.height + 40, centred, options_.x.label) +
           text(-frame.height / 2, 17 - left, centred + " transform='rotate(-90)'",
                options_.y.label);
  }

  PlotOptions options_;
  std::vector<std::pair<Kind, PlotSeries>> series_;
};

}  // namespace sympost
