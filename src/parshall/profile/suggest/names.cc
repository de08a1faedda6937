#include "parshall/profile/suggest/names.h"

#include <algorithm>

#include "parshall/base/strings.h"

namespace parshall {

bool IsAmong(std::string_view word, std::string_view list) {
  for (size_t at = 0; at < list.size();) {
    const size_t end = std::min(list.find(' ', at), list.size());
    if (list.substr(at, end - at) == word) return true;
    at = end + 1;
  }
  return false;
}

NameWords::NameWords(std::string_view name) {
  const auto is_lower = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_part = [](char c) { return IsLetter(c) || IsDigit(c) || (c & 0x80) != 0; };
  for (size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    if (c == '%') words_.emplace_back("%");
    if (!is_part(c)) continue;
    const char before = at > 0 ? name[at - 1] : ' ';
    if (!is_part(before) || (is_lower(before) && IsLetter(c) && !is_lower(c)))
      words_.emplace_back();
    words_.back() += Lower(name.substr(at, 1));
  }
}

bool NameWords::Has(std::string_view list) const {
  return std::ranges::any_of(words_, [&](const std::string& word) { return IsAmong(word, list); });
}

bool NameWords::StartsWith(std::string_view list) const {
  return !words_.empty() && IsAmong(words_.front(), list);
}

bool NameWords::EndsWith(std::string_view list) const {
  return !words_.empty() && IsAmong(words_.back(), list);
}

bool NameWords::IsAbout(std::string_view list) const {
  const auto of = std::ranges::find(words_, "of");
  return of != words_.begin() && IsAmong(of[-1], list);
}

}  // namespace parshall
