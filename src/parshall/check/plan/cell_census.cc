#include "parshall/check/plan/cell_census.h"

#include "parshall/aggregate/fold.h"

namespace parshall {
namespace {

struct CellCensus {
  struct State {
    CellCounts cells;
    void Fields(auto visit) { visit("cells", cells); }
  };

  static void Reduce(State& state, Rows& rows) {
    const Vector& text = rows.evaluator().Flat(rows.args()[0]);
    text.valid.ForEach([&](int64_t row) { state.cells.Add(ShapeOf(text.at<Text>(row))); });
    // A number whose marks read both ways fits no type but string.
    for (const Fault& fault : text.faults) {
      if (!fault.is_parse_error)
        fault.rows.ForEach([&](int64_t) { state.cells.Add(CellShape::kText); });
    }
  }
  static void Merge(State& state, const State& other) { state.cells += other.cells; }
};

}  // namespace

Measure MeasureCells(const Expr* text) { return MakeMeasure("cell types", CellCensus(), {text}); }

const CellCounts& CellsOf(const Buffers& buffer) {
  return FoldBuffers<CellCensus>::StateOf(buffer).cells;
}

}  // namespace parshall
