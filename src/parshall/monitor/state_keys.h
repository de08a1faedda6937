#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/check/prepared_run.h"
#include "parshall/monitor/state_format.h"

namespace parshall {

/// What a measure is kept under. Measures of any two plans have one key only if their buffers over
/// the same rows mean the same.
struct MeasureKey {
  /// Empty if it cannot be kept.
  std::string text;
  /// Then why not, to follow "as".
  std::string obstacle;
  ArrowTypePtr buffer_type;
  /// It runs a user's aggregator.
  bool is_users = false;

  /// The block's column of this measure, or null.
  const KeptColumn* In(const KeptBlock& block) const;
};

/// `versions` are those of the suite's aggregators.
std::vector<MeasureKey> KeysOf(const ScanPlan& plan, const Schema& schema, const Suite& suite,
                               const std::map<std::string, std::string>& versions);

/// 32 hexadecimal digits. Stored keys are made of it, so it must never change.
std::string Digest(std::string_view text);

}  // namespace parshall
