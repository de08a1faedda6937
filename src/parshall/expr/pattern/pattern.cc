#include "parshall/expr/pattern/pattern.h"

#include <algorithm>
#include <sstream>

#include "parshall/base/strings.h"

namespace parshall {

std::string ToRe2(const PatternNode& node) {
  std::vector<std::string> parts;
  parts.reserve(node.children.size());
  for (const PatternNode& child : node.children) parts.push_back(ToRe2(child));
  switch (node.form) {
    case PatternNode::kSet: {
      if (node.ranges.empty()) return "[^\\x{0}-\\x{10ffff}]";
      std::ostringstream set;
      for (const auto& [low, high] : node.ranges) {
        set << std::hex << "\\x{" << uint32_t{low} << "}-\\x{" << uint32_t{high} << "}";
      }
      return Concat("[", set.str(), "]");
    }
    case PatternNode::kSequence:
    case PatternNode::kChoice:
      return Concat("(?:", Join(parts, node.form == PatternNode::kChoice ? "|" : ""), ")");
    case PatternNode::kRepeat:
      return Concat("(?:", parts[0], "){", std::to_string(node.least), ",",
                    node.most < 0 ? "" : std::to_string(node.most), node.lazy ? "}?" : "}");
    case PatternNode::kGroup:
      return Concat("(?P<g", std::to_string(node.group), ">", parts[0], ")");
    case PatternNode::kStart:
      return "\\A";
    case PatternNode::kEnd:
      return "\\z";
    default:
      return node.re2;
  }
}

bool MatchesEmpty(const PatternNode& node) {
  if (node.form == PatternNode::kSet) return false;
  if (node.form == PatternNode::kRe2Only) return !node.re2.starts_with('[');
  if (node.form == PatternNode::kChoice) return std::ranges::any_of(node.children, MatchesEmpty);
  if (node.form == PatternNode::kRepeat && node.least == 0) return true;
  return std::ranges::all_of(node.children, MatchesEmpty);
}

Ranges Normalized(Ranges ranges) {
  std::ranges::sort(ranges);
  Ranges merged;
  for (const auto& range : ranges) {
    if (merged.empty() || range.first > merged.back().second + 1) merged.push_back(range);
    merged.back().second = std::max(merged.back().second, range.second);
  }
  return merged;
}

Ranges Complement(const Ranges& ranges) {
  Ranges others;
  char32_t next = 0;
  for (const auto& [low, high] : ranges) {
    if (low > next) others.emplace_back(next, low - 1);
    next = high + 1;
  }
  if (next <= kLastCharacter) others.emplace_back(next, kLastCharacter);
  return others;
}

}  // namespace parshall
