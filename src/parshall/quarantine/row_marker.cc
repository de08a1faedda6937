#include "parshall/quarantine/row_marker.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include "parshall/check/plan/recipe.h"
#include "parshall/run/task.h"
#include "parshall/source/source.h"
#include "parshall/source/text/column.h"

namespace parshall {
namespace {

/// Planned, it has the suite's `where` and nothing else.
struct AnyRow final : RowCheck {
  AnyRow() : RowCheck("any row") {}
  std::string Predicate() const override { return "true"; }
};

void CopyTo(const Bits& slice, int64_t offset, Bits* whole) {
  slice.ForEach([&](int64_t row) { whole->Set(offset + row); });
}

}  // namespace

void RoutedRows::Add(const RoutedRows& other) {
  passed += other.passed;
  failed += other.failed;
  outside += other.outside;
  failures.resize(std::max(failures.size(), other.failures.size()));
  for (size_t i = 0; i < other.failures.size(); ++i) failures[i] += other.failures[i];
}

RoutedRows Marks::Count() const {
  RoutedRows routed{.passed = passed.Count(), .failed = failed.Count()};
  routed.outside = passed.size() - routed.passed - routed.failed;
  for (const Bits& rows : broken) routed.failures.push_back(rows.Count());
  return routed;
}

RowMarker::RowMarker(const Planner& planner, const Routing& routing, const LocatedRows& located)
    : planner_(planner.schema(), planner.suite(), planner.settings()) {
  const auto plan = [&](const Check& check, std::string_view widenings) {
    Variant variant = planner_.Plan(check, WideningsFromBytes(widenings));
    if (variant.problem) throw Error(variant.problem->kind, variant.problem->message);
    return variant;
  };
  for (const Routing::Test& routed : routing.tests) {
    const auto& [id, check] = planner.suite().entries().at(routed.check);
    const Variant variant = plan(*check, routed.widenings);
    Test& test =
        tests_.emplace_back(Test{.id = id,
                                 .critical = check->options().severity == Severity::kCritical,
                                 .rows = variant.test});
    if (!variant.keys) continue;
    test.keys.emplace(*variant.keys, *check, routed.failing_keys);
    if (located.contains(routed.check)) test.located = located.at(routed.check);
  }
  if (routing.selection) selection_ = plan(AnyRow(), *routing.selection).test->where;
  columns_ = planner_.scan().Columns();
}

void RowMarker::ForEachSlice(const Arrays& columns, int64_t rows,
                             const std::function<void(Evaluator&, int64_t)>& visit) const {
  Evaluator evaluator(planner_.scan().pool());
  for (int64_t offset = 0; offset < rows; offset += kSliceRows) {
    const int64_t length = std::min(kSliceRows, rows - offset);
    evaluator.StartBatch(length,
                         [&](int column) { return Wrap(columns[column]->Slice(offset, length)); });
    visit(evaluator, offset);
  }
}

void RowMarker::VisitKeys(
    const Arrays& columns, int64_t rows,
    const std::function<void(size_t, int64_t, std::string_view)>& visit) const {
  ForEachSlice(columns, rows, [&](Evaluator& evaluator, int64_t offset) {
    for (size_t i = 0; i < tests_.size(); ++i) {
      if (!tests_[i].keys) continue;
      tests_[i].keys->VisitKeys(evaluator, [&](int64_t row, const std::string& identity) {
        visit(i, offset + row, identity);
      });
    }
  });
}

Marks RowMarker::Mark(const Arrays& columns, int64_t rows, const RowPosition& first) const {
  const Bits none(rows, false);
  Marks marks{.passed = Bits(rows, selection_ == nullptr),
              .failed = none,
              .warned = none,
              .broken = std::vector(tests_.size(), none)};
  ForEachSlice(columns, rows, [&](Evaluator& evaluator, int64_t offset) {
    for (size_t i = 0; i < tests_.size(); ++i) {
      const Test& test = tests_[i];
      CopyTo(test.keys ? test.keys->FailingRows(evaluator) : FailingRows(*test.rows, evaluator),
             offset, &marks.broken[i]);
    }
    if (selection_ == nullptr) return;
    const Vector& selected = evaluator.Flat(selection_);
    CopyTo(selected.True() | selected.Faulted(), offset, &marks.passed);
  });
  for (size_t i = 0; i < tests_.size(); ++i) {
    if (tests_[i].located) marks.broken[i] |= tests_[i].located->Among(first, rows);
    (tests_[i].critical ? marks.failed : marks.warned) |= marks.broken[i];
  }
  marks.warned -= marks.failed;
  // A ragged line breaks its check whatever `where` says.
  marks.passed = (marks.passed | marks.warned) - marks.failed;
  return marks;
}

ArrayPtr RowMarker::IdsOf(const Marks& marks, const Bits& rows) const {
  TextColumn ids;
  int32_t count = 0;
  std::vector<int32_t> ends = {0};
  const Bits any = marks.failed | marks.warned;
  rows.ForEach([&](int64_t row) {
    for (size_t i = 0; any[row] && i < tests_.size(); ++i) {
      if (marks.broken[i][row]) ids.Set(count++, tests_[i].id);
    }
    ends.push_back(count);
  });
  return arrow::ArrayData::Make(arrow::list(arrow::utf8()), rows.Count(),
                                {nullptr, arrow::Buffer::FromVector(std::move(ends))},
                                {ids.Finish(count)});
}

}  // namespace parshall
