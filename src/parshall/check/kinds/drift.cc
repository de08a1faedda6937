#include "parshall/check/drift.h"

#include <array>
#include <set>

#include "parshall/base/strings.h"
#include "parshall/check/drift/plan.h"
#include "parshall/check/drift/saved_profile.h"
#include "parshall/check/kinds/kind.h"
#include "parshall/check/kinds/limits.h"
#include "parshall/check/kinds/planned_metric.h"

namespace parshall {
namespace {

/// In the order of DriftRule::Method.
constexpr std::array<std::string_view, 3> kDriftMethods = {"ks", "psi", "js"};

class DriftCheck final : public PlannedMetric {
 public:
  DriftCheck(DriftSpec spec, CheckOptions options)
      : PlannedMetric("drift", std::move(options)), spec_(std::move(spec)) {}

  const std::string& ref() const { return spec_.ref; }

  void Plan(Planner& planner, const CheckScope& scope, Variant* variant) const override {
    PlanDrift(*this, spec_, planner, scope, variant);
  }

 private:
  DriftSpec spec_;
};

CheckPtr ReadDrift(Settings& settings, const CheckOptions& options) {
  DriftRule rule{.ref_column = settings.TextOrEmpty("ref_column"),
                 .ref_where = settings.TextOrEmpty("ref_where")};
  if (settings.Has("method")) {
    const auto* method = std::ranges::find(kDriftMethods, settings.Text("method"));
    if (method == kDriftMethods.end()) settings.Fail("method", "method must be ks, psi or js");
    rule.method = static_cast<DriftRule::Method>(method - kDriftMethods.begin());
  }
  const Value max = settings.Bound("max");
  if (max == Value()) settings.Fail("max", "it needs max, the greatest distance that is allowed");
  rule.max = Limits::OfNumbers({.max = max}).high->ToDouble();
  return Drift(settings.Text("column"), settings.Text("ref"), rule, options);
}

}  // namespace

CheckPtr Drift(const std::string& column, const std::string& ref, const DriftRule& rule,
               CheckOptions options) {
  if (ref.empty()) TypeError("ref is empty");
  if (!(rule.max >= 0)) TypeError("max is a distance, so it cannot be below 0");
  DriftSpec spec{column, ref, rule};
  if (rule.ref_column.empty()) spec.rule.ref_column = column;
  const std::string method(rule.method ? kDriftMethods[static_cast<size_t>(*rule.method)] : "");
  options.id =
      IdOf("drift", column,
           {ref, spec.rule.ref_column, rule.ref_where, method, FormatDouble(rule.max)}, options);
  return std::make_shared<DriftCheck>(std::move(spec), std::move(options));
}

std::set<std::string> RefsOfDrift(const Suite& suite) {
  std::set<std::string> names;
  for (const Suite::Entry& entry : suite.entries()) {
    if (const auto* drift = dynamic_cast<const DriftCheck*>(entry.check.get()))
      names.insert(drift->ref());
  }
  return names;
}

void internal::FindSavedProfiles(const Suite& suite, RunOptions* options) {
  const std::set<std::string> names = RefsOfDrift(suite);
  for (const auto& [name, data] : options->references) {
    if (!names.contains(name)) continue;
    if (auto json = ReadIfProfile(data)) options->profiles[name] = std::move(*json);
  }
}

std::vector<CheckKind> DriftKinds() {
  using enum KeyInfo::Form;
  return {
      {"drift",
       "The distribution of a column is near that in another table, or in a saved profile.", false,
       OneColumnKey() +
           KeyList{
               {"ref", kText, "The table's or the profile's name, as given to --ref or refs.",
                true},
               {"method",
                kText,
                "Kolmogorov-Smirnov, the population stability index, or the Jensen-Shannon "
                "distance. For categories the default is js.",
                false,
                {kDriftMethods.begin(), kDriftMethods.end()}},
               {"max", kBound, "The greatest distance that is allowed.", true},
               {"ref_column", kText, "The column's name there, if it differs."},
               {"ref_where", kText,
                "A condition that selects the rows there. By default `where` does, if its columns "
                "are there."}},
       "{check: drift, column: price, ref: last_month, method: ks, max: 0.1}", ReadDrift}};
}

}  // namespace parshall
