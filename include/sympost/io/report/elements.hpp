#pragma once

#include <string>
#include <string_view>
#include <sympost/io/report/wording.hpp>
#include <sympost/io/svg/markup.hpp>
#include <sympost/io/svg/scale.hpp>
#include <vector>

namespace sympost::detail {

/// The pieces of HTML that reports are made of.
struct ReportElements {
  static std::string element(std::string_view opening, std::string_view content) {
    return markup_element(opening, content) + '\n';
  }
  static std::string words(std::string_view opening, std::string_view text) {
    return element(opening, markup_text(text));
  }
  static std::string list(const std::vector<std::string>& lines) {
    std::string items;
    for (const std::string& line : lines) items += words("li", line);
    return element("ul", items);
  }
  static std::string wide(std::string_view content) { return element("div class='wide'", content); }
  static std::string figure(const std::string& svg, std::string_view caption) {
    return element("figure", svg + words("figcaption", caption));
  }
  static std::string bar(double share) {
    return "<span class='bar'><span style='width:" + svg_decimals(100 * share, 1) +
           "%'></span></span>" + markup_text(probability_text(share));
  }

  static std::string warnings(const Diagnostics& diagnostics) {
    if (diagnostics.warnings.empty()) return "";
    return element("div class='warnings'",
                   words("strong", "Before you rely on it") + list(diagnostics.warnings));
  }

  /// The last section: these lines, the search, and the command that repeats it. `noun` is what
  /// the posterior is over.
  static std::string provenance(std::vector<std::string> lines, const Diagnostics& diagnostics,
                                const std::string& noun, const std::string& command) {
    std::string search;
    for (const std::string& line : search_text(diagnostics, noun)) search += ' ' + line;
    if (!search.empty()) lines.push_back("Search:" + search);
    lines.push_back("The probabilities compare the " + noun +
                    "s that were tried, under the prior that was used. They do not show that any "
                    "of them is true.");
    return words("h2", "How it was found") + list(lines) +
           (command.empty() ? "" : words("p", "To repeat the run:") + words("pre", command));
  }
};

}  // namespace sympost::detail
