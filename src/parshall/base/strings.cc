#include "parshall/base/strings.h"

#include <algorithm>
#include <numeric>

#include "parshall/base/utf8.h"

namespace parshall {
namespace {

char LowerChar(char c) { return IsLetter(c) ? static_cast<char>(c | 0x20) : c; }

/// Insertions, deletions, replacements and swaps of neighbours.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> previous(b.size() + 1);
  std::vector<size_t> current(b.size() + 1);
  std::iota(previous.begin(), previous.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    current[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replace = previous[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      current[j] = std::min({previous[j] + 1, current[j - 1] + 1, replace});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        current[j] = std::min(current[j], older[j - 2] + 1);
      }
    }
    older.swap(previous);
    previous.swap(current);
  }
  return previous.back();
}

}  // namespace

std::string Lower(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), LowerChar);
  return lower;
}

std::string Upper(std::string_view text) {
  std::string upper(text);
  for (char& c : upper) c = IsLetter(c) ? static_cast<char>(c & ~0x20) : c;
  return upper;
}

bool EqualsIgnoreCase(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, LowerChar, LowerChar);
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) text += separator;
    text += parts[i];
  }
  return text;
}

std::string Quoted(std::string_view text) {
  constexpr int64_t kLongest = 60;
  constexpr std::string_view kHex = "0123456789abcdef";
  const std::string_view shown = text.substr(0, SkipCharacters(text, kLongest));
  const bool well_formed = FindInvalidUtf8(shown) == std::string_view::npos;
  std::string quoted = "'";
  for (const char c : shown) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\n' || c == '\r' || c == '\t') {
      quoted += {'\\', c == '\n' ? 'n' : (c == '\r' ? 'r' : 't')};
    } else if (byte < ' ' || byte == 0x7F || (byte > 0x7F && !well_formed)) {
      quoted += {'\\', 'x', kHex[byte >> 4], kHex[byte & 15]};
    } else {
      quoted += c;
    }
  }
  return quoted + (shown.size() < text.size() ? "...'" : "'");
}

std::string Grouped(int64_t count) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string Counted(int64_t count, std::string_view noun) {
  return Concat(Grouped(count), " ", noun, count == 1 ? "" : "s");
}

std::string Suggestion(std::string_view name, const std::vector<std::string>& known) {
  const std::string wanted = Lower(name.substr(0, 200));
  size_t least = std::max<size_t>(1, wanted.size() / 3) + 1;
  const std::string* nearest = nullptr;
  for (const std::string& candidate : known) {
    const size_t distance = EditDistance(wanted, Lower(Trim(candidate).substr(0, 200)));
    if (distance < least && distance < wanted.size()) {
      least = distance;
      nearest = &candidate;
    }
  }
  return nearest == nullptr ? "" : Concat("; did you mean ", Quoted(*nearest), "?");
}

uint64_t StableHash(std::string_view text, uint64_t seed) {
  for (const char c : text) seed = (seed ^ static_cast<unsigned char>(c)) * 0x100000001B3;
  return seed;
}

}  // namespace parshall
