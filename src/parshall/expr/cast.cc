#include "parshall/expr/cast.h"

#include <algorithm>
#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/plain_cells.h"
#include "parshall/expr/functions/number_kernels.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/infinity.h"
#include "parshall/types/uuid.h"

namespace parshall {
namespace {

constexpr Failure kMalformed{"malformed text for a cast (TRY_CAST gives NULL instead)"};
constexpr Failure kCastOverflow{"overflow in a cast"};

Outcome<int64_t> FitInteger(Int128 value, const Type& to) {
  const auto narrow = static_cast<int64_t>(value);
  if (narrow != value || !to.Holds(narrow)) return kCastOverflow;
  return narrow;
}

Outcome<Int128> FitDecimal(std::optional<Int128> unscaled, const Type& to) {
  if (!unscaled || !FitsDigits(*unscaled, to.precision)) return kCastOverflow;
  return *unscaled;
}

double FitReal(double value, const Type& to) {
  return to.is(Kind::kFloat) ? static_cast<float>(value) : value;
}

Outcome<bool> TextToBoolean(Text text) {
  const std::string word = Lower(Trim(text));
  for (const Text yes : {"t", "true", "y", "yes", "1"}) {
    if (word == yes) return true;
  }
  for (const Text no : {"f", "false", "n", "no", "0"}) {
    if (word == no) return false;
  }
  return kMalformed;
}

Kernel FromText(const Type& to) {
  if (to.layout() == Layout::kText) return SameValues;
  if (to.is(Kind::kBoolean)) return RowKernel<bool, Text>(TextToBoolean);
  if (to.is_integer()) {
    return RowKernel<int64_t, Text>([to](Text text) -> Outcome<int64_t> {
      const std::optional<int64_t> value = ParseInteger(text);
      return value && to.Holds(*value) ? Outcome<int64_t>(*value) : kMalformed;
    });
  }
  if (to.is_floating()) {
    return RowKernel<double, Text>([to](Text text) -> Outcome<double> {
      text = Trim(text);
      const bool java_suffix = text.size() > 1 && Text("dDfF").find(text.back()) != Text::npos &&
                               !IsLetter(text[text.size() - 2]) && text[text.size() - 2] > ' ';
      const std::optional<double> value = ParseDouble(text.substr(0, text.size() - java_suffix));
      return value ? Outcome<double>(FitReal(*value, to)) : kMalformed;
    });
  }
  if (to.is(Kind::kDecimal)) {
    return RowKernel<Int128, Text>([to](Text text) {
      const std::optional<ExactNumber> number = ExactNumber::Parse(text);
      return number ? FitDecimal(number->Scaled(to.scale, Rounding::kHalfUp), to) : kMalformed;
    });
  }
  if (!to.is_datetime()) return {};
  return RowKernel<int64_t, Text>(
      [parse = to.is(Kind::kDate) ? ParseDate : ParseTimestamp](Text text) -> Outcome<int64_t> {
        return {parse(text, DateSyntax::kCast), kMalformed};
      });
}

Kernel ToText(const Type& from) {
  if (from.is_floating()) {
    return RowKernel<std::string, double>(
        [from](double value) { return FormatLikeJava(value, from.is(Kind::kFloat)); });
  }
  if (from.is_interval() || from.is_opaque()) return {};
  return [from](const Inputs& in) {
    return Produce<std::string>(in[0]->valid, [&](int64_t row) {
      return ToString(ToValue(ScalarAt(*in[0], from, row), from));
    });
  };
}

/// Booleans, integers, decimals and timestamps are all an integer and a scale.
template <class T>
Kernel FromScaled(int scale, Rounding to_whole, const Type& to) {
  if (to.is(Kind::kBoolean)) return RowKernel<bool, T>([](T value) { return value != 0; });
  if (to.is_floating()) {
    return RowKernel<double, T>(
        [=](T value) { return FitReal(DecimalToDouble(value, scale), to); });
  }
  if (to.is(Kind::kDecimal)) {
    return RowKernel<Int128, T>([=](T value) {
      return FitDecimal(Rescale(value, scale, to.scale, Rounding::kHalfUp), to);
    });
  }
  if (!to.is_integer() && !to.is(Kind::kTimestamp)) return {};
  return RowKernel<int64_t, T>([=](T value) {
    const std::optional<Int128> moved = Rescale(value, scale, to.is_integer() ? 0 : 6, to_whole);
    return moved ? FitInteger(*moved, to) : kCastOverflow;
  });
}

Kernel FromInteger(const Type& from, const Type& to) {
  if (to.is_integer() && to.kind >= from.kind) return SameValues;
  if (to.is(Kind::kDouble)) return IntegersToReals;
  if (to.is(Kind::kFloat)) {
    return TotalKernel<double, int64_t>([](int64_t value) { return static_cast<float>(value); });
  }
  return FromScaled<int64_t>(0, Rounding::kTowardZero, to);
}

Kernel FromReal(const Type& to) {
  if (to.is(Kind::kBoolean)) return TotalKernel<bool, double>([](double v) { return v != 0; });
  if (to.is_floating()) {
    return TotalKernel<double, double>([to](double value) { return FitReal(value, to); });
  }
  if (to.is(Kind::kDecimal)) {
    return RowKernel<Int128, double>([to](double value) -> Outcome<Int128> {
      if (!std::isfinite(value)) return std::nullopt;
      return FitDecimal(ExactNumber::OfDouble(value).Scaled(to.scale, Rounding::kHalfUp), to);
    });
  }
  if (!to.is_integer() && !to.is(Kind::kTimestamp)) return {};
  return RowKernel<int64_t, double>([to](double value) -> Outcome<int64_t> {
    if (!to.is_integer()) value *= kMicrosPerSecond;
    if (!(std::abs(value) <= 0x1p63)) return kCastOverflow;
    // Spark lets 2^63 through as the largest bigint.
    return FitInteger(std::min<Int128>(static_cast<Int128>(value), INT64_MAX), to);
  });
}

/// Empty if there is no such cast.
Kernel CastKernel(const Type& from, const Type& to) {
  if (from.is(Kind::kString)) return FromText(to);
  if (from.is(Kind::kBinary)) return to.is(Kind::kString) ? SameValues : Kernel();
  if (to.is(Kind::kString)) return ToText(from);
  if (from.is_integer()) return FromInteger(from, to);
  if (from.is_floating()) return FromReal(to);
  if (from.is(Kind::kDecimal)) return FromScaled<Int128>(from.scale, Rounding::kTowardZero, to);
  if (from.is(Kind::kBoolean) && to.is_number()) return FromScaled<bool>(0, Rounding::kFloor, to);
  if (from.is(Kind::kTimestamp) && to.is_number()) {
    return OfFiniteTimes(FromScaled<int64_t>(6, Rounding::kFloor, to), {from});
  }
  if (from.is(Kind::kTimestamp) && to.is(Kind::kDate)) {
    return TotalKernel<int64_t, int64_t>([](int64_t at) {
      if (IsInfinite(at, kInfiniteTime)) return at < 0 ? -kInfiniteDate : kInfiniteDate;
      return FloorDiv(at, kMicrosPerDay);
    });
  }
  if (from.is(Kind::kDate) && to.is(Kind::kTimestamp)) {
    return RowKernel<int64_t, int64_t>([](int64_t days) -> Outcome<int64_t> {
      if (IsInfinite(days, kInfiniteDate)) return days < 0 ? -kInfiniteTime : kInfiniteTime;
      return {ToMicros(days, 0), kCastOverflow};
    });
  }
  return from.is_duration() && to.is_duration() ? SameValues : Kernel();
}

bool IsTextCells(const Expr* value) { return IsCells(value) && value->type.is(Kind::kString); }

/// A cast to string gives the text as it is written, which is never ambiguous.
const Expr* ToCast(ExprPool& pool, const Expr* value, const Type& type) {
  if (!type.is(Kind::kString)) {
    value = AsPlainCells(pool, value);
    RequireValues(value);
    return value;
  }
  value = AsInFile(value);
  return value->type.problem ? pool.Call("as text", Kind::kString, {value}, SameValues) : value;
}

/// A constant that would lose its nanoseconds stays a cast, in which InNanos finds them again.
const Expr* KeepingText(ExprPool& pool, const Expr* text, const Expr* cast) {
  if (!cast->literal || !cast->type.is(Kind::kTimestamp)) return cast;
  const auto* written = std::get_if<std::string>(&*text->literal);
  if (written == nullptr || NanosPastMicros(*written) == 0) return cast;
  const auto kernel = [cast](const Inputs& in) {
    return Repeat(*cast->literal, cast->type, in[0]->size());
  };
  return pool.Add({.op = Op::kCast, .type = cast->type, .args = {text}, .kernel = kernel});
}

/// What an unknown extension type stores; anything else as it is.
const Expr* AsStored(ExprPool& pool, const Expr* value) {
  if (!IsUnknownExtension(value->type)) return value;
  return pool.Add(
      {.op = Op::kDecode, .type = TypeFromArrow(*StorageOf(*value->type.stored)), .args = {value}});
}

}  // namespace

const Expr* CastValues(ExprPool& pool, const Expr* value, const Type& type) {
  if (value->type.is(Kind::kNull)) return pool.Literal({}, type);
  value = AsStored(pool, value);
  if (value->type == type) return value;
  RequireValues(value);
  Kernel kernel = CastKernel(value->type, type);
  if (!kernel) TypeError(Concat("cannot cast ", Described(value->type), " to ", type.ToString()));
  return KeepingText(pool, value, pool.Call(Op::kCast, type, {value}, std::move(kernel)));
}

const Expr* Cast(ExprPool& pool, const Expr* value, const Type& type) {
  value = ToCast(pool, value, type);
  // Reading the text again is exact, and does not depend on how the column widens.
  const bool from_text = IsTextCells(value) || (value->type.is_number() && type.is_number());
  const auto reparsed = from_text ? ReparseCells(pool, value, type) : std::nullopt;
  return reparsed ? *reparsed : CastValues(pool, value, type);
}

const Expr* TryCast(ExprPool& pool, const Expr* value, const Type& type) {
  value = ToCast(pool, value, type);
  // The text decides, except that a fraction still truncates to an integer as a number does.
  if (!IsCells(value) || !value->type.is_number() || !type.is_integer()) value = Written(value);
  if (IsCells(value)) value = NullOnFailure(pool, value);
  const Expr* cast = Cast(pool, value, type);
  return cast == value ? cast : NullOnFailure(pool, cast);
}

const Expr* NullOnFailure(ExprPool& pool, const Expr* attempt) {
  const auto kernel = [attempt](const Inputs& in) {
    Vector out = SameValues(in);
    std::ranges::copy_if(in[0]->faults, std::back_inserter(out.faults),
                         [&](const Fault& fault) { return fault.origin != attempt; });
    return out;
  };
  return pool.Call("try", attempt->type, {attempt}, kernel, Calling::kLazy);
}

const Expr* Coerce(ExprPool& pool, const Expr* value, const Type& type) {
  value = AsPlainCells(pool, value);
  const Type& from = value->type;
  const bool allowed = from.is(Kind::kNull) || from.is(Kind::kString) || from.kind == type.kind ||
                       (type.is(Kind::kString) && !from.is_opaque()) ||
                       (from.is_number() && type.is_number()) ||
                       (from.is_datetime() && type.is_datetime());
  if (!allowed) {
    TypeError(Concat("type error: expected ", type.is_number() ? "a number" : type.ToString(),
                     ", but ", value->text, " is ", Described(from)));
  }
  return Cast(pool, value, type);
}

const Expr* CoerceToNumber(ExprPool& pool, const Expr* value) {
  if (IsTextCells(value) && value->provisional) {
    // Not parsed as a double outright: the plan must see that these may turn out to be integers.
    return pool.Call("number", Kind::kDouble, {value}, CellKernel(Kind::kDouble));
  }
  return value->type.is_number() ? value : Coerce(pool, value, Kind::kDouble);
}

Exprs CoerceAll(ExprPool& pool, Exprs values) {
  for (const Expr*& value : values) value = AsPlainCells(pool, value);
  const bool has_number =
      std::ranges::any_of(values, [](const Expr* value) { return value->type.is_number(); });
  const bool has_uuid =
      std::ranges::any_of(values, [](const Expr* value) { return IsUuid(value->type); });
  Type common;
  for (const Expr*& value : values) {
    if (has_uuid) value = BesideUuid(pool, value);
    if (has_number && IsTextCells(value)) value = CoerceToNumber(pool, value);
    const std::optional<Type> wider = CommonType(common, value->type);
    if (!wider && value->type.is_opaque()) {
      TypeError(Concat("type error: ", value->text, " is ", Described(value->type),
                       ", which cannot be compared or chosen between"));
    }
    if (!wider) {
      TypeError(Concat("type error: ", common.ToString(), " and ", value->type.ToString(),
                       " have no common type"));
    }
    common = *wider;
  }
  for (const Expr*& value : values) {
    // Cast would read cells again as the decimal, and so round a late fraction.
    const bool keep_cells = value->type == common || common.is(Kind::kDecimal);
    value = keep_cells ? CastValues(pool, value, common) : Cast(pool, value, common);
  }
  return values;
}

std::optional<std::string> ConstantText(const Expr* value, std::string_view what) {
  if (!value->literal || !(value->type.is(Kind::kString) || IsNull(*value->literal))) {
    TypeError(Concat(what, " must be a string constant"));
  }
  if (IsNull(*value->literal)) return std::nullopt;
  return std::get<std::string>(*value->literal);
}

const Expr* BesideUuid(ExprPool& pool, const Expr* value) {
  if (IsUuid(value->type) || value->type.layout() != Layout::kText) return value;
  const auto spell = [binary = value->type.is(Kind::kBinary)](Text given) {
    const std::optional<std::string> text = binary ? UuidOfBytes(given) : std::nullopt;
    return text ? *text : UuidSpelling(given).value_or(std::string(given));
  };
  return pool.Call("uuid", Kind::kString, {value}, RowKernel<std::string, Text>(spell));
}

}  // namespace parshall
