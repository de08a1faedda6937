#pragma once

#include <optional>
#include <string>

#include "parshall/check/drift.h"
#include "parshall/check/drift/distribution.h"
#include "parshall/check/groups/store.h"
#include "parshall/check/keys/columns.h"
#include "parshall/check/report.h"

namespace parshall {

/// What a drift check demands of two columns, and its verdict on their distributions.
struct DriftComparison {
  const Check& check;
  DriftRule rule;
  /// The two sides, for messages: "price where paid", "last_year.price".
  std::string here;
  std::string there;
  bool shows_values = false;

  /// Throws unless the rule's method can compare columns of these types.
  void RequireComparable(const Type& ours, const Type& theirs) const;

  void Judge(Distribution ours, Distribution theirs, CheckResult* result) const;
  /// Each group has two buffers, which `distribution` reads: 0 is ours, and 1 is theirs.
  void JudgeGroups(GroupStore groups, const KeyColumns& by,
                   const std::function<Distribution(GroupTable&, size_t, int64_t)>& distribution,
                   CheckResult* result) const;
};

}  // namespace parshall
