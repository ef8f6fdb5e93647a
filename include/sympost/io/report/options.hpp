#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <sympost/model/dataset.hpp>
#include <vector>

namespace sympost {

struct FigureOptions {
  double level = 0.9;               ///< the probability of the bands
  std::size_t curves = 3;           ///< the most formulas to draw
  Eigen::Index most_points = 1500;  ///< longer data are thinned at random
};

/// A latent space, seen in two dimensions.
struct LatentMap {
  using Point = std::array<double, 2>;

  std::vector<Point> prior;              ///< formulas drawn from the prior; none means no map
  std::map<std::size_t, Point> leaders;  ///< by rank, from 1
  std::array<std::string, 2> axes{"first principal component", "second principal component"};
};

struct ReportOptions {
  std::size_t top = 10;           ///< formulas to list
  const Dataset* test = nullptr;  ///< further data to give errors on
  std::string command;            ///< that repeats the run
  LatentMap latent_map;
  FigureOptions figures;
};

}  // namespace sympost
