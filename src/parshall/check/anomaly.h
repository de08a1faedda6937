#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "parshall/base/export.h"
#include "parshall/check/check.h"

namespace parshall {

/// How far a value may be from its baseline, which is the median of its latest earlier values.
struct AnomalyRule {
  enum class Method : uint8_t {
    /// The distance in the value's own unit.
    kChange,
    /// The distance as a share of the baseline.
    kRelativeChange,
    /// The distance in standard deviations, estimated from the median absolute deviation.
    kZScore,
  };
  enum class Direction : uint8_t { kBoth, kUp, kDown };

  Method method = Method::kRelativeChange;
  double limit = 0;
  /// The way in which the value may not stray.
  Direction direction = Direction::kBoth;
  /// Only runs on this weekday of earlier weeks count, in UTC.
  bool same_weekday = false;
  /// The most values in the baseline. By default 30 for a z-score and 1 for a change, or
  /// `min_history` if that is more.
  std::optional<int> window{};
  /// With fewer values the check is not judged, and the run is warned. By default 7 for a z-score
  /// and 1 for a change, or `window` if that is less.
  std::optional<int> min_history{};
};

/// The GroupValue::value of a group that the history has and the data lacks.
inline constexpr std::string_view kVanishedGroup = "vanished";

/// Holds an aggregate expression against the values that RunOptions::past gives for its id.
///
/// With `by`, give back each of the result's GroupCounts::values that passed, under its `group`:
/// a digest and then, if the run shows samples, a space and the key. To accept that a group has
/// vanished, give NaN for it.
PARSHALL_EXPORT CheckPtr Anomaly(const std::string& expr, const AnomalyRule& rule,
                                 CheckOptions options = {});

/// The rule of an anomaly check, with its defaults filled in. Nothing for any other check.
PARSHALL_EXPORT std::optional<AnomalyRule> AnomalyRuleOf(const Check& check);

}  // namespace parshall
