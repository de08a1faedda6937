#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parshall/aggregate/group/exchange.h"
#include "parshall/check/groups/store.h"
#include "parshall/check/keys/columns.h"
#include "parshall/check/keys/failing.h"

namespace parshall {

/// What a measure of keys is over, and what it is to find.
struct KeySpec {
  KeyColumns key;
  /// Equal keys in different groups do not repeat each other.
  KeyColumns by;
  /// The condition that selects rows, or null for all.
  const Expr* where = nullptr;
  /// A key of several columns counts though some are null.
  bool nulls_equal = false;
  /// A key fails by missing from another table, and not by repeating.
  bool has_reference = false;
  int samples = 0;
  bool keep_failing = false;
};

struct KeyTotals {
  /// The rows that have a key, and those that have none.
  int64_t rows = 0;
  int64_t null_rows = 0;
  int64_t distinct = 0;
  int64_t failed_rows = 0;

  KeyTotals& operator+=(const KeyTotals& other);
  void Fields(auto visit) {
    visit("rows", rows);
    visit("null_rows", null_rows);
    visit("distinct", distinct);
    visit("failed_rows", failed_rows);
  }
};

/// One group's totals, from the buffers of KeySummary::groups.
const KeyTotals& KeyTotalsOf(const Buffers& buffers, int64_t group);

/// Where the buffers of one measure keep what grows with the data.
struct KeyStores {
  KeyStores(const KeySpec& spec, const std::shared_ptr<KeyMemory>& memory);

  std::shared_ptr<KeyStore> keys;
  std::shared_ptr<KeyStore> failing;
  /// Null without `by`.
  std::shared_ptr<const GroupLayout> groups;
};

/// A key that breaks the check and its group, both as KeyBytes.
struct FailingKey {
  int64_t rows = 0;
  std::string key;
  std::string group;
};

/// What is known once all the rows of some keys have met. Summaries of different keys add up.
struct KeySummary {
  struct Saved {
    KeyTotals total;
    std::vector<std::string> groups;
    std::vector<FailingKey> samples;
    std::string failing;
  };

  explicit KeySummary(const KeyStores& stores);

  KeyTotals total;
  /// With `by`, the totals of each group, as its one measure.
  std::optional<GroupStore> groups;
  /// The keys with the most rows come first.
  std::vector<FailingKey> samples;
  /// All the failing keys, if the spec says to keep them.
  FailingKeys failing;

  void Merge(const KeySummary& other, const KeySpec& spec);
  Saved Save() const;
  void Load(Saved saved, const KeySpec& spec);
};

/// The columns of a batch of keys. The first has the packed key, and with this name, one that the
/// other table holds. Then may come the rows that each stands for, and its packed group.
inline constexpr const char* kReferenceColumn = "reference";
inline constexpr const char* kRowsColumn = "rows";
inline constexpr const char* kGroupColumn = "group";

/// The FINAL stage, on several threads.
KeySummary Summarise(const std::shared_ptr<const Exchange>& keys, const KeySpec& spec,
                     const KeyStores& stores, int threads, const std::function<void()>& poll);

}  // namespace parshall
