// Building the text of errors.
#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::detail {

/// The parts one after another, with numbers spelled the same in every locale.
template <class... Parts>
std::string message(const Parts&... parts) {
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

/// Such as "a, b or c".
inline std::string listed(const std::vector<std::string>& words, const char* before_last) {
  std::string text;
  for (const std::string& word : words)
    text += (text.empty() ? "" : &word == &words.back() ? before_last : ", ") + word;
  return text;
}

/// A file's name with its control characters, which could break a line or steer a terminal, replaced.
inline std::string one_line(std::string name) {
  for (char& character : name) {
    if (static_cast<unsigned char>(character) < ' ') character = '?';
  }
  return name;
}

/// Text from outside, made safe for a one-line message: quoted, shortened, and with odd bytes spelled out.
inline std::string quote(std::string_view text) {
  constexpr std::size_t longest = 40;
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result = "'";
  for (const char character : text.substr(0, longest)) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte >= ' ' && byte <= '~') {
      result += character;
    } else {
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    }
  }
  return result + (text.size() > longest ? "...'" : "'");
}

}  // namespace lacuna::detail
