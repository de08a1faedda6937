#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/monitor/profile.h"
#include "parshall/profile/suggest/names.h"

namespace parshall {

/// How sure it is that the profiled data passes a check.
enum class Confidence : uint8_t {
  kCertain,
  /// A check guesses a text column's type from its first rows, and a profile from all.
  kLikely,
  /// Only a scan can tell.
  kPossible,
};

struct SuggestedCheck {
  /// Keys, with their values in JSON.
  using Settings = std::vector<std::pair<std::string, std::string>>;

  std::string name;
  Settings settings;
  std::string remark{};
  Confidence confidence = Confidence::kCertain;
  /// Why it is written as a comment.
  std::string objection{};
  /// The checks of a column that share a number above 0 are one reading of it. Only the first
  /// reading that the data passes is written, or else the last.
  int reading = 0;

  SuggestedCheck& Warning();
};

/// Fewer values than this say little about the next ones.
inline constexpr int64_t kEnoughValues = 30;

/// One column, and the checks that have been suggested for it.
class ColumnChecks {
 public:
  ColumnChecks(const ColumnProfile& profile, Timestamp now);

  const ColumnProfile& profile() const { return profile_; }
  const NameWords& words() const { return words_; }
  int64_t this_year() const { return this_year_; }
  std::vector<SuggestedCheck>& checks() { return checks_; }

  SuggestedCheck& Add(std::string name, SuggestedCheck::Settings settings = {},
                      std::string remark = {});
  /// The checks that follow are another reading of the column.
  void NextReading() { ++reading_; }

  /// It lies inside an array or a map, where only row checks reach, and no expression.
  bool IsElement() const { return profile_.path.empty(); }
  bool IsWhole() const;
  bool IsId() const;
  /// The cells that fail a check on their value.
  int64_t Unfit() const { return profile_.misfits + profile_.placeholders; }
  /// For cells that do not fit: twice their share, and more where they are too few to tell it.
  std::string UnfitTolerance() const;
  /// Some of its values: the extremes, the quantiles and the frequent ones.
  std::vector<Value> Examples() const;

 private:
  const ColumnProfile& profile_;
  NameWords words_;
  int64_t this_year_;
  std::vector<SuggestedCheck> checks_;
  int reading_ = 0;
};

/// Rounded away from zero to one digit: 347 gives 400.
std::optional<std::string> RoundedOut(double value);
double ShareOf(int64_t part, int64_t whole);
std::string ListInJson(const std::vector<std::string>& items);
/// Whether a suite file can hold it as it is.
bool IsWritable(std::string_view text);
std::string PathInSql(const std::vector<std::string>& path);
std::optional<int64_t> YearOf(const Value& value);

}  // namespace parshall
