#include "parshall/expr/nanoseconds.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>

#include "parshall/base/calendar.h"
#include "parshall/base/row_error.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

constexpr int64_t kNanosPerMicro = 1000;
constexpr const char* kBeyondNanos = "a time that 64 bits of nanoseconds cannot hold";

std::optional<arrow::TimeUnit::type> UnitOf(const arrow::DataType* type) {
  if (const auto* time = dynamic_cast<const arrow::TimestampType*>(type)) return time->unit();
  if (const auto* span = dynamic_cast<const arrow::DurationType*>(type)) return span->unit();
  if (const auto* clock = dynamic_cast<const arrow::TimeType*>(type)) return clock->unit();
  return std::nullopt;
}

bool IsTimeOrSpan(const Type& type) { return type.is(Kind::kTimestamp) || type.is_duration(); }

bool CountsNanos(const Type& type) {
  return IsTimeOrSpan(type) && UnitOf(type.stored.get()) == arrow::TimeUnit::NANO;
}

bool HasFieldOfNanos(const Type& type) {
  return type.fields && std::ranges::any_of(*type.fields, [](const Field& field) {
           return CountsNanos(field.type) || HasFieldOfNanos(field.type);
         });
}

/// The function that does to numbers what the node does to times; empty if there is none.
std::string FunctionOnNanos(const Expr* value) {
  if (!IsTimeOrSpan(value->type)) return {};
  if (value->op == Op::kCase) return "case when";
  using enum Op;
  return value->op.IsAnyOf({kAdd, kSubtract, kAbs, kNegative, kCoalesce, kGreatest, kLeast})
             ? value->op.name
             : "";
}

/// The integers of a wrapped array as they are stored, and their unit.
std::pair<VectorPtr, arrow::TimeUnit::type> StoredTicks(const Vector& wrapped) {
  const ArrayPtr ticks =
      Conform(WithValidity(wrapped), WithoutDictionaries(wrapped.array->type))->Copy();
  const arrow::TimeUnit::type unit = *UnitOf(ticks->type.get());
  ticks->type = ticks->type->byte_width() == 4 ? arrow::int32() : arrow::int64();
  return {DecodeFlat(ticks, Kind::kBigInt), unit};
}

/// Takes a column's microseconds and the wrapped column, which in some files may have no more.
Vector ColumnInNanos(const Inputs& in) {
  const Vector& micros = *in[0];
  Vector out(micros.valid);
  Int128* nanos = out.Allocate<Int128>();
  if (micros.valid.Any()) {
    const auto [ticks, unit] = StoredTicks(*in[1]);
    if (unit == arrow::TimeUnit::NANO) {
      std::copy_n(ticks->data<int64_t>(), out.size(), nanos);
      return out;
    }
  }
  std::transform(micros.data<int64_t>(), micros.data<int64_t>() + out.size(), nanos,
                 [](int64_t value) { return Int128{value} * kNanosPerMicro; });
  return out;
}

const Expr* LeafInNanos(ExprPool& pool, const Expr* value) {
  const Type type = Type::Decimal(28, 0);
  if (value->op == Op::kDecode && CountsNanos(value->type)) {
    return pool.Call("nanoseconds", type, {value, value->args[0]}, ColumnInNanos);
  }
  const bool is_parsed = (IsCells(value) || value->op == Op::kCast) && value->type.is_datetime() &&
                         value->args[0]->type.is(Kind::kString);
  if (is_parsed) {
    return pool.Call("nanoseconds", type, {value, value->args[0]},
                     RowKernel<Int128, int64_t, Text>([](int64_t micros, Text text) {
                       return Int128{micros} * kNanosPerMicro + NanosPastMicros(text);
                     }));
  }
  return pool.Call("nanoseconds", type, {value}, TotalKernel<Int128, int64_t>([](int64_t micros) {
                     return Int128{micros} * kNanosPerMicro;
                   }));
}

const Expr* NodeInNanos(ExprPool& pool, const Expr* value,
                        std::map<const Expr*, const Expr*>& done) {
  if (const auto known = done.find(value); known != done.end()) return known->second;
  const std::string function = FunctionOnNanos(value);
  if (function.empty()) return LeafInNanos(pool, value);
  Exprs args = value->args;
  for (const Expr*& arg : args) {
    if (IsTimeOrSpan(arg->type)) arg = NodeInNanos(pool, arg, done);
  }
  return done[value] = Apply(pool, function, args);
}

Vector SameArray(const Inputs& in) {
  Vector out(in[0]->valid);
  out.array = in[0]->array;
  return out;
}

}  // namespace

bool HasNanos(const Expr* value) {
  bool found = false;
  Walk({value}, [&](const Expr* expr) {
    found |= expr->op == Op::kDecode && CountsNanos(expr->type);
    found |= AreCellsOfNanos(expr);
    return !FunctionOnNanos(expr).empty();
  });
  return found;
}

const Expr* InNanos(ExprPool& pool, const Expr* value) {
  std::map<const Expr*, const Expr*> done;
  return NodeInNanos(pool, value, done);
}

const Expr* ExactKey(ExprPool& pool, const Expr* value) {
  const std::string op = "exact key";
  // The node does nothing, but a state must not take keys that were cut short for these.
  if (HasFieldOfNanos(value->type)) return pool.Call(op, value->type, {value}, SameArray);
  if (!HasNanos(value)) return value;
  if (value->op == Op::kDecode) {
    return pool.Call(op, KeepingNanos(value->type), {value->args[0]}, SameArray);
  }
  const ArrowTypePtr micros = TypeToArrow(value->type);
  const auto* time = dynamic_cast<const arrow::TimestampType*>(micros.get());
  Type type(Kind::kOther);
  type.stored = time != nullptr ? arrow::timestamp(arrow::TimeUnit::NANO, time->timezone())
                                : arrow::duration(arrow::TimeUnit::NANO);
  const Kernel narrow = RowKernel<int64_t, Int128>([](Int128 nanos) -> Outcome<int64_t> {
    if (nanos != static_cast<int64_t>(nanos)) return Failure{kBeyondNanos};
    return static_cast<int64_t>(nanos);
  });
  return pool.Call(op, type, {InNanos(pool, value)}, [narrow, type](const Inputs& in) {
    Vector out = narrow(in);
    out.array = ToArrow(out, Kind::kBigInt);
    out.array->type = type.stored;
    return out;
  });
}

Type KeepingNanos(const Type& type) {
  Type kept = type;
  if (CountsNanos(type)) kept.kind = Kind::kOther;
  return kept;
}

Vector DecodeNanos(const Vector& wrapped) {
  if (!wrapped.valid.Any()) return Repeat({}, Kind::kBigInt, wrapped.size());
  const auto [ticks, unit] = StoredTicks(wrapped);
  Vector out(ticks->valid);
  out.values = ticks->values;
  out.owners = {ticks};
  if (unit == arrow::TimeUnit::NANO) return out;
  constexpr std::array<int64_t, 3> kNanosInUnit = {1'000'000'000, 1'000'000, kNanosPerMicro};
  auto* nanos = out.Allocate<int64_t>();
  for (int64_t row = 0; row < out.size(); ++row) {
    if (__builtin_mul_overflow(ticks->data<int64_t>()[row], kNanosInUnit[unit], &nanos[row]) &&
        out.valid[row]) {
      throw RowError(0,
                     Concat("a key is in nanoseconds in one file, and another has ", kBeyondNanos));
    }
  }
  return out;
}

int64_t NanosPastMicros(Text timestamp) {
  const size_t point = timestamp.find('.');
  if (point == Text::npos) return 0;
  const Text fraction = timestamp.substr(point + 1);
  const size_t digits = std::min(fraction.find_first_not_of("0123456789"), fraction.size());
  int64_t nanos = 0;
  for (size_t at = 6; at < 9; ++at) nanos = nanos * 10 + (at < digits ? fraction[at] - '0' : 0);
  return nanos;
}

std::string FormatNanos(int64_t micros, int64_t nanos) {
  if (nanos == 0) return FormatTimestamp(micros);
  const int64_t fraction = FloorMod(micros, kMicrosPerSecond);
  const std::string text = Concat(FormatTimestamp(micros - fraction), ".",
                                  ZeroPadded(fraction * kNanosPerMicro + nanos, 9));
  return text.substr(0, text.find_last_not_of('0') + 1);
}

}  // namespace parshall
