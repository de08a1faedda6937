// Packed, each key is a byte that says whether it is present and then, if so, its value: a text
// after its 4-byte length, or a struct's fields in this same form.

#include "parshall/aggregate/key_codec.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <cstring>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/aggregate/order_key.h"
#include "parshall/base/strings.h"
#include "parshall/expr/arrow_vector.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/expr/to_arrow.h"

namespace parshall {
namespace {

ArrowTypePtr UnpackedType(const Type& type) {
  if (!type.is_opaque()) return TypeToArrow(type);
  if (!type.is(Kind::kStruct)) {
    TypeError(Concat("type error: ", type.ToString(), " cannot be grouped by or made DISTINCT"));
  }
  arrow::FieldVector fields;
  for (const Field& field : *type.fields) {
    fields.push_back(arrow::field(field.name, UnpackedType(field.type)));
  }
  return arrow::struct_(fields);
}

/// A value, or the presence of a struct.
struct Leaf {
  VectorPtr values;
  Layout layout;
};

VectorPtr Flat(const VectorPtr& values, Layout layout) {
  return values->dictionary ? std::make_shared<const Vector>(Flatten(values, layout)) : values;
}

void CollectLeaves(const VectorPtr& values, const Type& type, std::vector<Leaf>* leaves) {
  leaves->push_back({Flat(values, type.layout()), type.layout()});
  if (!type.is(Kind::kStruct)) return;
  for (size_t i = 0; i < type.fields->size(); ++i) {
    const Type& field = (*type.fields)[i].type;
    Vector child = FieldOf(*values, i);
    if (!field.is_opaque()) child = Decode(child, field);
    CollectLeaves(std::make_shared<const Vector>(std::move(child)), field, leaves);
  }
}

template <class T>
void Put(char*& at, const T& value) {
  if constexpr (std::is_same_v<T, Text>) {
    Put(at, static_cast<uint32_t>(value.size()));
    at = std::ranges::copy(value, at).out;
  } else if constexpr (std::is_same_v<T, double>) {
    Put(at, OrderKey(value));
  } else {
    std::memcpy(at, &value, sizeof(T));
    at += sizeof(T);
  }
}

/// A key may come from a kept state, so its lengths are not taken on trust.
Text TakeBytes(Text& rest, size_t size) {
  if (size > rest.size()) internal::DamagedBuffer();
  const Text taken(rest.data(), size);
  rest.remove_prefix(size);
  return taken;
}

template <class T>
T Get(Text& rest) {
  if constexpr (std::is_same_v<T, Text>) {
    return TakeBytes(rest, Get<uint32_t>(rest));
  } else if constexpr (std::is_same_v<T, double>) {
    return FromOrderKey(Get<int64_t>(rest));
  } else {
    return internal::Read<T>(rest);
  }
}

Vector PackLeaves(const std::vector<Leaf>& leaves, int64_t rows) {
  // Room for every value, present or not.
  size_t fixed = 0;
  std::vector<size_t> room(rows);
  for (const auto& [values, layout] : leaves) {
    fixed += 1 + WithLayout(layout, []<class T>(T) { return sizeof(T); });
    if (layout != Layout::kText) continue;
    const Text* texts = values->data<Text>();
    for (int64_t row = 0; row < rows; ++row) room[row] += texts[row].size();
  }
  size_t total = fixed * rows;
  for (const size_t bytes : room) total += bytes;

  Vector packed(Bits(rows, true));
  char* next = static_cast<char*>(packed.Reserve(static_cast<int64_t>(total)));
  std::vector<char*> ends(rows);
  for (int64_t row = 0; row < rows; ++row)
    ends[row] = std::exchange(next, next + fixed + room[row]);
  const std::vector<char*> starts = ends;
  for (const Leaf& leaf : leaves) {
    WithLayout(leaf.layout, [&]<class T>(T) {
      const Vector& values = *leaf.values;
      for (int64_t row = 0; row < rows; ++row) {
        char* at = ends[row];
        const bool present = values.valid[row];
        Put(at, present);
        if (present && leaf.layout != Layout::kOpaque) Put(at, values.at<T>(row));
        ends[row] = at;
      }
    });
  }
  Text* texts = packed.Allocate<Text>();
  for (int64_t row = 0; row < rows; ++row) texts[row] = Text(starts[row], ends[row]);
  return packed;
}

/// Reads one key from each row's position, and moves them past it.
ArrayPtr UnpackKey(const Type& type, const ArrowTypePtr& arrow_type, std::vector<Text>& at) {
  const int64_t rows = std::ssize(at);
  Vector out(Bits::From(rows, [&](int64_t row) { return Get<bool>(at[row]); }));
  if (type.is(Kind::kStruct)) {
    Arrays children;
    for (const Field& field : *type.fields) {
      const auto index = static_cast<int>(children.size());
      children.push_back(UnpackKey(field.type, arrow_type->field(index)->type(), at));
    }
    return arrow::ArrayData::Make(arrow_type, rows, {ToBitmap(out.valid)}, children);
  }
  WithLayout(type.layout(), [&]<class T>(T) {
    const auto value = [&](int64_t row) { return out.valid[row] ? Get<T>(at[row]) : T(); };
    if constexpr (std::is_same_v<T, bool>) {
      out.truth = Bits::From(rows, value);
    } else {
      T* values = out.Allocate<T>();
      for (int64_t row = 0; row < rows; ++row) values[row] = value(row);
    }
  });
  return ToArrow(out, type);
}

template <class From, class To>
Vector Map(const Vector& from, To (*convert)(From)) {
  Vector out(from.valid);
  std::transform(from.data<From>(), from.data<From>() + from.size(), out.Allocate<To>(), convert);
  return out;
}

}  // namespace

KeyCodec::KeyCodec(std::vector<Type> types) : types_(std::move(types)) {
  for (const Type& type : types_) arrow_types_.push_back(UnpackedType(type));
  const Layout only = types_.size() == 1 ? types_[0].layout() : Layout::kOpaque;
  const bool is_number = only == Layout::kInt64 || only == Layout::kDouble;
  is_plain_ = is_number || only == Layout::kText;
  packed_type_ = is_number || types_.empty() ? Kind::kBigInt : Kind::kBinary;
}

VectorPtr KeyCodec::Pack(const std::vector<VectorPtr>& keys, int64_t rows) const {
  if (keys.empty()) return std::make_shared<const Vector>(Repeat(int64_t{0}, packed_type_, rows));
  if (is_plain_ && !types_[0].is_floating()) return keys[0];
  if (is_plain_) {
    return std::make_shared<const Vector>(Map<double, int64_t>(
        *Flat(keys[0], Layout::kDouble), [](double value) { return OrderKey(value); }));
  }
  std::vector<Leaf> leaves;
  for (size_t i = 0; i < keys.size(); ++i) CollectLeaves(keys[i], types_[i], &leaves);
  return std::make_shared<const Vector>(PackLeaves(leaves, rows));
}

Arrays KeyCodec::Unpack(const Vector& packed) const {
  if (types_.empty()) return {};
  if (is_plain_ && !types_[0].is_floating()) return {ToArrow(packed, types_[0])};
  if (is_plain_) return {ToArrow(Map<int64_t, double>(packed, FromOrderKey), types_[0])};
  std::vector<Text> at(packed.data<Text>(), packed.data<Text>() + packed.size());
  Arrays keys;
  for (size_t i = 0; i < types_.size(); ++i)
    keys.push_back(UnpackKey(types_[i], arrow_types_[i], at));
  return keys;
}

VectorPtr SelectKeys(const VectorPtr& packed, const Type& type, const Bits& rows) {
  if (rows.All()) return packed;
  return DecodeFlat(Filter(ToArrow(*Flat(packed, type.layout()), type), rows), type);
}

}  // namespace parshall
