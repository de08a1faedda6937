#include "parshall/check/order/sorted_measure.h"

#include <arrow/type.h>

#include "parshall/types/to_arrow.h"

namespace parshall {

BatchPtr BatchToSort(Rows& rows, const KeyColumns& key, const Exprs& fields, bool counts_nulls) {
  Evaluator& evaluator = rows.evaluator();
  for (const Expr* arg : rows.args()) rows.Raise(*evaluator.Encoded(arg), rows.selected());
  Bits chosen = rows.selected();
  for (const Expr* field : fields) {
    if (!counts_nulls) chosen &= evaluator.Encoded(field)->valid;
  }
  const int64_t count = chosen.Count();
  std::vector<std::pair<const char*, ArrayPtr>> columns = {
      {"key",
       key.empty() ? NoKeys(count) : Chosen(*key.PackFlat(evaluator), key.packed_type(), chosen)}};
  for (const Expr* field : fields)
    columns.emplace_back("field", Chosen(evaluator.Flat(field), field->type, chosen));
  return BatchOf(columns);
}

bool HoldsRowsToSort(const arrow::Schema& saved, const KeyColumns& key, const Exprs& fields) {
  arrow::FieldVector columns = {
      arrow::field("key", key.empty() ? arrow::null() : TypeToArrow(key.packed_type()))};
  for (const Expr* field : fields)
    columns.push_back(arrow::field("field", TypeToArrow(field->type)));
  return saved.Equals(arrow::Schema(std::move(columns)));
}

}  // namespace parshall
