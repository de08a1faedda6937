#include "parshall/check/row_verdicts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "parshall/aggregate/fold.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells.h"

namespace parshall {
namespace {

constexpr size_t kSamples = 3;
/// Bounds the search for different values when very many rows fail with the same one.
constexpr int kLookedAtPerBatch = 16;

struct RowVerdicts {
  using Position = std::array<int64_t, 2>;

  struct State {
    RowCounts counts;
    /// The first failing rows with different values, in order.
    std::vector<Position> positions;
    std::vector<std::string> places;
    std::vector<std::string> values;

    void Fields(auto visit) {
      visit("judged", counts.judged);
      visit("failed", counts.failed);
      visit("skipped", counts.skipped);
      visit("sample_positions", positions);
      visit("sample_places", places);
      visit("sample_values", values);
    }

    void Erase(int64_t at) {
      positions.erase(positions.begin() + at);
      places.erase(places.begin() + at);
      values.erase(values.begin() + at);
    }

    void Offer(const Position& position, const std::string& place, const std::string& shown) {
      const auto same = std::ranges::find(values, shown) - values.begin();
      if (!shown.empty() && same < std::ssize(values)) {
        if (positions[same] < position) return;
        Erase(same);
      }
      const auto at = std::ranges::lower_bound(positions, position) - positions.begin();
      positions.insert(positions.begin() + at, position);
      places.insert(places.begin() + at, place);
      values.insert(values.begin() + at, shown);
      if (positions.size() > kSamples) Erase(kSamples);
    }
  };

  bool fail_nulls = false;
  bool never_null = false;
  /// The columns whose values a sample shows.
  Exprs shown;

  void Reduce(State& state, Rows& rows) const {
    Evaluator& evaluator = rows.evaluator();
    Bits selected = rows.selected();
    // A cell that `where` cannot read leaves its row in doubt, so the row fails.
    Bits failed(selected.size(), false);
    if (rows.args().size() > 1) {
      const Vector& where = evaluator.Flat(rows.args()[1]);
      rows.Raise(where, selected, /*misfits_too=*/false);
      selected = where.True();
      failed = where.Faulted();
    }
    const Vector& verdict = evaluator.Flat(rows.args()[0]);
    rows.Raise(verdict, selected, /*misfits_too=*/false);
    const Bits passed = selected & verdict.True();
    const Bits skipped = fail_nulls ? Bits(selected.size(), false) : selected & verdict.Null();
    failed |= selected - passed - skipped;
    const int64_t failures = failed.Count();
    Add(state,
        {.judged = passed.Count() + failures, .failed = failures, .skipped = skipped.Count()});
    if (failures > 0) KeepSamples(state, rows, failed);
  }

  /// Only for a test of not being null.
  static bool ReduceFacts(State& state, const ColumnFacts& facts) {
    Add(state, {.judged = facts.rows, .failed = facts.nulls});
    return true;
  }

  /// The rows that are selected, that have a verdict, and that pass. It gives no samples.
  std::vector<std::string> SparkAggregates(const std::vector<std::string>& args) const {
    const std::string selected = args.size() > 1 ? Concat("count(", args[1], ")") : "count(1)";
    return {selected, never_null ? selected : Concat("count(", args[0], ")"),
            Concat("count_if(", args[0], ")")};
  }
  State FromSpark(const std::vector<Scalar>& results) const {
    const auto count = [&](size_t i) { return std::get<int64_t>(results[i]); };
    const int64_t judged = count(fail_nulls ? 0 : 1);
    return {
        .counts = {.judged = judged, .failed = judged - count(2), .skipped = count(0) - judged}};
  }

  static void Merge(State& state, const State& other) {
    Add(state, other.counts);
    for (size_t i = 0; i < other.positions.size(); ++i) {
      state.Offer(other.positions[i], other.places[i], other.values[i]);
    }
  }

  static void Add(State& state, const RowCounts& counts) {
    state.counts.judged += counts.judged;
    state.counts.failed += counts.failed;
    state.counts.skipped += counts.skipped;
  }

  void KeepSamples(State& state, const Rows& rows, const Bits& failed) const {
    int64_t row = failed.Next(0);
    for (int looked = 0;
         looked < kLookedAtPerBatch && row < failed.size() && state.positions.size() < kSamples;
         ++looked, row = failed.Next(row + 1)) {
      std::vector<std::string> values;
      for (const Expr* column : shown) {
        const Scalar value = ScalarAt(*rows.evaluator().Encoded(column), column->type, row);
        values.push_back(
            Concat(shown.size() > 1 ? column->text + " = " : "", Display(value, column->type)));
      }
      const auto [partition, at] = rows.origin().Position(row);
      state.Offer({partition, at}, rows.origin().Place(row), Join(values, ", "));
    }
  }
};

/// With enough places that it is 0% only for none and 100% only for all.
std::string Percent(double share) {
  std::ostringstream text;
  text.setf(std::ios::fixed);
  int places = 1;
  while (places < 12 && share > 0 &&
         std::min(share * 100, share < 1 ? (1 - share) * 1000 : 1) < std::pow(10.0, 1 - places)) {
    ++places;
  }
  text.precision(places);
  text << share * 100;
  std::string digits = text.str();
  digits.erase(digits.find_last_not_of('0') + 1);
  if (digits.ends_with('.')) digits.pop_back();
  return digits + "%";
}

/// In whole numbers: as doubles, 4 of 1,000 could exceed a tolerance of 0.004.
bool Tolerates(double tolerance, const RowCounts& counts) {
  constexpr int kDigits = 19;
  const Int128 allowed = ExactNumber::OfDouble(tolerance).Scaled(kDigits, Rounding::kFloor);
  return counts.failed * PowerOfTen(kDigits) <= allowed * counts.judged;
}

}  // namespace

Measure MeasureVerdicts(const Expr* predicate, const Expr* where, bool fail_nulls) {
  RowVerdicts fold{.fail_nulls = fail_nulls, .never_null = predicate->op == "isnotnull"};
  Walk({predicate}, [&](const Expr* expr) {
    const bool is_value = IsCells(expr) || expr->op == kDecodeOp || expr->op.starts_with("member ");
    if (is_value && std::ranges::count(fold.shown, Written(expr)) == 0)
      fold.shown.push_back(Written(expr));
    return !is_value;
  });
  Measure measure =
      MakeMeasure(fail_nulls ? "row verdicts, failing nulls" : "row verdicts", fold, {predicate});
  if (where != nullptr) measure.args.push_back(where);
  measure.guard = where;
  if (where == nullptr && predicate->op == "isnotnull")
    measure.footer_column = predicate->args[0]->input;
  return measure;
}

void JudgeVerdicts(const Buffers& buffer, const std::string& demand, const CheckOptions& options,
                   CheckResult* result) {
  const RowVerdicts::State& state = FoldBuffers<RowVerdicts>::StateOf(buffer);
  const RowCounts& counts = state.counts;
  result->rows = counts;
  for (size_t i = 0; i < state.places.size(); ++i) {
    result->samples.push_back({.place = state.places[i], .values = state.values[i]});
  }
  result->status = Tolerates(options.tolerance, counts) ? Status::kPassed : Status::kFailed;
  const std::string rule =
      options.where.empty() ? demand : Concat(demand, " where ", options.where);
  if (counts.failed == 0) {
    result->message =
        Concat(rule, counts.judged == 0 ? ": no row was judged"
                                        : ": true in " + Counted(counts.judged, "row"));
    return;
  }
  result->message = Concat(
      rule, ": not true in ", Grouped(counts.failed), " of ", Counted(counts.judged, "row"), " (",
      Percent(static_cast<double>(counts.failed) / static_cast<double>(counts.judged)),
      options.tolerance > 0 ? Concat("; the tolerance is ", Percent(options.tolerance)) : "", ")");
}

}  // namespace parshall
