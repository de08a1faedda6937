#include "parshall/check/plan/cell_census.h"

#include "parshall/aggregate/fold.h"
#include "parshall/expr/nested/each.h"
#include "parshall/expr/nested/json_cells.h"

namespace parshall {
namespace {

struct CellCensus {
  struct State {
    CellCounts cells;
    void Fields(auto visit) { visit("cells", cells); }
  };

  static void Reduce(State& state, Rows& rows) {
    Add(state, rows.args()[0], rows.evaluator().Flat(rows.args()[0]));
  }
  static void Add(State& state, const Expr* node, const Vector& text) {
    if (IsEach(node)) {
      for (const VectorPtr& part : ValuesIn(text).parts) Add(state, EachParts(node).body, *part);
      return;
    }
    text.valid.ForEach([&](int64_t row) { state.cells.Add(ShapeOf(text.at<Text>(row))); });
    // A number whose marks read both ways fits no type but string.
    for (const Fault& fault : text.faults) {
      if (!fault.is_parse_error && fault.origin->op == Op::kMarksRead)
        fault.rows.ForEach([&](int64_t) { state.cells.Add(CellShape::kText); });
    }
  }
  static void Merge(State& state, const State& other) { state.cells += other.cells; }
};

}  // namespace

Measure MeasureCells(const Expr* text) {
  return MakeMeasure("cell types", CellCensus(), {CellsOfPath(text)});
}

const CellCounts& CellsOf(const Buffers& buffer) {
  return FoldBuffers<CellCensus>::StateOf(buffer).cells;
}

}  // namespace parshall
