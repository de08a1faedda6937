#include "parshall/aggregate/kept_text.h"

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/aggregate/hash.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"

namespace parshall {

std::string Kept(Text text) {
  if (text.size() <= kLongestKept) return std::string(text);
  std::string kept(text.substr(0, kLongestKept));
  internal::WriteBytes(HashText(text), kept);
  return kept;
}

std::string Shown(Text kept, bool binary) {
  constexpr std::string_view kHex = "0123456789abcdef";
  Text text = kept.substr(0, kLongestKept);
  const std::string_view cut = text.size() < kept.size() ? "…" : "";
  if (binary) {
    std::string hex = "0x";
    for (const char c : text) hex += {kHex[c >> 4 & 15], kHex[c & 15]};
    return Concat(hex, cut);
  }
  // The cut may have gone through the last character.
  if (!cut.empty()) text = text.substr(0, SkipCharacters(text, CountCharacters(text) - 1));
  return Concat(text, cut);
}

std::string ShownApart(Text kept, bool binary) {
  return Shown(kept, binary) +
         (kept.size() > kLongestKept ? Shown(kept.substr(kLongestKept), true) : "");
}

}  // namespace parshall
