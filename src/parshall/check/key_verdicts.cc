#include "parshall/check/key_verdicts.h"

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/strings.h"
#include "parshall/check/group_verdicts.h"
#include "parshall/check/row_verdicts.h"

namespace parshall {
namespace {

bool NullsRepeat(const KeyFigures& figures, const KeyCheck& check) {
  return check.rule().nulls_equal && figures.null_rows > 1;
}

RowCounts CountsOf(const KeyFigures& figures, const KeyCheck& check) {
  const bool fail_nulls = check.options().fail_nulls;
  const int64_t judged_nulls = fail_nulls || check.rule().nulls_equal ? figures.null_rows : 0;
  return {.judged = figures.rows + judged_nulls,
          .failed =
              figures.failed_rows + (fail_nulls || NullsRepeat(figures, check) ? judged_nulls : 0),
          .skipped = figures.null_rows - judged_nulls};
}

std::string Identity(const std::string& group, const std::string& key) {
  return group.empty() ? Concat(":", key) : Concat(std::to_string(group.size()), ":", group, key);
}

}  // namespace

void JudgeKeys(const KeyCounts& keys, const KeyCheck& check, CheckResult* result) {
  const KeySpec& spec = keys.spec();
  RowCounts total;
  GroupVerdicts groups(spec.by, spec.samples > 0);
  for (const auto& [group, figures] : keys.summary().groups) {
    const RowCounts counts = CountsOf(figures, check);
    groups.Add(group, counts, check.options().tolerance);
    total = {total.judged + counts.judged, total.failed + counts.failed,
             total.skipped + counts.skipped};
  }
  for (const FailingKey& sample : keys.summary().samples) {
    result->samples.push_back(
        {.values = Concat(spec.by.empty() ? "" : spec.by.Describe(sample.group) + ", ",
                          spec.key.Describe(sample.key), " in ", Counted(sample.rows, "row"))});
  }
  JudgeCounts(total, check.Predicate(), check.options(), result);
  if (!spec.by.empty()) groups.Conclude(result);
}

std::string FailingKeysOf(const KeyCounts& keys, const KeyCheck& check) {
  if (!keys.spec().keep_failing)
    throw Error(ErrorKind::kInternal, "the failing keys were not kept");
  std::vector<std::string> identities;
  for (const FailingKey& failing : keys.summary().failing)
    identities.push_back(Identity(failing.group, failing.key));
  for (const auto& [group, figures] : keys.summary().groups) {
    if (NullsRepeat(figures, check)) identities.push_back(Identity(group, ""));
  }
  std::string bytes;
  internal::WriteBytes(identities, bytes);
  return bytes;
}

KeyTest::KeyTest(const KeySpec& spec, const KeyCheck& check, std::string_view failing_keys)
    : spec_(spec), fail_nulls_(check.options().fail_nulls) {
  for (std::string& identity : internal::Read<std::vector<std::string>>(failing_keys))
    failing_.insert(std::move(identity));
}

Bits KeyTest::FailingRows(Evaluator& evaluator) const {
  const Bits selected =
      spec_.where != nullptr ? evaluator.Flat(spec_.where).True() : Bits(evaluator.rows(), true);
  Bits failing(evaluator.rows(), false);
  if (fail_nulls_) failing = selected - spec_.key.Present(evaluator);
  if (failing_.empty()) return failing;
  const VectorPtr keys = spec_.key.PackFlat(evaluator);
  const VectorPtr groups = spec_.by.empty() ? nullptr : spec_.by.PackFlat(evaluator);
  selected.ForEach([&](int64_t row) {
    const std::string group = groups ? KeyBytes(*groups, spec_.by.packed_type(), row) : "";
    if (failing_.contains(Identity(group, KeyBytes(*keys, spec_.key.packed_type(), row))))
      failing.Set(row);
  });
  return failing;
}

}  // namespace parshall
