#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_set>

#include "parshall/check/keys/counts.h"
#include "parshall/check/report.h"

namespace parshall {

/// Fills in the result of a row check from the totals of its keys.
void JudgeKeys(KeySummary& found, const KeySpec& spec, const RowCheck& check,
               const std::function<std::string(const FailingKey&)>& describe, CheckResult* result);

/// The keys whose rows failed. The plan must have been told to keep them.
FailingKeys FailingKeysOf(Buffers& buffer, const Check& check);

/// Finds, in a second scan, the rows that a check on keys counted as failed.
class KeyTest {
 public:
  /// The keys are as FailingKeys::ToBytes gives them.
  KeyTest(KeySpec spec, const Check& check, std::string_view failing_keys);

  /// Any number of threads may call these.
  Bits FailingRows(Evaluator& evaluator) const;
  /// Gives each row that the check selects, with its KeyIdentity.
  void VisitKeys(Evaluator& evaluator,
                 const std::function<void(int64_t, const std::string&)>& visit) const;

 private:
  Bits Selected(Evaluator& evaluator) const;

  KeySpec spec_;
  bool fail_nulls_;
  std::unordered_set<std::string> failing_;
};

}  // namespace parshall
