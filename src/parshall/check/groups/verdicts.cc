#include "parshall/check/groups/verdicts.h"

#include <algorithm>
#include <tuple>

#include "parshall/base/strings.h"
#include "parshall/check/kinds/builtin.h"
#include "parshall/check/plan/row_verdicts.h"

namespace parshall {

void GroupVerdicts::Add(std::string group, const Verdict& verdict) {
  ++counts_.judged;
  if (verdict.passed) return;
  const double badness = TraitsOf(check_).Badness(verdict.value);
  if (Failure* kept = Fail({.badness = badness, .rows = 0, .group = std::move(group)}))
    kept->message = MessageOf(verdict);
}

void GroupVerdicts::Add(std::string group, const RowCounts& counts) {
  if (counts.judged == 0) return;
  ++counts_.judged;
  if (counts.failed == 0 || Tolerates(check_.options(), counts)) return;
  const double share = static_cast<double>(counts.failed) / static_cast<double>(counts.judged);
  if (Failure* kept = Fail({.badness = share, .rows = counts.failed, .group = std::move(group)})) {
    kept->message = DescribeFailures(counts, {});
  }
}

GroupVerdicts::Failure* GroupVerdicts::Fail(Failure failure) {
  constexpr size_t kNamed = 5;
  ++counts_.failed;
  const auto rank = [](const Failure& of) {
    return std::tuple(-of.badness, -of.rows, std::string_view(of.group));
  };
  const size_t at = std::ranges::lower_bound(worst_, rank(failure), {}, rank) - worst_.begin();
  if (at == kNamed) return nullptr;
  if (worst_.size() == kNamed) worst_.pop_back();
  return &*worst_.insert(worst_.begin() + at, std::move(failure));
}

void GroupVerdicts::Conclude(CheckResult* result) const {
  result->status = counts_.failed == 0 ? Status::kPassed : Status::kFailed;
  result->groups = counts_;
  for (const Failure& failure : worst_) {
    result->groups->worst.push_back(
        {shows_keys_ ? by_.Describe(failure.group) : "", failure.message});
  }
  std::string& message = result->message;
  message += Concat(message.empty() ? "" : "; ", "by ", Join(by_.names(), ", "), ", ",
                    Grouped(counts_.failed), " of ", Counted(counts_.judged, "group"), " failed");
  if (worst_.empty()) return;
  const FailedGroup& worst = result->groups->worst[0];
  message += Concat("; in the worst", shows_keys_ ? ", " : "", worst.key, ": ", worst.message);
}

}  // namespace parshall
