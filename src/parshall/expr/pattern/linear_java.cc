// Only a row of repeated character sets is taken: Java recurses for each turn of any other repeat.

#include "parshall/expr/pattern/linear_java.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <sstream>
#include <vector>

#include "parshall/base/strings.h"

namespace parshall {
namespace {

/// Java recurses for each run, each range of a set, and each turn of a count that may go back.
constexpr int kMostJavaSteps = 200;
/// The times that Java may try one run at one place in the text.
constexpr int64_t kMostJavaTries = 100;

/// A set of characters, repeated. A negative `most` has no limit.
struct SetRun {
  Ranges set;
  int least = 1;
  int most = 1;
};

struct SetRow {
  bool from_start = false;
  std::vector<SetRun> runs;
  bool to_end = false;
};

/// False if the node is no part of such a row.
bool AppendRuns(const PatternNode& node, SetRow& row) {
  switch (node.form) {
    case PatternNode::kStart:
      row.from_start = true;
      return row.runs.empty() && !row.to_end;
    case PatternNode::kEnd:
      row.to_end = true;
      return true;
    case PatternNode::kSet:
      row.runs.push_back({.set = node.ranges});
      return !row.to_end;
    case PatternNode::kRepeat: {
      SetRow body;
      if (!AppendRuns(node.children[0], body) || body.from_start || body.to_end) return false;
      if (body.runs.size() != 1 || body.runs[0].least != 1 || body.runs[0].most != 1) return false;
      row.runs.push_back({.set = body.runs[0].set, .least = node.least, .most = node.most});
      return !row.to_end;
    }
    case PatternNode::kChoice:
      return node.children.size() == 1 && AppendRuns(node.children[0], row);
    case PatternNode::kSequence:
    case PatternNode::kGroup:
      return std::ranges::all_of(node.children,
                                 [&](const PatternNode& child) { return AppendRuns(child, row); });
    default:
      return false;
  }
}

/// At an end that is not anchored, a search needs only the fewest turns of a run.
void ShortenOpenEnds(SetRow& row) {
  if (row.runs.empty()) return;
  const auto takes_all = [](const SetRun& run) {
    return run.most < 0 && Complement(run.set).empty();
  };
  if (takes_all(row.runs.front())) row.from_start = false;
  if (takes_all(row.runs.back())) row.to_end = false;
  if (!row.from_start) row.runs.front().most = row.runs.front().least;
  if (!row.to_end) row.runs.back().most = row.runs.back().least;
}

bool SetsMeet(const Ranges& a, const Ranges& b) {
  return std::ranges::any_of(a, [&](const auto& one) {
    return std::ranges::any_of(b, [&](const auto& other) {
      return one.first <= other.second && other.first <= one.second;
    });
  });
}

/// Whether what follows could start with a character of the set, which must then give some back.
bool MayGiveBack(const Ranges& set, std::span<const SetRun> after, bool has_dollar) {
  for (const SetRun& run : after) {
    if (SetsMeet(set, run.set)) return true;
    if (run.least > 0) return false;
  }
  return has_dollar &&
         SetsMeet(set, {{U'\n', U'\n'}, {U'\r', U'\r'}, {0x85, 0x85}, {0x2028, 0x2029}});
}

/// Drops surrogates, which no valid text has, and which Java could find in half of a pair.
Ranges WithoutSurrogates(const Ranges& set) {
  Ranges others = Complement(set);
  others.emplace_back(0xD800, 0xDFFF);
  return Complement(Normalized(others));
}

std::string JavaClass(const Ranges& set) {
  std::ostringstream text;
  for (const auto& [low, high] : set) {
    text << std::hex << "\\x{" << uint32_t{low} << "}";
    if (high != low) text << "-\\x{" << uint32_t{high} << "}";
  }
  return Concat("[", text.str(), "]");
}

}  // namespace

std::optional<std::string> ToLinearJava(const Pattern& pattern) {
  SetRow row;
  if (!AppendRuns(pattern.root, row)) return std::nullopt;
  ShortenOpenEnds(row);
  std::string java = row.from_start ? "\\A" : "";
  bool has_many_starts = !row.from_start;
  int64_t steps = 0;
  int64_t tries = 1;
  for (size_t i = 0; i < row.runs.size(); ++i) {
    const auto& [set, least, most] = row.runs[i];
    const Ranges characters = WithoutSurrogates(set);
    steps += 1 + std::ssize(characters);
    if (characters.empty() || steps > kMostJavaSteps) return std::nullopt;
    const std::string one = JavaClass(characters);
    if (least > 0) java += least == 1 ? one : Concat(one, "{", std::to_string(least), "}");
    if (least == most) continue;

    // After a character that is not in its set, no two starts of a run read the same text.
    const bool is_fenced =
        i > 0 && row.runs[i - 1].least > 0 && !SetsMeet(row.runs[i - 1].set, set);
    if (has_many_starts && !is_fenced) {
      tries *= most - least + 1;
      if (most < 0 || tries > kMostJavaTries) return std::nullopt;
    }
    java += most < 0 ? one + "*" : Concat(one, "{0,", std::to_string(most - least), "}");
    if (MayGiveBack(set, std::span(row.runs).subspan(i + 1), row.to_end && pattern.has_dollar)) {
      has_many_starts = true;
      steps += std::max(most - least, 0);
    } else {
      java += '+';
    }
  }
  if (steps > kMostJavaSteps) return std::nullopt;
  if (row.to_end) java += pattern.has_dollar ? "$" : "\\z";
  return java;
}

}  // namespace parshall
