#include "parshall/base/json_text.h"

#include "parshall/base/number.h"
#include "parshall/base/utf8.h"

namespace parshall {
namespace {

/// Control characters, what YAML refuses or takes for a line's end, and what reorders text.
bool NeedsEscape(char32_t c) {
  return c < ' ' || (c >= 0x7F && c <= 0x9F) || (c >= 0x2028 && c <= 0x202E) ||
         (c >= 0x2066 && c <= 0x2069) || c == 0xFEFF || c == 0xFFFE || c == 0xFFFF;
}

void AppendEscaped(std::string_view utf8, std::string& json) {
  constexpr std::string_view kHex = "0123456789abcdef";
  for (size_t at = 0; at < utf8.size();) {
    const char32_t c = DecodeUtf8(utf8, &at);
    if (c == '"' || c == '\\' || c == '\n') {
      json += {'\\', c == '\n' ? 'n' : static_cast<char>(c)};
    } else if (NeedsEscape(c)) {
      json += {'\\', 'u', kHex[c >> 12], kHex[c >> 8 & 15], kHex[c >> 4 & 15], kHex[c & 15]};
    } else {
      AppendUtf8(c, &json);
    }
  }
}

}  // namespace

std::string JsonString(std::string_view text) {
  std::string json = "\"";
  while (true) {
    const size_t invalid = FindInvalidUtf8(text);
    AppendEscaped(text.substr(0, invalid), json);
    if (invalid == std::string_view::npos) return json + '"';
    json += "\uFFFD";
    text.remove_prefix(invalid + 1);
  }
}

std::string JsonOf(const Value& value) {
  if (value == Value()) return "null";
  if (const auto* single = std::get_if<float>(&value)) return JsonOf(double{*single});
  const std::string text = ToString(value);
  const bool finite_number = ToDouble(value) && ExactNumber::Parse(text);
  return finite_number || std::holds_alternative<bool>(value) ? text : JsonString(text);
}

}  // namespace parshall
