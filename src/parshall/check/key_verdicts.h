#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <unordered_set>

#include "parshall/check/builtin.h"
#include "parshall/check/key_counts.h"
#include "parshall/check/report.h"

namespace parshall {

/// Fills in the result of unique or foreign_key from settled keys.
void JudgeKeys(const KeyCounts& keys, const KeyCheck& check, CheckResult* result);

/// The keys whose rows failed, for KeyTest here or in another process. The plan must have been
/// told to keep them.
std::string FailingKeysOf(const KeyCounts& keys, const KeyCheck& check);

/// Finds, in a second scan, the rows that unique or foreign_key counted as failed.
class KeyTest {
 public:
  /// `spec` must outlive it.
  KeyTest(const KeySpec& spec, const KeyCheck& check, std::string_view failing_keys);

  /// Any number of threads may call it.
  Bits FailingRows(Evaluator& evaluator) const;

 private:
  const KeySpec& spec_;
  bool fail_nulls_;
  std::unordered_set<std::string> failing_;
};

}  // namespace parshall
