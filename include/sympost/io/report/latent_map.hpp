#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/io/report/options.hpp>
#include <sympost/io/svg.hpp>

namespace sympost::detail {

/// Leaders that would hide each other share one label.
inline std::string latent_map_plot(const LatentMap& map) {
  constexpr double labels_across = 10;
  PlotSeries cloud{.label = "drawn from the prior", .colour = "#777", .opacity = 0.35, .size = 1.8};
  LatentMap::Point reach{};
  for (const auto& [x, y] : map.prior) {
    cloud.x.push_back(x);
    cloud.y.push_back(y);
    reach = {std::max(reach[0], std::abs(x - map.prior[0][0])),
             std::max(reach[1], std::abs(y - map.prior[0][1]))};
  }
  PlotSeries leaders{.label = "leading formulas, by rank", .colour = plot_colours[1], .size = 4};
  for (const auto& [rank, point] : map.leaders) {
    leaders.x.push_back(point[0]);
    leaders.y.push_back(point[1]);
    leaders.texts.emplace_back();
    std::size_t near = 0;
    while (std::abs(leaders.x[near] - point[0]) > reach[0] / labels_across ||
           std::abs(leaders.y[near] - point[1]) > reach[1] / labels_across) {
      ++near;
    }
    if (leaders.texts[near].empty()) near = leaders.texts.size() - 1;
    leaders.texts[near] += (leaders.texts[near].empty() ? "" : ", ") + std::to_string(rank);
  }
  return Plot({.x = {map.axes[0]}, .y = {map.axes[1]}}).points(cloud).points(leaders).svg();
}

}  // namespace sympost::detail
