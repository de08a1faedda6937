#include "parshall/aggregate/functions/quantile_sketch.h"

#include "parshall/aggregate/functions/registry.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"

namespace parshall {
namespace {

template <class T>
AggregateCall Bind(const Expr* value, double share, size_t capacity) {
  return MakeCall(Concat("quantile sketch (levels of ", std::to_string(capacity), ")"),
                  QuantileSketch<T>{capacity}, {value}, value->type,
                  [share](const auto& state) { return QuantileSketch<T>::Finish(state, share); });
}

}  // namespace

AggregateCall BindQuantileSketch(ExprPool& pool, const std::string& /*name*/, const Exprs& args) {
  const bool temporal = args[0]->type.is_datetime() || args[0]->type.is_interval();
  const Expr* value = temporal ? args[0] : CoerceToNumber(pool, args[0]);
  const double share = ConstantNumber(args[1], "the percentage", 0, 1);
  const double accuracy = args.size() > 2 ? ConstantNumber(args[2], "the accuracy", 1, 1e6) : 1e4;
  const auto capacity = static_cast<size_t>(5 * accuracy);
  if (value->type.is_floating()) return Bind<double>(value, share, capacity);
  if (value->type.is(Kind::kDecimal)) return Bind<Int128>(value, share, capacity);
  return Bind<int64_t>(value, share, capacity);
}

}  // namespace parshall
