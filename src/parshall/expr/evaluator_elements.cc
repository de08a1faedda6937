// How the evaluator runs the body of an each node: a second evaluator takes the elements for rows.

#include <algorithm>
#include <optional>
#include <utility>

#include "parshall/expr/evaluator.h"
#include "parshall/expr/evaluator_slot.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nested/each.h"
#include "parshall/expr/nested/values.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// The value of each element's row.
Vector Captured(const VectorPtr& outer, const Expr* expr, std::span<const uint32_t> rows) {
  const int64_t size = std::ssize(rows);
  const auto* codes = reinterpret_cast<const int32_t*>(rows.data());
  Vector out(Gather(outer->valid, codes, size));
  if (expr->op.name == kEntriesOp) {
    // The arrays themselves are not copied.
    const Entries& all = EntriesIn(*outer);
    Entries repeated{.child = all.child};
    for (const uint32_t row : rows) repeated.AddRow(all.starts[row], all.size(row));
    out = Holding(out.valid, std::move(repeated));
  } else if (outer->truth.size() > 0) {
    out.truth = Gather(outer->truth, codes, size);
  } else if (outer->values != nullptr && !IsEach(expr)) {
    // Nested JSON is its text.
    WithLayout(expr->type.is_opaque() ? Layout::kText : expr->type.layout(), [&]<class T>(T) {
      std::ranges::transform(rows, out.Allocate<T>(),
                             [&](uint32_t row) { return outer->data<T>()[row]; });
    });
  } else if (outer->array) {
    out.array = Take(outer->array, rows);
  }
  for (Fault fault : outer->faults) {
    fault.rows = Gather(fault.rows, codes, size);
    if (fault.rows.Any()) out.faults.push_back(std::move(fault));
  }
  out.owners.push_back(outer);
  return out;
}

Vector Indices(const Entries& entries, int64_t first, std::span<const uint32_t> rows) {
  Vector out(Bits(std::ssize(rows), true));
  int64_t* indices = out.Allocate<int64_t>();
  for (const uint32_t row : rows) *indices++ = first++ - entries.offsets[row];
  return out;
}

struct FaultPlace {
  const Expr* variable;
  Evaluator* evaluator;
  int64_t row;
};

/// The fault of an element that has caused one in the last place. It adds that element's place.
std::optional<Fault> FaultOfElement(const Fault& fault, std::vector<FaultPlace>* places) {
  const FaultPlace here = places->back();
  for (const Expr* arg : fault.origin->args) {
    if (!IsEach(arg)) continue;
    const VectorPtr held = here.evaluator->Encoded(arg);
    const ElementValues& values = ValuesIn(*held);
    const std::vector<int64_t>& offsets = values.entries().offsets;
    for (int64_t at = offsets[here.row]; at < offsets[here.row + 1]; ++at) {
      for (const Fault& own : values.parts[at / ElementValues::kPart]->faults) {
        if (own.reason != fault.reason || !own.rows[at % ElementValues::kPart]) continue;
        const ElementValues::Place place = values.focus(at);
        places->push_back({EachParts(arg).variable, &place.evaluator, place.row});
        return own;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

Evaluator& Evaluator::Slot::Enter(Evaluator& outer, const Expr* node, int64_t first) {
  const EachParts each(node);
  const auto is_own_index = [&](const Expr* given) {
    return IsIndex(given) && given->args[0] == each.variable;
  };
  // These may need the inner evaluator themselves, so they come before it is started.
  const VectorPtr of_entries = outer.Encoded(each.entries);
  for (const Expr* given : each.given) {
    if (!is_own_index(given)) outer.Flat(given);
  }
  std::unique_ptr<InnerBatch>& held = outer.slots_.back().inner;
  if (!held) {
    held = std::make_unique<InnerBatch>(Evaluator(ExprPool()));
    held->evaluator.slots_.resize(outer.slots_.size());
  }
  InnerBatch& batch = *held;
  Evaluator& inner = batch.evaluator;
  const Entries& entries = EntriesIn(*of_entries);
  const int64_t end = std::min(first + ElementValues::kPart, entries.total());
  // Checks of one array share their work while the inner evaluator stays on its elements.
  if (batch.entries != of_entries || batch.variable != each.variable || batch.first != first) {
    batch.entries = nullptr;
    inner.StartBatch(end - first, {});
    inner.Assume(each.variable, Wrap(entries.Slice(first, end)));
    batch.entries = of_entries;
    batch.variable = each.variable;
    batch.first = first;
  }
  std::vector<uint32_t> rows;
  for (const Expr* given : each.given) {
    if (inner.slots_[given->id].assumed_batch == inner.batch_) continue;
    if (rows.empty()) rows = entries.RowsOf(first, end);
    inner.Assume(given, is_own_index(given) ? Indices(entries, first, rows)
                                            : Captured(outer.slots_[given->id].flat, given, rows));
  }
  return inner;
}

Vector Evaluator::Slot::ComputeEach(Evaluator& outer, const Expr* node) {
  const EachParts each(node);
  ElementValues values{.of_entries = outer.Encoded(each.entries)};
  // A column of booleans that is still wrapped is no condition.
  const bool is_condition = each.body->type.is(Kind::kBoolean) && !IsWrapped(each.body);
  for (int64_t first = 0; first < values.entries().total(); first += ElementValues::kPart) {
    Evaluator& inner = Enter(outer, node, first);
    if (const Condition* test = is_condition ? inner.Test(each.body) : nullptr) {
      values.parts.push_back(std::make_shared<Vector>(Booleans(test->known(), test->holds())));
    } else {
      inner.Flat(each.body);
      values.parts.push_back(inner.slots_[each.body->id].flat);
    }
  }
  values.focus = [&outer, node](int64_t element) -> ElementValues::Place {
    const int64_t row = element % ElementValues::kPart;
    return {Enter(outer, node, element - row), row};
  };
  const VectorPtr rows = values.of_entries;
  Vector out = Holding(rows->valid, std::move(values));
  out.faults = rows->faults;
  return out;
}

std::string Evaluator::Slot::DescribeInElements(Evaluator& outer, const Fault& fault, int64_t row) {
  std::vector<FaultPlace> places = {{nullptr, &outer, row}};
  std::optional<Fault> cause;
  while (std::optional<Fault> inner = FaultOfElement(cause.value_or(fault), &places)) {
    cause = std::move(inner);
    // What a body has captured was computed further out.
    const Expr* variable = InnermostVariable({cause->origin});
    while (places.size() > 1 && places.back().variable != variable) places.pop_back();
  }
  return cause ? places.back().evaluator->Describe(*cause, places.back().row) : "";
}

}  // namespace parshall
