// In the binary field a number is its big-endian bytes with the sign turned. A text has 255 after
// each zero byte and ends in two of those zeros, so that none starts with another.

#include "parshall/check/order/sort_key.h"

#include <arrow/type.h>

#include <algorithm>

#include "parshall/aggregate/order_key.h"
#include "parshall/base/strings.h"
#include "parshall/check/keys/columns.h"
#include "parshall/check/keys/spelling.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

constexpr int kDigitsOfWord = 18;

/// A time or a duration that is not decoded.
bool IsHeldInNanos(const Type& type) {
  if (!type.is(Kind::kOther) || !type.stored) return false;
  const arrow::Type::type id = type.stored->id();
  return id == arrow::Type::TIME32 || id == arrow::Type::TIME64 || id == arrow::Type::TIMESTAMP ||
         id == arrow::Type::DURATION;
}

Layout SortedAs(const Type& type) {
  if (type.layout() == Layout::kText) return Layout::kText;
  const bool is_wide = type.is(Kind::kDecimal) && type.precision > kDigitsOfWord;
  return is_wide ? Layout::kInt128 : Layout::kInt64;
}

/// The column in the layout that SortedAs gives.
const Expr* InSortLayout(ExprPool& pool, const Expr* column) {
  const Type& type = column->type;
  const auto word = [&](const Kernel& kernel) {
    return pool.Call("sort word", Kind::kBigInt, {column}, kernel);
  };
  if (IsHeldInNanos(type)) return word([](const Inputs& in) { return DecodeNanos(*in[0]); });
  if (type.is_opaque()) {
    TypeError(Concat("type error: ", column->text, " is ", FullName(type), ", which has no order"));
  }
  if (SortedAs(type) != Layout::kInt64) return column;
  if (type.is_floating())
    return word(TotalKernel<int64_t, double>([](double value) { return OrderKey(value); }));
  if (type.is(Kind::kDecimal))
    return word(TotalKernel<int64_t, Int128>([](Int128 n) { return static_cast<int64_t>(n); }));
  return type.is(Kind::kBoolean) || type.is(Kind::kNull) ? Cast(pool, column, Kind::kBigInt)
                                                         : word(SameValues);
}

void AppendSortable(const Vector& values, Layout layout, int64_t row, std::string& bytes) {
  if (layout == Layout::kInt64) {
    bytes += SortableBytes(values.at<int64_t>(row));
  } else if (layout == Layout::kInt128) {
    const auto value = values.at<Int128>(row);
    bytes += SortableBytes(static_cast<int64_t>(value >> 64));
    bytes += SortableBytes(static_cast<int64_t>(value) ^ INT64_MIN);
  } else {
    for (const char byte : values.at<Text>(row)) {
      bytes += byte;
      if (byte == 0) bytes += '\xFF';
    }
    bytes.append(2, 0);
  }
}

Scalar TakeSortable(std::string_view& rest, const Type& type) {
  const auto skip = [&](size_t bytes) { rest.remove_prefix(std::min(bytes, rest.size())); };
  if (SortedAs(type) == Layout::kText) {
    std::string text;
    for (; !rest.empty() && !rest.starts_with(Text("\0\0", 2)); skip(rest[0] == 0 ? 2 : 1))
      text += rest[0];
    skip(2);
    return text;
  }
  const int64_t word = FromSortableBytes(rest);
  skip(8);
  if (SortedAs(type) == Layout::kInt128) {
    const auto low = static_cast<uint64_t>(FromSortableBytes(rest) ^ INT64_MIN);
    skip(8);
    return Int128{word} * (Int128{1} << 64) + low;
  }
  if (type.is_floating()) return FromOrderKey(word);
  if (type.is(Kind::kDecimal)) return Int128{word};
  return type.is(Kind::kBoolean) ? Scalar(word != 0) : Scalar(word);
}

std::string ShowSorted(const Scalar& value, const Expr* column) {
  if (IsHeldInNanos(column->type))
    return KeyColumns({column}, {""}).Values("=" + SortableBytes(std::get<int64_t>(value)))[0];
  if (column->op.IsAnyOf({Op::kTimeKey, Op::kDurationKey}))
    return NanosText(std::get<Int128>(value), column->op == Op::kDurationKey);
  return Display(value, column->type);
}

}  // namespace

SortKey::SortKey(ExprPool& pool, const Exprs& columns) : columns_(columns) {
  Exprs parts;
  std::vector<Layout> layouts;
  for (const Expr* column : columns) {
    parts.push_back(InSortLayout(pool, column));
    layouts.push_back(SortedAs(column->type));
  }
  if (layouts == std::vector{Layout::kInt64}) word_ = parts[0];
  bytes_ = pool.Call("sort bytes", Kind::kBinary, parts, [layouts](const Inputs& in) {
    Vector out(AllValid(in));
    Text* fields = out.Allocate<Text>();
    std::fill_n(fields, out.size(), Text());
    std::string bytes;
    out.valid.ForEach([&](int64_t row) {
      bytes.clear();
      for (size_t i = 0; i < in.size(); ++i) AppendSortable(*in[i], layouts[i], row, bytes);
      fields[row] = out.Keep(bytes);
    });
    return out;
  });
}

std::vector<Scalar> SortKey::Values(std::string_view bytes) const {
  std::vector<Scalar> values;
  values.reserve(columns_.size());
  for (const Expr* column : columns_) values.push_back(TakeSortable(bytes, column->type));
  return values;
}

std::string SortKey::Describe(std::string_view bytes, const std::vector<std::string>& names) const {
  std::vector<std::string> parts;
  for (const Scalar& value : Values(bytes)) {
    const Expr* column = columns_[parts.size()];
    parts.push_back(
        Concat(names.empty() ? "" : names[parts.size()] + " = ", ShowSorted(value, column)));
  }
  return Join(parts, ", ");
}

}  // namespace parshall
