// The functions that take a lambda.

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "parshall/base/strings.h"
#include "parshall/expr/nested/functions.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

void RefuseJsonObject(const Elements& elements) {
  if (elements.variable()->type.is(Kind::kStruct)) return;
  TypeError(
      "this gives a map, and so takes no JSON object; use filter or transform of map_entries");
}

const Expr* TransformValues(const Nesting& nesting, const Elements& elements, const Expr* body) {
  RefuseJsonObject(elements);
  ExprPool& pool = nesting.pool;
  const Expr* keys = ArrayOfValues(pool, elements.variable(), elements.key());
  const Expr* items = ArrayOfValues(pool, elements.variable(), body);
  const auto kernel = [](const Inputs& in) {
    const Entries& entries = EntriesIn(*in[0]);
    const int64_t total = entries.total();
    const Arrays parts = {in[1]->array->child_data[0], in[2]->array->child_data[0]};
    const ArrowTypePtr entry = arrow::struct_(
        {arrow::field("key", parts[0]->type, false), arrow::field("value", parts[1]->type)});
    return Listed(AllValid(in), entries.offsets,
                  arrow::ArrayData::Make(entry, total, {nullptr}, parts, 0), Kind::kMap);
  };
  const ArrowTypePtr type = arrow::map(EntryType(keys->type).stored, EntryType(items->type).stored);
  return CallNested(pool, "transform_values", TypeFromArrow(*type),
                    {elements.entries(), keys, items}, kernel);
}

}  // namespace

const Expr* Quantified(ExprPool& pool, const Elements& elements, const Expr* test, bool decisive) {
  const auto kernel = [decisive](const Inputs& in) {
    const ElementValues& values = ValuesIn(*in[0]);
    const Bits deciding = values.Joined(decisive ? &Vector::True : &Vector::False);
    const Bits decided = values.entries().RowsWithAny(deciding);
    const Bits unknown = values.entries().RowsWithAny(values.Joined(&Vector::Null)) - decided;
    Vector out = Booleans(in[0]->valid - unknown, decisive ? decided : ~decided);
    values.PassFaults(&out, &deciding);
    return out;
  };
  return pool.Call(decisive ? "exists" : std::string(kForAllOp), Kind::kBoolean,
                   {elements.Each(test)}, kernel);
}

const Expr* Filtered(const Elements& elements, const Expr* test, Kind kind) {
  const auto kernel = [kind](const Inputs& in) {
    const Entries& entries = EntriesIn(*in[0]);
    const Bits kept = ValuesIn(*in[1]).Joined(&Vector::True);
    ChosenElements selection(entries);
    for (int64_t row = 0; row < entries.rows(); ++row) {
      for (int64_t at = entries.offsets[row]; at < entries.offsets[row + 1]; ++at) {
        if (kept[at]) selection.Add(row, at);
      }
      selection.EndRow();
    }
    Vector out = selection.Finish(in[0]->valid, kind);
    ValuesIn(*in[1]).PassFaults(&out);
    return out;
  };
  return elements.Select("filter", {elements.Each(test)}, kernel, kind);
}

const std::map<std::string, LambdaFunction, std::less<>>& LambdaFunctions() {
  const auto quantified = [](bool decisive) {
    return [decisive](const Nesting& nesting, const Elements& elements, const Expr* test) {
      return Quantified(nesting.pool, elements, test, decisive);
    };
  };
  static const std::map<std::string, LambdaFunction, std::less<>> kFunctions = {
      {"exists", {.bind = quantified(true)}},
      {"forall", {.bind = quantified(false)}},
      {"filter",
       {.takes_index = true,
        .bind = [](auto&, auto& elements, auto* test) { return Filtered(elements, test); }}},
      {"transform",
       {.takes_index = true,
        .takes_condition = false,
        .bind = [](auto&, auto& elements, auto* body) { return elements.Transform(body); }}},
      {"map_filter",
       {.of_map = true,
        .bind =
            [](auto&, auto& elements, auto* test) {
              RefuseJsonObject(elements);
              return Filtered(elements, test, Kind::kMap);
            }}},
      {"transform_values", {.of_map = true, .takes_condition = false, .bind = TransformValues}}};
  return kFunctions;
}

}  // namespace parshall
