#pragma once

#include <string>
#include <string_view>

namespace sympost::detail {

/// Any text as the content or an attribute of an XML or HTML element.
inline std::string markup_text(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (std::string_view("<>&\"'").find(c) != std::string_view::npos) {
      result.append("&#").append(std::to_string(int{c})) += ';';
    } else {
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;  // XML forbids control characters
    }
  }
  return result;
}

/// `<opening>content</name>`, where the opening is a name and its attributes.
inline std::string markup_element(std::string_view opening, std::string_view content) {
  std::string result = "<";
  result.append(opening).append(">").append(content).append("</");
  return result.append(opening.substr(0, opening.find(' '))) += '>';
}

}  // namespace sympost::detail
