#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace parshall {

inline constexpr char32_t kLastCharacter = 0x10FFFF;

/// Inclusive ranges of code points, sorted and apart.
using Ranges = std::vector<std::pair<char32_t, char32_t>>;

/// A regular expression with its flags already applied, so that it means one thing to any engine.
struct PatternNode {
  enum Form : uint8_t { kSet, kSequence, kChoice, kRepeat, kGroup, kStart, kEnd, kRe2Only };
  Form form = kSequence;
  Ranges ranges;
  std::vector<PatternNode> children;
  /// kRepeat. A negative `most` has no limit.
  int least = 0;
  int most = -1;
  bool lazy = false;
  /// The number of a kGroup.
  int group = 0;
  /// kRe2Only: a word boundary or a Unicode class, in RE2's syntax.
  std::string re2;
};

struct Pattern {
  PatternNode root;
  int groups = 0;
  /// Its kEnd nodes also match before a line break that ends the text.
  bool has_dollar = false;
};

/// Reads java.util.regex syntax. Throws for a mistake, and for what has no linear-time match.
Pattern ParseJavaPattern(std::string_view source);

std::string ToRe2(const PatternNode& node);
bool MatchesEmpty(const PatternNode& node);

Ranges Normalized(Ranges ranges);
Ranges Complement(const Ranges& ranges);

/// The length in bytes of the line break, by Java's list, that the text ends with.
inline size_t LastLineBreak(std::string_view text) {
  if (text.empty()) return 0;
  const auto last = static_cast<unsigned char>(text.back());
  if (last > '\r' && last < 0x85) return 0;
  for (const std::string_view mark : {"\r\n", "\n", "\r", "\u0085", "\u2028", "\u2029"}) {
    if (text.ends_with(mark)) return mark.size();
  }
  return 0;
}

}  // namespace parshall
