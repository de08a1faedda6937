#include "parshall/expr/wrapped_times.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <cstring>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

using CalendarInterval = arrow::MonthDayNanoIntervalType::MonthDayNanos;

constexpr const char* kReadsWrappedTime = "time in micros";

bool IsStoredAs(const Type& type, arrow::Type::type id) {
  return type.stored && type.stored->id() == id;
}

ArrayPtr PlainArrayOf(const Vector& wrapped) {
  return Conform(WithValidity(wrapped), WithoutDictionaries(wrapped.array->type));
}

CalendarInterval IntervalAt(const arrow::ArrayData& array, int64_t row) {
  CalendarInterval one{};
  std::memcpy(&one, array.buffers[1]->data() + (array.offset + row) * sizeof one, sizeof one);
  return one;
}

Vector NanosOfDay(const Inputs& in) {
  const Vector nanos = DecodeNanos(*in[0]);
  return TotalKernel<Int128, int64_t>([](int64_t count) { return count; })({&nanos});
}

Vector NanosOfIntervals(const Inputs& in) {
  const ArrayPtr array = in[0]->valid.Any() ? PlainArrayOf(*in[0]) : nullptr;
  return Produce<Int128>(in[0]->valid, [&](int64_t row) -> Outcome<Int128> {
    const CalendarInterval one = IntervalAt(*array, row);
    if (one.months != 0) return Failure{"an interval of months, which has no fixed length,"};
    return Int128{one.days} * kMicrosPerDay * 1000 + one.nanoseconds;
  });
}

}  // namespace

bool IsTimeOfDay(const Type& type) {
  return IsStoredAs(type, arrow::Type::TIME32) || IsStoredAs(type, arrow::Type::TIME64);
}

bool IsWrappedTime(const Type& type) {
  return IsTimeOfDay(type) || IsStoredAs(type, arrow::Type::INTERVAL_MONTH_DAY_NANO);
}

const Expr* WrappedTimeInMicros(ExprPool& pool, const Expr* wrapped) {
  return pool.Call(kReadsWrappedTime, FineMicros(), {wrapped},
                   IsTimeOfDay(wrapped->type) ? NanosOfDay : NanosOfIntervals);
}

const Expr* WrappedTimeOf(const Expr* expr) {
  return expr->op.name == kReadsWrappedTime ? expr->args[0] : nullptr;
}

std::string DisplayAt(const Vector& vector, const Type& type, int64_t row) {
  if (!IsWrappedTime(type) || !vector.valid[row]) return Display(ScalarAt(vector, type, row), type);
  const Vector one = Wrap(vector.array->Slice(row, 1));
  if (IsTimeOfDay(type)) {
    const int64_t nanos = DecodeNanos(one).at<int64_t>(0);
    const std::string moment = FormatNanos(FloorDiv(nanos, 1000), FloorMod(nanos, 1000));
    const bool is_in_day = nanos >= 0 && nanos < kMicrosPerDay * 1000;
    return is_in_day ? moment.substr(moment.find(' ') + 1) : FormatDuration(nanos / 1000);
  }
  const auto [months, days, nanos] = IntervalAt(*PlainArrayOf(one), 0);
  const Int128 micros = Int128{days} * kMicrosPerDay + nanos / 1000;
  return Concat(months == 0 ? "" : Counted(months, "month") + " ",
                micros == static_cast<int64_t>(micros)
                    ? FormatDuration(static_cast<int64_t>(micros))
                    : Counted(days, "day"));
}

}  // namespace parshall
