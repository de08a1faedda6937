#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace parshall {

inline bool IsDigit(char c) { return c >= '0' && c <= '9'; }
inline bool IsLetter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }

/// Lower, Upper and EqualsIgnoreCase know ASCII letters only.
std::string Lower(std::string_view text);
std::string Upper(std::string_view text);
bool EqualsIgnoreCase(std::string_view a, std::string_view b);

/// Drops the spaces and control characters at either end, as Spark does before a cast.
inline std::string_view Trim(std::string_view text) {
  const auto blank = [](char c) { return static_cast<unsigned char>(c) <= ' ' || c == 0x7F; };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

/// The parts, which may be any mix of strings and views, one after another.
template <class... Parts>
std::string Concat(const Parts&... parts) {
  std::string text;
  ((text += parts), ...);
  return text;
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator);

/// A user's text for a message: quoted, cut if long, with control characters escaped.
std::string Quoted(std::string_view text);

/// "1,234".
std::string Grouped(int64_t count);
/// "1 row", "1,234 rows".
std::string Counted(int64_t count, std::string_view noun);

/// "; did you mean 'price'?" if one of `known` is near `name`, else nothing.
std::string Suggestion(std::string_view name, const std::vector<std::string>& known);

/// FNV-1a. Check ids and plan fingerprints are made of it, so it must never change.
uint64_t StableHash(std::string_view text, uint64_t seed = 0xCBF29CE484222325);

}  // namespace parshall
