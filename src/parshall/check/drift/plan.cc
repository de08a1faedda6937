// Each side of a drift check is a measure of its own table's scan, in its own type. So the data's
// side can be kept in a state, whatever it is compared with later.

#include "parshall/check/drift/plan.h"

#include <algorithm>

#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/strings.h"
#include "parshall/check/drift/comparison.h"
#include "parshall/check/drift/saved_profile.h"
#include "parshall/check/groups/by.h"
#include "parshall/check/groups/measure.h"
#include "parshall/check/keys/matching.h"
#include "parshall/check/kinds/time_bounds.h"
#include "parshall/check/plan/cell_census.h"
#include "parshall/check/plan/other_side.h"
#include "parshall/check/text_remedies.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/wrapped_times.h"
#include "parshall/run/reference_slots.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/text_traits.h"

namespace parshall {
namespace {

bool HoldsTimeSpans(const Type& type) { return IsWrappedTime(type) || type.is_duration(); }

/// Whether a column is a text file's numbers, of which any cell may turn out to be a code as 007
/// is.
bool MayHoldCodes(const Expr* column, const Schema& schema, const std::string& name) {
  const std::optional<int> index = FindField(schema, name);
  const bool is_declared = index && schema[*index].type.stored;
  return IsCells(column) && column->type.is_number() && !is_declared;
}

bool HasPaddedCells(const Buffers& census) {
  return CellsOf(census)[CellShape::kPaddedInteger] > 0;
}

/// A column as a drift check counts it.
struct DriftColumn {
  /// The expression has an order, or is text or binary.
  const Expr* values;
  Type type;

  /// `other` is the type of the column that it is compared with.
  static DriftColumn Of(ExprPool& pool, const Expr* column, const Type& other) {
    const Type& type = column->type;
    if (type.is(Kind::kString) && HoldsTimeSpans(other)) {
      const Limits of_its_kind({.min = std::string(IsTimeOfDay(other) ? "00:00" : "0s")});
      return {Cast(pool, MicrosToBound(pool, column, of_its_kind), Kind::kBigInt),
              Kind::kTimeInterval};
    }
    if (IsCells(column) && !type.is_opaque()) {
      // Beside text, cells are what was written. So are two files' codes, such as 038.10.
      const bool are_codes = type.is_number() && other.is_number() && other.text &&
                             (TraitsOf(type).codes || TraitsOf(other).codes);
      if (type.problem && (!other.is(Kind::kString) || other.text))
        TypeError(WhyNoValues(*type.problem, column->text));
      if (type.is(Kind::kString) || other.is(Kind::kString) || are_codes)
        return {PresentKey(pool, column), Kind::kString};
    }
    if (type.is(Kind::kBoolean) || type.is(Kind::kNull))
      return {CastValues(pool, column, Kind::kString), type};
    if (IsWrappedTime(type))
      return {Cast(pool, WrappedTimeInMicros(pool, column), Kind::kBigInt), Kind::kTimeInterval};
    if (HasOrder(type) || type.layout() == Layout::kText) return {column, type};
    TypeError(Concat("type error: drift compares numbers, times and categories, and ", column->text,
                     " is ", FullName(type)));
  }

  /// Whether it may turn out to have no value, which then matters more than its type.
  bool may_be_void() const {
    return type.is(Kind::kNull) || (values->provisional && type.is(Kind::kString));
  }

  Distribution From(const Buffers& buffers, int64_t group = 0) const {
    Distribution found = DistributionOf(buffers, group, *values);
    found.type = type;
    return found;
  }
};

std::string SideName(const std::string& column, const std::string& where) {
  return where.empty() ? column : Concat(column, " where ", where);
}

/// Makes one part of `by`, which each side has as a key of its own, equal where its values are.
void MatchGroups(const std::string& name, Binder& here, const Expr*& ours, Binder& there,
                 const Expr*& theirs) {
  if (FindField(here.schema(), name) && FindField(there.schema(), name)) {
    const Expr* a = here.BindColumn(name);
    const Expr* b = there.BindColumn(name);
    // Only cells that stand for values need their key, which has nulls for their placeholders.
    const bool has_text = a->type.is(Kind::kString) != b->type.is(Kind::kString);
    if (has_text || !IsCells(a)) ours = a;
    if (has_text || !IsCells(b)) theirs = b;
  }
  std::tie(ours, theirs) = AsMatchingKeys(here.pool(), ours, there.pool(), theirs);
}

/// The two measures, under one assumption about how the other table's text columns widen.
struct DriftPairing {
  Widenings widenings;
  std::optional<CheckProblem> problem{};
  DriftColumn ours{};
  DriftColumn theirs{};
  size_t our_measure = 0;
  size_t their_slot = 0;
  std::optional<KeyColumns> by{};
  /// Between two text files' integers: the same as categories, for when a census finds a code.
  std::shared_ptr<const DriftPairing> of_codes{};
  std::optional<size_t> our_census{};
  std::optional<size_t> their_census{};
};

class TableDrift {
 public:
  TableDrift(DriftComparison comparison, const DriftSpec& spec, Planner& planner,
             const CheckScope& scope)
      : comparison_(std::move(comparison)),
        spec_(spec),
        planner_(planner),
        scope_(scope),
        column_(scope.binder.BindColumn(spec.column)),
        reference_(planner.Reference(spec.ref)),
        where_(WhereThere()) {
    const bool is_whole = where_.empty() && !comparison_.check.options().where.empty();
    comparison_.there = (is_whole ? "all of " : "") + SideName(comparison_.there, where_);
  }

  void Plan(Variant* variant) && {
    Exprs roots;
    std::vector<DriftPairing> pairings = {Pair({}, &roots)};
    const std::vector<PlannedCheck::Undecided> undecided = UndecidedIn(roots);
    std::vector<Widenings> outcomes = LikelyOutcomesOf(undecided);
    pairings[0].widenings = outcomes[0];
    for (size_t i = 1; i < outcomes.size(); ++i) {
      try {
        pairings.push_back(Pair(outcomes[i], &roots));
      } catch (const Error& error) {
        pairings.push_back({outcomes[i], ProblemOf(error)});
      }
    }
    for (const DriftPairing& pairing : pairings) {
      if (!pairing.problem) variant->measures.push_back(pairing.our_measure);
      if (pairing.of_codes) variant->measures.push_back(pairing.of_codes->our_measure);
      if (pairing.our_census) variant->measures.push_back(*pairing.our_census);
    }
    variant->judge = [comparison = comparison_, ref = spec_.ref, pairings, undecided](
                         const Partial& totals, Evaluator&, CheckResult* result) {
      const DriftPairing& settled = Settle(pairings, undecided, ref, totals);
      const bool has_codes =
          (settled.our_census && HasPaddedCells(totals.BufferOf(*settled.our_census))) ||
          (settled.their_census &&
           HasPaddedCells(ReferenceBufferOf(totals, *settled.their_census)));
      Judge(comparison, ref, has_codes ? *settled.of_codes : settled, totals, result);
    };
  }

 private:
  Binder BinderThere(const Widenings& widenings) const {
    Binder binder(reference_.plan.pool(), reference_.source->schema(), widenings);
    binder.WithParams(planner_.suite().params());
    return binder;
  }

  std::string WhereThere() const {
    const std::string& own = comparison_.check.options().where;
    if (!spec_.rule.ref_where.empty() || own.empty()) return spec_.rule.ref_where;
    Binder binder = BinderThere({});
    try {
      binder.BindCondition(own);
    } catch (const Error&) {
      // A condition on a column that only the data has can mean only the data's rows.
      if (binder.lacks_column()) return {};
    }
    return own;
  }

  size_t AddThere(Measure measure) {
    return AddOfReference(reference_, spec_.ref, std::move(measure),
                          [&](Measure receiver) { return planner_.Add(std::move(receiver)); });
  }

  /// Adds to `roots` the expressions that it needs of the other table.
  DriftPairing Pair(const Widenings& widenings, Exprs* roots) {
    ExprPool& pool = scope_.binder.pool();
    Binder binder = BinderThere(widenings);
    const auto there = [&](auto work) { return InOtherSide("table", spec_.ref, work); };
    const Expr* other = there([&] { return binder.BindColumn(spec_.rule.ref_column); });
    const Expr* where = there([&] {
      return where_.empty() ? nullptr : binder.BindCondition(where_, {.names = AggregateNames()});
    });
    DriftPairing pairing{
        .widenings = widenings,
        .ours = DriftColumn::Of(pool, column_, other->type),
        .theirs = there([&] { return DriftColumn::Of(binder.pool(), other, column_->type); })};
    if (!pairing.ours.may_be_void() && !pairing.theirs.may_be_void())
      comparison_.RequireComparable(pairing.ours.type, pairing.theirs.type);
    AddMeasures(pairing, binder, where, roots);
    if (HasOrder(pairing.ours.type) && (column_->provisional || other->provisional) &&
        MayHoldCodes(column_, scope_.binder.schema(), spec_.column) &&
        MayHoldCodes(other, binder.schema(), spec_.rule.ref_column)) {
      DriftPairing of_codes{.widenings = widenings,
                            .ours = DriftColumn::Of(pool, column_, Kind::kString),
                            .theirs = DriftColumn::Of(binder.pool(), other, Kind::kString)};
      AddMeasures(of_codes, binder, where, roots);
      pairing.of_codes = std::make_shared<const DriftPairing>(std::move(of_codes));
      if (column_->provisional) pairing.our_census = planner_.Add(MeasureCells(Written(column_)));
      if (other->provisional) pairing.their_census = AddThere(MeasureCells(Written(other)));
    }
    return pairing;
  }

  void AddMeasures(DriftPairing& pairing, Binder& binder, const Expr* where, Exprs* roots) {
    Measure ours = MeasureDistribution(pairing.ours.values, scope_.where);
    Measure theirs = MeasureDistribution(pairing.theirs.values, where);
    if (scope_.by.empty()) {
      pairing.our_measure = planner_.Add(std::move(ours));
    } else {
      const std::vector<std::string>& names = scope_.by.names();
      Exprs keys = scope_.by.values();
      Exprs others =
          InOtherSide("table", spec_.ref, [&] { return KeyNamed(binder, names).values(); });
      for (size_t i = 0; i < keys.size(); ++i)
        MatchGroups(names[i], scope_.binder, keys[i], binder, others[i]);
      pairing.by.emplace(keys, names);
      pairing.our_measure = planner_.AddGroups({scope_.binder, scope_.where, *pairing.by}, {ours});
      theirs = MeasureGroups({others, names}, {theirs}, planner_.Memory(), where);
      ++planner_.Memory()->stores;
    }
    std::ranges::copy(RootsOf(theirs), std::back_inserter(*roots));
    pairing.their_slot = AddThere(std::move(theirs));
  }

  std::vector<PlannedCheck::Undecided> UndecidedIn(const Exprs& roots) {
    std::vector<PlannedCheck::Undecided> columns;
    Walk(roots, [&](const Expr* expr) {
      const Expr* text = Written(expr);
      if (expr->provisional &&
          std::ranges::count(columns, text->fingerprint, &PlannedCheck::Undecided::text) == 0) {
        columns.push_back({text->fingerprint, expr->type, AddThere(MeasureCells(text))});
      }
      return true;
    });
    return columns;
  }

  /// The guess comes first. Each outcome has a sketch of its own, so only a few columns may widen.
  static std::vector<Widenings> LikelyOutcomesOf(
      const std::vector<PlannedCheck::Undecided>& columns) {
    constexpr size_t kMostOutcomes = 12;
    std::vector<Widenings> outcomes(1);
    for (const PlannedCheck::Undecided& column : columns) {
      const std::vector<Type> types = LikelyWidenings(column.guess);
      const size_t known = outcomes.size();
      for (size_t i = 0; i < known; ++i) {
        for (size_t next = 1; next < types.size() && known * types.size() <= kMostOutcomes; ++next)
          outcomes.emplace_back(outcomes[i])[column.text] = types[next];
        outcomes[i][column.text] = types[0];
      }
    }
    return outcomes;
  }

  static const DriftPairing& Settle(const std::vector<DriftPairing>& pairings,
                                    const std::vector<PlannedCheck::Undecided>& undecided,
                                    const std::string& ref, const Partial& totals) {
    Widenings settled;
    for (const PlannedCheck::Undecided& column : undecided)
      settled[column.text] = CellsOf(ReferenceBufferOf(totals, column.census)).Widen(column.guess);
    const auto found = std::ranges::find(pairings, settled, &DriftPairing::widenings);
    if (found == pairings.end()) {
      TypeError(Concat("in the table ", Quoted(ref), ", later rows changed the type of a column; ",
                       "give it with --source ", ref, ".types.COLUMN=TYPE or parshall.source"));
    }
    if (found->problem) throw Error(found->problem->kind, found->problem->message);
    return *found;
  }

  static void Judge(const DriftComparison& comparison, const std::string& ref,
                    const DriftPairing& pairing, const Partial& totals, CheckResult* result) {
    Buffers& ours = totals.BufferOf(pairing.our_measure);
    Buffers* theirs =
        InOtherSide("table", ref, [&] { return &ReferenceBufferOf(totals, pairing.their_slot); });
    const auto read = [&](const Buffers& buffers, size_t side, int64_t group) {
      if (side == 0) return pairing.ours.From(buffers, group);
      return InOtherSide("table", ref, [&] { return pairing.theirs.From(buffers, group); });
    };
    if (!pairing.by) {
      Distribution here = read(ours, 0, 0);
      return comparison.Judge(std::move(here), read(*theirs, 1, 0), result);
    }
    comparison.JudgeGroups(
        GroupsOf(ours).JoinedWith(std::array{&GroupsOf(*theirs)}), *pairing.by,
        [&](GroupTable& table, size_t side, int64_t group) {
          return read(table.buffers(side), side, group);
        },
        result);
  }

  DriftComparison comparison_;
  const DriftSpec& spec_;
  Planner& planner_;
  const CheckScope& scope_;
  const Expr* column_;
  ReferencePlan& reference_;
  /// What selects the other table's rows.
  std::string where_;
};

/// A text file's profile has the values of its cells or their text, and the data may need the
/// other.
Distribution ToMeet(const Type& ours, const Distribution& theirs, const DriftSpec& spec) {
  if (!theirs.type.is_guessed() || theirs.count == 0) return theirs;
  if (theirs.type.is(Kind::kString)) {
    const bool has_values = !ours.text && (ours.is_number() || HoldsTimeSpans(ours));
    return has_values ? AsValues(theirs, ours).value_or(theirs) : theirs;
  }
  if (!ours.is(Kind::kString)) return theirs;
  if (std::optional<Distribution> cells = AsWritten(theirs)) return std::move(*cells);
  TypeError(Concat(spec.column, " is text, and the profile ", Quoted(spec.ref),
                   " has the values of ", Quoted(spec.rule.ref_column),
                   " but not its text; give the table itself as the ",
                   "ref, or profile it again with ", TheTypesSetting(spec.rule.ref_column)));
}

void PlanProfileDrift(const DriftComparison& comparison, const DriftSpec& spec, Planner& planner,
                      const CheckScope& scope, Variant* variant) {
  if (!scope.by.empty() || !spec.rule.ref_where.empty()) {
    TypeError(Concat("the profile ", Quoted(spec.ref), " has no rows to ",
                     scope.by.empty() ? "select" : "group", "; give the table itself as the ref"));
  }
  const Expr* column = scope.binder.BindColumn(spec.column);
  std::shared_ptr<const SavedProfile> profile;
  const Distribution saved = InOtherSide("profile", spec.ref, [&] {
    profile = SavedProfile::Of(planner.settings().options.profiles.at(spec.ref));
    return profile->DistributionOf(spec.rule.ref_column);
  });
  ExprPool& pool = scope.binder.pool();
  const Distribution theirs = column->type.is(Kind::kString) && IsCells(column) &&
                                      (column->provisional || column->type.problem)
                                  ? saved
                                  : ToMeet(column->type, saved, spec);
  Type other = theirs.count > 0 ? theirs.type : Type();
  // A profile reads numbers in quotes by their values.
  if (!other.is(Kind::kString)) other.text = nullptr;
  const DriftColumn ours = DriftColumn::Of(pool, column, other);
  if (!ours.may_be_void() && theirs.count > 0) comparison.RequireComparable(ours.type, theirs.type);
  const size_t measure = planner.Add(MeasureDistribution(ours.values, scope.where));
  variant->measures = {measure};
  // It holds the profile so that the next check finds it read.
  variant->judge = [comparison, ours, theirs, measure, profile](const Partial& totals, Evaluator&,
                                                                CheckResult* result) {
    comparison.Judge(ours.From(totals.BufferOf(measure)), theirs, result);
  };
  if (!column->provisional || !ours.type.is_number() || !other.is_number() ||
      !theirs.type.is_guessed()) {
    return;
  }
  const DriftColumn codes = DriftColumn::Of(pool, column, Kind::kString);
  const size_t of_codes = planner.Add(MeasureDistribution(codes.values, scope.where));
  const size_t census = planner.Add(MeasureCells(Written(column)));
  variant->measures = {measure, of_codes, census};
  variant->judge = [=, by_value = std::move(variant->judge)](
                       const Partial& totals, Evaluator& results, CheckResult* result) {
    if (!HasPaddedCells(totals.BufferOf(census))) return by_value(totals, results, result);
    comparison.Judge(codes.From(totals.BufferOf(of_codes)), ToMeet(codes.type, theirs, spec),
                     result);
  };
}

}  // namespace

void PlanDrift(const Check& check, const DriftSpec& spec, Planner& planner, const CheckScope& scope,
               Variant* variant) {
  const DriftComparison comparison{check, spec.rule, SideName(spec.column, check.options().where),
                                   Concat(spec.ref, ".", spec.rule.ref_column),
                                   planner.settings().samples > 0};
  if (planner.settings().options.profiles.contains(spec.ref))
    return PlanProfileDrift(comparison, spec, planner, scope, variant);
  TableDrift(comparison, spec, planner, scope).Plan(variant);
}

}  // namespace parshall
