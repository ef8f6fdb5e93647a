#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/core/eigen.hpp>
#include <utility>
#include <vector>

// Filled contour plots on a square, as SVG.
namespace schreurs {

/// Of the viridis map, for the bands between 0, 0.1, …, 1. The outer two go on without end.
inline constexpr std::array band_colours{"#440154", "#482878", "#3e4989", "#31688e", "#26828e",
                                         "#1f9e89", "#35b779", "#6ece58", "#b5de2b", "#fde725"};

/// The outlines of the regions where a grid's values exceed a level, by marching squares.
class Outlines {
 public:
  /// `values(i, j)` is i steps across and j steps down; a step is `pitch` units long.
  Outlines(const Eigen::MatrixXd& values, double level, double pitch)
      : values_(values), level_(level), pitch_(pitch), side_(static_cast<int>(values.rows())) {}

  /// As the steps of an SVG path, in whole units.
  [[nodiscard]] std::string path() const {
    std::string steps;
    Eigen::MatrixXi seen = Eigen::MatrixXi::Zero(side_, side_);
    for (int j = 0; j < side_; ++j) {
      for (int i = 0; i < side_; ++i) {
        if (inside({i, j}) && !inside({i - 1, j}) && seen(i, j) == 0) steps += loop({i, j}, seen);
      }
    }
    return steps;
  }

 private:
  using Point = std::array<int, 2>;

  [[nodiscard]] bool on_grid(Point p) const {
    return std::min(p[0], p[1]) >= 0 && std::max(p[0], p[1]) < side_;
  }
  [[nodiscard]] bool inside(Point p) const { return on_grid(p) && values_(p[0], p[1]) > level_; }

  /// Where the level lies between a point inside and its neighbour outside.
  [[nodiscard]] Point crossing(Point in, Point way) const {
    const Point out{in[0] + way[0], in[1] + way[1]};
    const double high = values_(in[0], in[1]);
    double share = on_grid(out) ? (high - level_) / (high - values_(out[0], out[1])) : 0;
    if (std::isnan(share)) share = 0.5;
    return {static_cast<int>(std::lround(pitch_ * (in[0] + (share * way[0])))),
            static_cast<int>(std::lround(pitch_ * (in[1] + (share * way[1]))))};
  }

  /// Walks round a region with one hand on its edge.
  std::string loop(Point start, Eigen::MatrixXi& seen) const {
    constexpr Point west{-1, 0};
    std::vector<Point> corners;
    Point in = start;
    Point way = west;
    do {
      if (way == west) seen(in[0], in[1]) = 1;
      corners.push_back(crossing(in, way));
      const Point along{-way[1], way[0]};
      const Point next{in[0] + along[0], in[1] + along[1]};
      const Point diagonal{next[0] + way[0], next[1] + way[1]};
      if (!inside(next)) {
        way = along;
      } else if (inside(diagonal)) {
        in = diagonal;
        way = {-along[0], -along[1]};
      } else {
        in = next;
      }
    } while (in != start || way != west);

    std::string steps = fmt::format("M{} {}l", corners[0][0], corners[0][1]);
    corners.push_back(corners[0]);
    for (std::size_t from = 0, to = 1; to < corners.size(); ++to) {
      if (to + 1 < corners.size() && straight(corners, from, to + 1)) continue;
      steps += fmt::format("{} {} ", corners[to][0] - corners[from][0],
                           corners[to][1] - corners[from][1]);
      from = to;
    }
    steps.back() = 'z';
    return steps;
  }

  /// Whether the corners between two lie within a unit of the line that joins them.
  static bool straight(const std::vector<Point>& corners, std::size_t from, std::size_t to) {
    const int across = corners[to][0] - corners[from][0];
    const int down = corners[to][1] - corners[from][1];
    const int squared = (across * across) + (down * down);
    for (std::size_t k = from + 1; k < to; ++k) {
      const int x = corners[k][0] - corners[from][0];
      const int y = corners[k][1] - corners[from][1];
      const int along = (x * across) + (y * down);
      if (squared == 0 || along < 0 || along > squared ||
          std::abs((x * down) - (y * across)) > std::sqrt(squared)) {
        return false;
      }
    }
    return true;
  }

  const Eigen::MatrixXd& values_;
  double level_;
  double pitch_;
  int side_;
};

struct Panel {
  int row = 0;
  int column = 0;
  std::string title;
  std::string subtitle;
  Eigen::MatrixXd values;  ///< over [−5, 5]², from the top left; empty for none
};

inline constexpr int panel_side = 170;

inline std::string panel_label(double x, double y, const std::string& text,
                               const std::string& style = "") {
  return fmt::format("<text x='{}' y='{}' {}>{}</text>", x, y, style, text);
}

inline std::string panel_svg(const Panel& panel) {
  constexpr int fineness = 3;  // units of a path to a pixel
  std::string text = fmt::format("<g transform='translate({} {})'>", 40 + (panel.column * 210),
                                 42 + (panel.row * 246));
  text +=
      panel_label(85, -23, panel.title, "font-weight='bold'") + panel_label(85, -8, panel.subtitle);
  if (panel.values.size() == 0) return text + "</g>\n";
  text += fmt::format("<rect width='{0}' height='{0}' fill='{1}'/><g transform='scale({2:.5f})'>\n",
                      panel_side, band_colours[0], 1.0 / fineness);
  const double pitch = fineness * panel_side / static_cast<double>(panel.values.rows() - 1);
  for (std::size_t band = 1; band < band_colours.size(); ++band) {
    const auto steps = Outlines(panel.values, 0.1 * static_cast<double>(band), pitch).path();
    if (!steps.empty())
      text += fmt::format("<path fill='{}' d='{}'/>\n", band_colours[band], steps);
  }
  return text + "</g>" + panel_label(4, 185, "−5") + panel_label(85, 187, "x0") +
         panel_label(167, 185, "5") + panel_label(-11, 170, "−5") + panel_label(-12, 89, "x1") +
         panel_label(-8, 9, "5") + "</g>\n";
}

/// Two rows of four panels, on one colour scale.
inline std::string contour_figure(const std::vector<Panel>& panels) {
  std::string text =
      "<svg xmlns='http://www.w3.org/2000/svg' width='920' height='490' viewBox='0 0 920 490' "
      "font-family='Helvetica,Arial,sans-serif' font-size='12' text-anchor='middle' fill='#222' "
      "fill-rule='evenodd'>\n<rect width='920' height='490' fill='#fff'/>\n";
  for (const Panel& panel : panels) text += panel_svg(panel);
  for (int band = 0; band < std::ssize(band_colours); ++band) {
    const int bottom = 400 - (30 * band);
    text += fmt::format("<rect x='862' y='{}' width='16' height='30' fill='{}'/>", bottom - 30,
                        band_colours[band]);
    if (band > 0) text += panel_label(894, bottom + 4, fmt::format("0.{}", band));
  }
  return text + "\n</svg>\n";
}

}  // namespace schreurs
