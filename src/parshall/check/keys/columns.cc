#include "parshall/check/keys/columns.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/scalar.h>
#include <arrow/type.h>

#include <algorithm>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/check/keys/spelling.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

constexpr uint64_t kSignBit = uint64_t{1} << 63;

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

std::string KeyBytes(const Vector& packed, const Type& packed_type, int64_t row) {
  if (!packed.valid[row]) return {};
  if (packed_type.is(Kind::kBinary)) return Concat("=", packed.at<Text>(row));
  return "=" + SortableBytes(packed.at<int64_t>(row));
}

std::string SortableBytes(int64_t value) {
  const uint64_t bits = value ^ kSignBit;
  std::string bytes;
  for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(bits >> shift);
  return bytes;
}

int64_t FromSortableBytes(std::string_view bytes) {
  uint64_t bits = 0;
  for (const char byte : bytes.substr(0, 8)) bits = bits << 8 | static_cast<unsigned char>(byte);
  return static_cast<int64_t>(bits ^ kSignBit);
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

VectorPtr KeyColumns::PackArrays(const Arrays& columns) const {
  std::vector<VectorPtr> keys;
  keys.reserve(values_.size());
  for (const Expr* value : values_) {
    const ArrayPtr& column = columns[keys.size()];
    keys.push_back(value->type.is_opaque() ? std::make_shared<const Vector>(Wrap(column))
                                           : DecodeFlat(column, value->type));
  }
  return codec_.Pack(keys, columns[0]->length);
}

Arrays KeyColumns::Unpack(std::string_view bytes) const {
  Scalar packed;
  if (!bytes.empty() && packed_type().is(Kind::kBinary)) {
    packed = std::string(bytes.substr(1));
  } else if (!bytes.empty()) {
    packed = FromSortableBytes(bytes.substr(1));
  }
  return codec_.Unpack(Repeat(packed, packed_type(), 1));
}

std::vector<std::string> KeyColumns::Values(std::string_view bytes) const {
  std::vector<std::string> values;
  for (const ArrayPtr& column : Unpack(bytes))
    values.push_back(Show(column, values_[values.size()]));
  return values;
}

std::string KeyColumns::Describe(std::string_view bytes) const {
  std::vector<std::string> parts = Values(bytes);
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = Concat(names_[i], " = ", parts[i]);
  return Join(parts, ", ");
}

KeyColumns Joined(const KeyColumns& first, const KeyColumns& then) {
  Exprs values = first.values();
  std::vector<std::string> names = first.names();
  values.insert(values.end(), then.values().begin(), then.values().end());
  names.insert(names.end(), then.names().begin(), then.names().end());
  return {std::move(values), std::move(names)};
}

}  // namespace parshall
