#include "parshall/check/kinds/zoned.h"

#include <arrow/type.h>

#include "parshall/expr/registry.h"

namespace parshall {

const Expr* IsZoned(ExprPool& pool, const Expr* column) {
  if (column->type.is(Kind::kString)) {
    return Apply(pool, "rlike",
                 {column, pool.Literal(std::string(R"(:[0-9.]+ *[-+A-Za-z])"), Kind::kString)});
  }
  const auto* stored = dynamic_cast<const arrow::TimestampType*>(column->type.stored.get());
  return pool.Literal(stored != nullptr && !stored->timezone().empty(), Kind::kBoolean);
}

}  // namespace parshall
