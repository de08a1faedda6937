#include "parshall/check/keys/columns.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/extension_type.h>
#include <arrow/scalar.h>
#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/arrow_status.h"
#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/text_traits.h"

namespace parshall {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

/// A Respell gives nothing for a cell that stays as it is.
using Respell = std::optional<std::string> (*)(Text);

template <bool kKeepCodes>
std::optional<std::string> RespellNumber(Text cell) {
  const Text digits = cell.substr(cell.starts_with('-') ? 1 : 0);
  if (!digits.starts_with('0') && std::ranges::all_of(digits, IsDigit)) return std::nullopt;
  if (kKeepCodes && IsCode(cell)) return std::nullopt;
  const std::optional<ExactNumber> number = ExactNumber::Parse(cell);
  if (!number) return std::nullopt;
  for (int scale = 0; scale <= kMaxDigits; ++scale) {
    const Int128 unscaled = number->Scaled(scale, Rounding::kFloor);
    if (ExactNumber::OfDecimal(unscaled, scale) == *number) return FormatDecimal(unscaled, scale);
  }
  return number->ToString();
}

template <bool kMidnightIsDate>
std::optional<std::string> RespellTime(Text cell) {
  const std::optional<int64_t> time = ParseTimestamp(cell, DateSyntax::kStrict);
  if (!time) return std::nullopt;
  const int64_t nanos = NanosPastMicros(cell);
  const bool is_date = kMidnightIsDate && nanos == 0 && *time % kMicrosPerDay == 0;
  return is_date ? FormatDate(*time / kMicrosPerDay) : FormatNanos(*time, nanos);
}

std::optional<std::string> RespellTruth(Text cell) {
  if (ShapeOf(cell) != CellShape::kBoolean) return std::nullopt;
  return Lower(Trim(cell));
}

/// Text as it is compared with values of `type`.
const Expr* OneSpelling(ExprPool& pool, const Expr* text, const Type& type, bool keep_codes) {
  std::pair<std::string, Respell> how = {"of truth", RespellTruth};
  if (keep_codes && TraitsOf(type).codes && !type.is(Kind::kString) && !type.is_opaque()) {
    return pool.Call({Op::kOneSpelling, {std::string("as written")}}, Kind::kString, {text},
                     SameValues);
  }
  if (type.is_datetime()) {
    how = {"of times", RespellTime<true>};
  } else if (type.is_number()) {
    how = {keep_codes ? "of codes" : "of numbers",
           keep_codes ? RespellNumber<true> : RespellNumber<false>};
  } else if (!type.is(Kind::kBoolean)) {
    return text;
  }
  return pool.Call({Op::kOneSpelling, {how.first}}, Kind::kString, {text},
                   [respell = how.second](const Inputs& in) {
                     Vector out(in[0]->valid);
                     Text* cells = out.Allocate<Text>();
                     std::copy_n(in[0]->data<Text>(), out.size(), cells);
                     out.valid.ForEach([&](int64_t row) {
                       if (const auto spelt = respell(cells[row])) cells[row] = out.Keep(*spelt);
                     });
                     return out;
                   });
}

std::string NanosText(Int128 nanos, bool is_duration) {
  if (is_duration) return FormatDecimal(nanos, 9) + " seconds";
  const Int128 micros = Divide(nanos, 1000, Rounding::kFloor);
  return FormatNanos(static_cast<int64_t>(micros), static_cast<int64_t>(nanos - micros * 1000));
}

/// Text or a timestamp, where one of two sides is text and the other has nanoseconds.
const Expr* AsTextOfNanos(ExprPool& pool, const Expr* side) {
  const Operation op(Op::kOneSpelling, {std::string("of nanoseconds")});
  if (HasNanos(side) && !IsCells(side)) {
    return pool.Call(
        op, Kind::kString, {InNanos(pool, side)},
        RowKernel<std::string, Int128>([](Int128 at) { return NanosText(at, false); }));
  }
  return pool.Call(op, Kind::kString, {Written(side)}, RowKernel<std::string, Text>([](Text cell) {
                     return RespellTime<false>(cell).value_or(std::string(cell));
                   }));
}

/// Where only one of two sides has nanoseconds, the other may be beyond what 64 bits of them hold.
const Expr* AsWideNanos(ExprPool& pool, const Expr* side) {
  const Expr* nanos = InNanos(pool, side);
  return pool.Call(side->type.is_duration() ? Op::kDurationKey : Op::kTimeKey, nanos->type, {nanos},
                   SameValues);
}

/// Equal for two types whose equal values are packed alike.
std::string KeyShape(const Type& declared) {
  const Type type = KeepingNanos(declared);
  if (type.is_integer()) return "integer";
  if (type.is_floating()) return "real";
  if (type.is(Kind::kDecimal)) return Concat("decimal ", std::to_string(type.scale));
  if (!type.is_opaque()) return type.ToString();
  if (type.is(Kind::kOther)) {
    const auto* extension = dynamic_cast<const arrow::ExtensionType*>(type.stored.get());
    if (extension != nullptr) return Concat(extension->extension_name(), extension->Serialize());
    return declared.is(Kind::kOther) ? Described(type) : "nanoseconds " + declared.ToString();
  }
  if (!type.fields) return Concat(type.ToString(), "<", KeyShape(EntryType(type)), ">");
  std::vector<std::string> parts;
  for (const Field& field : *type.fields) {
    parts.push_back(Concat(Lower(field.name), ":", KeyShape(field.type)));
  }
  return Concat("<", Join(parts, ","), ">");
}

KeyCodec CodecOf(const Exprs& values) {
  for (const Expr* value : values) {
    try {
      static_cast<void>(KeyCodec({value->type}));
    } catch (const Error&) {
      TypeError(Concat("type error: ", value->text, " is ", FullName(value->type),
                       ", which cannot be a key"));
    }
  }
  return KeyCodec(TypesOf(values));
}

std::string ShowNested(const ArrayPtr& one, const Type& declared) {
  const Type type = KeepingNanos(declared);
  const Vector wrapped = Wrap(one);
  if (!type.is_opaque() || !wrapped.valid[0]) {
    return Display(ScalarAt(type.is_opaque() ? wrapped : *DecodeFlat(one, type), type, 0), type);
  }
  if (type.is(Kind::kOther)) {
    const arrow::Type::type id = type.stored->id();
    if (id == arrow::Type::EXTENSION) {
      return ShowNested(wrapped.array, TypeFromArrow(*wrapped.array->type));
    }
    if (id != arrow::Type::TIMESTAMP && id != arrow::Type::DURATION) {
      return Unwrap(arrow::MakeArray(wrapped.array)->GetScalar(0))->ToString();
    }
    return NanosText(DecodeNanos(wrapped).at<int64_t>(0), id == arrow::Type::DURATION);
  }
  std::vector<std::string> parts;
  if (type.fields) {
    for (const Field& field : *type.fields) {
      const std::string value = ShowNested(FieldOf(wrapped, parts.size()).array, field.type);
      parts.push_back(Concat(field.name, ": ", value));
    }
    return Concat("{", Join(parts, ", "), "}");
  }
  constexpr int64_t kShown = 10;
  const auto [start, size] = EntriesAt(*one, 0);
  for (int64_t i = 0; i < std::min(size, kShown); ++i) {
    parts.push_back(ShowNested(one->child_data[0]->Slice(start + i, 1), EntryType(type)));
  }
  return Concat("[", Join(parts, ", "), size > kShown ? ", ...]" : "]");
}

std::string Show(const ArrayPtr& one, const Expr* column) {
  if (column->type.is_opaque()) return ShowNested(one, column->type);
  const Scalar value = ScalarAt(*DecodeFlat(one, column->type), column->type, 0);
  if (!IsNull(value) && column->op.IsAnyOf({Op::kTimeKey, Op::kDurationKey})) {
    return NanosText(std::get<Int128>(value), column->op == Op::kDurationKey);
  }
  const auto* text = std::get_if<std::string>(&value);
  // As a typed file would show it.
  const bool bare = text != nullptr && column->op == Op::kOneSpelling && Trim(*text) == *text &&
                    ShapeOf(*text) < CellShape::kPlaceholder;
  return bare ? *text : Display(value, column->type);
}

}  // namespace

const Expr* AsKey(ExprPool& pool, const Expr* column) {
  return column->op == Op::kGuessedCells
             ? OneSpelling(pool, PresentKey(pool, column), column->type, true)
             : ExactKey(pool, column);
}

std::pair<const Expr*, const Expr*> AsMatchingKeys(ExprPool& pool, const Expr* column,
                                                   ExprPool& other_pool, const Expr* other) {
  const auto is_text = [](const Expr* side) { return Written(side)->type.is(Kind::kString); };
  const auto refuse = [&] {
    TypeError(Concat("type error: ", column->text, " is ", FullName(column->type), ", and ",
                     other->text, " in the other table is ", FullName(other->type)));
  };
  if (!is_text(column) && !is_text(other)) {
    const bool nanos = HasNanos(column) || HasNanos(other);
    if ((nanos || column->type.is_opaque()) && KeyShape(column->type) == KeyShape(other->type)) {
      return {ExactKey(pool, column), ExactKey(other_pool, other)};
    }
    const std::optional<Type> common = CommonType(column->type, other->type);
    if (!common) refuse();
    column = Cast(pool, column, *common);
    other = Cast(other_pool, other, *common);
    if (!nanos) return {column, other};
    return {AsWideNanos(pool, column), AsWideNanos(other_pool, other)};
  }
  if (Written(column)->type.is_opaque() || Written(other)->type.is_opaque()) refuse();
  if (IsUuid(column->type) || IsUuid(other->type)) {
    if (Written(column)->type.layout() != Written(other)->type.layout()) refuse();
    return {BesideUuid(pool, Written(column)), BesideUuid(other_pool, Written(other))};
  }
  if (const Expr* typed = is_text(column) ? other : column;
      typed->type.is_datetime() && HasNanos(typed) && !IsCells(typed)) {
    return {AsTextOfNanos(pool, column), AsTextOfNanos(other_pool, other)};
  }
  // A side with a type says what the text means. Between two texts, so does a guess on both.
  const bool typed = !is_text(column) || !is_text(other);
  Type meaning = is_text(column) ? other->type : column->type;
  if (!typed && column->type.is(Kind::kString)) meaning = Kind::kString;
  const TextTraits ours = TraitsOf(column->type);
  const TextTraits theirs = TraitsOf(other->type);
  // JSON has no other way to hold a time than in quotes.
  meaning = Guessed(meaning, {.codes = meaning.is_datetime() ? ours.codes && theirs.codes
                                                             : ours.codes || theirs.codes});
  if (!other->type.is(Kind::kString)) RequireValues(column);
  if (!column->type.is(Kind::kString)) RequireValues(other);
  // Where both sides have the same open marks, either reading finds the same keys.
  const bool by_value = meaning.is_number() && (typed || ours.marks != theirs.marks);
  const auto key = [&](ExprPool& own, const Expr* side) {
    const Expr* text = by_value ? Written(side) : WrittenAsKey(side);
    return OneSpelling(own, Cast(own, text, Kind::kString), meaning, !typed);
  };
  return {key(pool, column), key(other_pool, other)};
}

std::string KeyBytes(const Vector& packed, const Type& packed_type, int64_t row) {
  if (!packed.valid[row]) return {};
  if (packed_type.is(Kind::kBinary)) return Concat("=", packed.at<Text>(row));
  const uint64_t bits = packed.at<int64_t>(row) ^ kSignBit;
  std::string bytes = "=";
  for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(bits >> shift);
  return bytes;
}

KeyColumns::KeyColumns(Exprs values, std::vector<std::string> names)
    : values_(std::move(values)), names_(std::move(names)), codec_(CodecOf(values_)) {}

VectorPtr KeyColumns::Pack(Evaluator& evaluator) const {
  std::vector<VectorPtr> keys;
  keys.reserve(values_.size());
  for (const Expr* value : values_) keys.push_back(evaluator.Encoded(value));
  return codec_.Pack(keys, evaluator.rows());
}

VectorPtr KeyColumns::PackFlat(Evaluator& evaluator) const {
  const VectorPtr packed = Pack(evaluator);
  return packed->dictionary
             ? std::make_shared<const Vector>(Flatten(packed, packed_type().layout()))
             : packed;
}

Bits KeyColumns::Present(Evaluator& evaluator) const {
  Bits present(evaluator.rows(), true);
  for (const Expr* value : values_) present &= evaluator.Encoded(value)->valid;
  return present;
}

std::string KeyColumns::Describe(std::string_view bytes) const {
  Scalar packed;
  if (!bytes.empty() && packed_type().is(Kind::kBinary)) {
    packed = std::string(bytes.substr(1));
  } else if (!bytes.empty()) {
    uint64_t bits = 0;
    for (const char byte : bytes.substr(1)) bits = bits << 8 | static_cast<unsigned char>(byte);
    packed = static_cast<int64_t>(bits ^ kSignBit);
  }
  const Vector one = Repeat(packed, packed_type(), 1);
  const Arrays columns = codec_.Unpack(one);
  std::vector<std::string> parts;
  parts.reserve(columns.size());
  for (size_t i = 0; i < columns.size(); ++i)
    parts.push_back(Concat(names_[i], " = ", Show(columns[i], values_[i])));
  return Join(parts, ", ");
}

}  // namespace parshall
