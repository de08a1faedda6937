#pragma once

#include <cstdint>
#include <string_view>

#include "parshall/base/bytes.h"

namespace parshall {

/// Where the object that opens at `at` ends, or npos. It looks at braces and quotes only.
inline size_t EndOfObject(std::string_view text, size_t at) {
  int64_t depth = 0;
  bool quoted = false;
  const char* const end = text.data() + text.size();
  const auto matters = [](auto c) { return (c == '"') | (c == '\\') | (c == '{') | (c == '}'); };
  for (; at < text.size(); ++at) {
    at = FindByte(&text[at], end, end, matters) - text.data();
    if (at == text.size()) break;
    const char c = text[at];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      at += c == '\\' ? 1 : 0;
    } else if (c == '{') {
      ++depth;
    } else if (c == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return std::string_view::npos;
}

}  // namespace parshall
