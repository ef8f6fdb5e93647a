#include <algorithm>
#include <string>
#include <support/catch.hpp>
#include <sympost/io/svg.hpp>
#include <vector>

namespace svg_test {
using namespace sympost;

std::vector<std::string> tick_texts(double low, double high, bool logarithmic = false) {
  detail::PlotScale scale(logarithmic);
  scale.include(low);
  scale.include(high);
  scale.finish();
  std::vector<std::string> texts;
  for (const auto& [value, text] : scale.ticks(6)) {
    if (!text.empty()) texts.push_back(text);
  }
  return texts;
}

/// The values of one attribute, in order.
std::vector<std::string> attributes(const std::string& svg, const std::string& name) {
  std::vector<std::string> values;
  const std::string lead = " " + name + "='";
  for (auto at = svg.find(lead); at != std::string::npos; at = svg.find(lead, at)) {
    at += lead.size();
    values.push_back(svg.substr(at, svg.find('\'', at) - at));
  }
  return values;
}

TEST_CASE("Markup holds only what XML allows") {
  CHECK(detail::markup_text("é\xEF\xBF\xBE<\x01\xC2\x85") == "é\uFFFD&#60;  ");
  CHECK(detail::markup_text("caf\xE9.csv\xC3") == "caf\uFFFD.csv\uFFFD");
}

TEST_CASE("Ticks are round numbers at any scale") {
  using Texts = std::vector<std::string>;
  CHECK(tick_texts(0.25, 60) == Texts{"0", "20", "40", "60"});
  CHECK(tick_texts(-0.2, 0.2) == Texts{"−0.2", "−0.1", "0.0", "0.1", "0.2"});
  CHECK(tick_texts(0, 6e-30) == Texts{"0", "2×10⁻³⁰", "4×10⁻³⁰", "6×10⁻³⁰"});
  CHECK(tick_texts(1000.01, 1000.03) ==
        Texts{"1000.010", "1000.015", "1000.020", "1000.025", "1000.030"});
  CHECK(tick_texts(50, 5000, true) == Texts{"100", "300", "1000", "3000"});
  CHECK(tick_texts(1e-20, 1e20, true) == Texts{"10⁻¹⁶", "10⁻⁸", "10⁰", "10⁸", "10¹⁶"});
  for (const double single : {0.0, 7.0, -1e200, 1e-320, not_a_number}) {
    CHECK(tick_texts(single, single).size() >= 2);
  }
}

TEST_CASE("Points lie where their axes put them") {
  const std::string svg =
      Plot({.y = {.logarithmic = true}}).points({.x = {0, 1, 4}, .y = {1, 10, 100}}).svg();
  const auto share = [&](const char* name) {
    const auto at = attributes(svg, name);
    REQUIRE(at.size() == 3);
    return (std::stod(at[1]) - std::stod(at[0])) / (std::stod(at[2]) - std::stod(at[0]));
  };
  CHECK(std::abs(share("cx") - 0.25) < 0.001);
  CHECK(std::abs(share("cy") - 0.5) < 0.001);
  CHECK(std::stod(attributes(svg, "cy")[0]) > std::stod(attributes(svg, "cy")[2]));
}

TEST_CASE("A line breaks where it is undefined, and labels stay text") {
  Plot plot({.x = {"</svg><script>"}, .y = {"a' onload='b"}});
  const std::string svg = plot.line({.x = {0, 1, 2, 3, 4}, .y = {0, 1, infinity, 3, 4}}).svg();
  CHECK(std::ranges::count(attributes(svg, "d")[0], 'M') == 2);
  CHECK(svg.find("<script") == std::string::npos);
  CHECK(attributes(svg, "onload").empty());
  CHECK_THROWS_AS(plot.line({.x = {1, 2}, .y = {1}}), InputError);
  CHECK_THROWS_AS(plot.band({.x = {1}, .lower = {1}}), InputError);
}

}  // namespace svg_test
