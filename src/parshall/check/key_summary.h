#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "parshall/aggregate/exchange.h"
#include "parshall/check/key_columns.h"

namespace parshall {

/// What a measure of keys is over, and what it is to find.
struct KeySpec {
  KeyColumns key;
  /// Equal keys in different groups do not repeat each other.
  KeyColumns by;
  /// May be null.
  const Expr* where = nullptr;
  /// A key of several columns counts though some are null.
  bool nulls_equal = false;
  /// A key fails by missing from another table, and not by repeating.
  bool has_reference = false;
  int samples = 0;
  bool keep_failing = false;
};

struct KeyFigures {
  /// The rows that have a key, and those that have none.
  int64_t rows = 0;
  int64_t null_rows = 0;
  int64_t distinct = 0;
  int64_t failed_rows = 0;

  KeyFigures& operator+=(const KeyFigures& other);
};

/// As KeyBytes.
struct FailingKey {
  int64_t rows = 0;
  std::string key;
  std::string group;
};

/// What is known once all the rows of some keys have met. Summaries of different keys add up.
struct KeySummary {
  /// By the group's KeyBytes. Without groups, the name is empty.
  std::map<std::string, KeyFigures> groups;
  /// Those with the most rows first.
  std::vector<FailingKey> samples;
  /// All of them, if the spec says to keep them.
  std::vector<FailingKey> failing;

  void Merge(const KeySummary& other, const KeySpec& spec);
  KeyFigures Total() const;
};

/// The columns of a batch of keys. The first has the packed key, and with this name, one that the
/// other table holds. Then may come the rows that each stands for, and its packed group.
inline constexpr const char* kReferenceColumn = "reference";
inline constexpr const char* kRowsColumn = "rows";
inline constexpr const char* kGroupColumn = "group";

/// The FINAL stage, on several threads.
KeySummary Summarise(const std::shared_ptr<const Exchange>& keys, const KeySpec& spec, int threads,
                     const std::function<void()>& poll);

}  // namespace parshall
