// Structs, arrays and maps, as Arrow arrays and as JSON text.

#include "parshall/expr/functions/nested.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells/cells.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/text_traits.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

constexpr Failure kNotAnObject{"not a JSON object", true};

Vector Child(const Vector& parent, size_t index) {
  const arrow::ArrayData& array = *parent.array;
  return Wrap(array.child_data[index]->Slice(array.offset, array.length));
}

/// One of many files may lack the column, which then arrives as Arrow's null type.
bool HasNoRows(const Vector& nested) { return !nested.valid.Any(); }

Vector StructIsEmpty(const Inputs& in) {
  const Vector& parent = *in[0];
  Bits empty = parent.valid;
  // Stops at the first field after which no row is left without a value.
  for (size_t i = 0; empty.Any() && i < parent.array->child_data.size(); ++i) {
    empty -= Child(parent, i).valid;
  }
  return Booleans(parent.valid, std::move(empty));
}

Outcome<bool> JsonIsEmpty(Text json) {
  bool empty = true;
  const auto visit = [&](Text, const JsonValue& value) { empty &= value.kind == JsonKind::kNull; };
  if (!JsonScanner().Scan(json, JsonKind::kObject, visit)) return kNotAnObject;
  return empty;
}

const Expr* IsStructEmpty(ExprPool& pool, const Exprs& args) {
  const Expr* value = args[0];
  if (!value->type.is(Kind::kStruct)) {
    TypeError(
        Concat("type error: expected a struct, but ", value->text, " is ", Described(value->type)));
  }
  return pool.Call(Op::kIsStructEmpty, Kind::kBoolean, {Written(value)},
                   IsCells(value) ? RowKernel<bool, Text>(JsonIsEmpty) : StructIsEmpty);
}

Vector ListSizes(const Inputs& in) {
  return Produce<int64_t>(in[0]->valid,
                          [&](int64_t row) { return EntriesAt(*in[0]->array, row).second; });
}

Outcome<int64_t> JsonSize(Text json) {
  int64_t size = 0;
  if (JsonScanner().Scan(json, JsonKind::kArray, [&](Text, const JsonValue&) { ++size; })) {
    return size;
  }
  return Failure{"not a JSON array", true};
}

const Expr* Size(ExprPool& pool, const Exprs& args) {
  const Expr* value = args[0];
  if (value->type.is(Kind::kNull)) return pool.Literal({}, Kind::kInt);
  if (!value->type.is(Kind::kArray) && !value->type.is(Kind::kMap) &&
      !(value->provisional && value->type.is(Kind::kString)) &&
      !(IsCells(value) && TraitsOf(value->type).mixed)) {
    TypeError(Concat("type error: expected an array or a map, but ", value->text, " is ",
                     Described(value->type)));
  }
  return pool.Call("size", Kind::kInt, {Written(value)},
                   IsCells(value) ? RowKernel<int64_t, Text>(JsonSize) : ListSizes);
}

const Expr* NamedStruct(ExprPool& pool, const Exprs& args) {
  if (args.size() % 2 != 0) TypeError("named_struct takes a name and a value for each field");
  Exprs values;
  arrow::FieldVector fields;
  std::vector<Type> types;
  for (size_t i = 0; i < args.size(); i += 2) {
    const std::optional<std::string> name = ConstantText(args[i], "a field's name");
    if (!name) TypeError("a field's name cannot be NULL");
    types.push_back(values.emplace_back(args[i + 1])->type);
    fields.push_back(arrow::field(*name, TypeToArrow(types.back())));
  }
  const ArrowTypePtr type = arrow::struct_(fields);
  const auto kernel = [type, types](const Inputs& in) {
    Arrays children;
    for (size_t i = 0; i < in.size(); ++i) children.push_back(ToArrow(*in[i], types[i]));
    return Wrap(arrow::ArrayData::Make(type, in[0]->size(), {nullptr}, children, 0));
  };
  // Not pool.Call, which would fold constant fields into a literal, and there is none of a struct.
  return pool.Add({.op = "struct",
                   .type = TypeFromArrow(*type),
                   .args = values,
                   .kernel = kernel,
                   .calling = Calling::kSeesNulls});
}

}  // namespace

std::pair<int64_t, int64_t> EntriesAt(const arrow::ArrayData& lists, int64_t row) {
  switch (lists.type->id()) {
    case arrow::Type::FIXED_SIZE_LIST: {
      const int64_t size = static_cast<const arrow::FixedSizeListType&>(*lists.type).list_size();
      return {(lists.offset + row) * size, size};
    }
    case arrow::Type::LIST_VIEW:
      return {lists.GetValues<int32_t>(1)[row], lists.GetValues<int32_t>(2)[row]};
    case arrow::Type::LARGE_LIST_VIEW:
      return {lists.GetValues<int64_t>(1)[row], lists.GetValues<int64_t>(2)[row]};
    case arrow::Type::LARGE_LIST: {
      const int64_t* offsets = lists.GetValues<int64_t>(1) + row;
      return {offsets[0], offsets[1] - offsets[0]};
    }
    default: {
      const int32_t* offsets = lists.GetValues<int32_t>(1) + row;
      return {offsets[0], offsets[1] - offsets[0]};
    }
  }
}

Vector FieldOf(const Vector& parent, size_t index) {
  if (HasNoRows(parent))
    return Wrap(arrow::ArrayData::Make(arrow::null(), parent.size(), {nullptr}));
  Vector field = Child(parent, index);
  field.valid &= parent.valid;
  return field;
}

const Expr* StructField(ExprPool& pool, const Expr* parent, int index) {
  return pool.Call({Op::kField, {int64_t{index}}}, (*parent->type.fields)[index].type, {parent},
                   [index](const Inputs& in) { return FieldOf(*in[0], index); });
}

const Expr* JsonMember(ExprPool& pool, const Expr* cells, const std::string& name) {
  const auto member = [name](Text json) -> Outcome<std::string> {
    Outcome<std::string> found = std::nullopt;
    const auto visit = [&](Text key, const JsonValue& value) {
      if (key != name) return;
      found.value =
          value.kind == JsonKind::kNull ? std::nullopt : std::optional(std::string(value.text));
    };
    return JsonScanner().Scan(json, JsonKind::kObject, visit) ? found : kNotAnObject;
  };
  return pool.Call({Op::kMember, {name}}, Kind::kString, {Written(cells)},
                   RowKernel<std::string, Text>(member));
}

void AddNested(FunctionRegistry& registry) {
  registry.Add({"is_struct_empty"}, 1, 1, IsStructEmpty);
  registry.Add({"is_struct_non_empty"}, 1, 1, [](ExprPool& pool, const Exprs& args) {
    return Apply(pool, "not", {IsStructEmpty(pool, args)});
  });
  registry.Add({"named_struct"}, 2, kAnyNumber, NamedStruct);
  registry.Add({"size", "cardinality", "array_size"}, 1, 1, Size);
}

}  // namespace parshall
