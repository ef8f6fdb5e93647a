#pragma once

#include <boost/locale/utf.hpp>
#include <string>
#include <string_view>

namespace sympost::detail {

/// Any bytes as the content or an attribute of an XML or HTML element. Those forbid control
/// characters and Unicode's non-characters, and a file's name need not be UTF-8 at all.
inline std::string markup_text(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::string result;
  for (auto at = text.begin(); at != text.end();) {
    const auto first = at;
    const utf::code_point point = utf::utf_traits<char>::decode(at, text.end());
    if (point == utf::illegal || point == utf::incomplete) {
      result += "\uFFFD";
      at = first + 1;
    } else if ((point & 0xFFFEU) == 0xFFFE || (point >= 0xFDD0 && point <= 0xFDEF)) {
      result += "\uFFFD";
    } else if (point < ' ' || (point >= 0x7F && point < 0xA0)) {
      result += ' ';
    } else if (std::string_view("<>&\"'").find(*first) != std::string_view::npos) {
      result.append("&#").append(std::to_string(point)) += ';';
    } else {
      result.append(first, at);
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
