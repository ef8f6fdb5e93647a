#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <sympost/io/svg.hpp>
#include <utility>
#include <vector>

#include "results.hpp"

// Drawing on top of `Plot`.
namespace pei {

using sympost::Plot;
using sympost::plot_colours;
using sympost::PlotSeries;

struct TitledPlot {
  std::string title;
  Plot plot;
};

/// Plots of one width, row by row. Their lower edges line up, whatever their legends take.
inline std::string panels(const std::vector<TitledPlot>& plots, std::size_t columns) {
  const auto extent = [](const std::string& svg, const std::string& name) {
    return std::stod(svg.substr(svg.find(name + "='") + name.size() + 2, 10));
  };
  const double width = extent(plots.at(0).plot.svg(), "width");
  std::string body;
  double top = 0;
  for (std::size_t first = 0; first < plots.size(); first += columns) {
    const auto row = std::span(plots).subspan(first, std::min(columns, plots.size() - first));
    double height = 0;
    for (const TitledPlot& one : row) height = std::max(height, extent(one.plot.svg(), "height"));
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string svg = row[i].plot.svg();
      const double left = width * static_cast<double>(i);
      body += fmt::format(
          "<text x='{}' y='{}' text-anchor='middle' font-weight='bold'>{}</text>\n"
          "<g transform='translate({} {})'>{}</g>\n",
          left + (width / 2) + 20, top + 20, sympost::detail::markup_text(row[i].title), left,
          top + 26 + height - extent(svg, "height"), svg);
    }
    top += 26 + height;
  }
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='Helvetica,Arial,sans-serif' font-size='14' fill='#222'>\n"
      "<rect width='{0}' height='{1}' fill='#fff'/>\n{2}</svg>\n",
      width * static_cast<double>(columns), top, body);
}

inline Plot latent_plane(double width, double height) {
  return Plot({.x = {"z₁"}, .y = {"z₂"}, .width = width, .height = height});
}

/// One region as bands that run to the right. Each column's run of cells continues a band that it
/// touches, or begins a new one.
inline PlotSeries region_bands(const Regions& regions, int region) {
  const auto side = static_cast<int>(regions.cells.rows());
  Eigen::MatrixXi left = regions.cells;
  PlotSeries series;
  const auto add = [&](double i, int low, int high) {
    series.x.push_back(regions.at(0, i));
    series.lower.push_back(regions.at(1, low));
    series.upper.push_back(regions.at(1, high));
  };
  const auto follow = [&](int i, int low) {
    int high = low + 1;
    for (const int first = i; i < side; ++i) {
      int j = low;
      while (j < high && left(i, j) != region) ++j;
      if (j == high) break;
      while (j > 0 && left(i, j - 1) == region) --j;
      int end = j;
      for (; end < side && left(i, end) == region; ++end) left(i, end) = -1;
      if (i > first && j == low && end == high) continue;
      if (i > first) add(i, low, high);
      low = j;
      high = end;
      add(i, low, high);
    }
    add(i, low, high);
    add(sympost::not_a_number, 0, 0);
  };
  for (int i = 0; i < side; ++i) {
    for (int j = 0; j < side; ++j) {
      if (left(i, j) == region) follow(i, j);
    }
  }
  return series;
}

inline void paint(Plot& plot, const Regions& regions, std::span<const char* const> colours,
                  double opacity, bool labelled = true) {
  for (auto region = static_cast<int>(regions.names.size()); region-- > 0;) {
    PlotSeries series = region_bands(regions, region);
    series.colour = colours[region];
    series.opacity = opacity;
    if (labelled && !series.x.empty()) series.label = regions.names[region];
    plot.band(std::move(series));
  }
}

/// Every `stride`th point from the one numbered `first`.
inline Cloud thinned(const Cloud& cloud, std::size_t first, std::size_t stride) {
  Cloud result{cloud.name};
  for (std::size_t i = first; i < cloud.x.size(); i += stride) {
    result.x.push_back(cloud.x[i]);
    result.y.push_back(cloud.y[i]);
  }
  return result;
}

inline PlotSeries series_of(const Cloud& cloud, PlotSeries style) {
  style.x = cloud.x;
  style.y = cloud.y;
  return style;
}

}  // namespace pei
