#include "parshall/source/files/merged_column.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <utility>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/source/source_wrapper.h"
#include "parshall/source/unreadable.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/extra_columns.h"
#include "parshall/types/lower_name.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// For each field of a file's struct, its place among `known`, or -1. A name that differs in case
/// will do, unless the file has that name too.
std::vector<int> PlacesAmong(const arrow::FieldVector& known, const arrow::FieldVector& own) {
  std::vector<int> places(own.size(), -1);
  std::vector<bool> taken(known.size());
  for (const bool exactly : {true, false}) {
    int first_free = 0;
    for (size_t i = 0; i < own.size(); ++i) {
      while (first_free < std::ssize(known) && taken[first_free]) ++first_free;
      for (int k = first_free; places[i] < 0 && k < std::ssize(known); ++k) {
        const std::string& name = known[k]->name();
        if (taken[k]) continue;
        if (exactly ? name != own[i]->name() : LowerName(name) != LowerName(own[i]->name()))
          continue;
        places[i] = k;
        taken[k] = true;
      }
    }
  }
  return places;
}

/// These give null if no type holds the values of both.
ArrowTypePtr Merged(const ArrowTypePtr& a, const ArrowTypePtr& b);

ArrowTypePtr MergedStructs(const arrow::DataType& a, const arrow::DataType& b) {
  arrow::FieldVector fields = a.fields();
  const std::vector<int> places = PlacesAmong(fields, b.fields());
  for (int i = 0; i < b.num_fields(); ++i) {
    if (places[i] < 0) {
      fields.push_back(b.field(i));
      continue;
    }
    const ArrowTypePtr type = Merged(fields[places[i]]->type(), b.field(i)->type());
    if (!type) return nullptr;
    fields[places[i]] = fields[places[i]]->WithType(type);
  }
  for (auto& field : fields) field = field->WithNullable(true);
  return arrow::struct_(fields);
}

ArrowTypePtr MergedMaps(const arrow::MapType& a, const arrow::MapType& b) {
  const ArrowTypePtr key = Merged(a.key_type(), b.key_type());
  const ArrowTypePtr item = Merged(a.item_type(), b.item_type());
  return key && item ? arrow::map(key, item) : nullptr;
}

ArrowTypePtr MergedLists(const ArrowTypePtr& a, const ArrowTypePtr& b) {
  const ArrowTypePtr element = Merged(a->field(0)->type(), b->field(0)->type());
  if (!element) return nullptr;
  const arrow::FieldVector fields = {arrow::field(a->field(0)->name(), element)};
  if (WithFields(a, fields)->Equals(*WithFields(b, fields))) return WithFields(a, fields);
  return arrow::large_list(fields[0]);
}

ArrowTypePtr MergedDecimals(const Type& a, const Type& b) {
  const int scale = std::max(a.scale, b.scale);
  const int precision = std::max(a.precision - a.scale, b.precision - b.scale) + scale;
  return precision <= kMaxDigits ? arrow::decimal128(precision, scale) : nullptr;
}

ArrowTypePtr MergedTimestamps(const arrow::TimestampType& a, const arrow::TimestampType& b) {
  return arrow::timestamp(std::max(a.unit(), b.unit()),
                          a.timezone().empty() ? b.timezone() : a.timezone());
}

template <class T>
const T& StoredAsThe(const Type& type) {
  return static_cast<const T&>(*type.stored);
}

ArrowTypePtr Merged(const ArrowTypePtr& a, const ArrowTypePtr& b) {
  if (a->Equals(*b)) return a;
  const Type x = TypeFromArrow(*a);
  const Type y = TypeFromArrow(*b);
  if (x.is(Kind::kNull) || y.is(Kind::kNull)) return x.is(Kind::kNull) ? y.stored : x.stored;
  if (IsUuid(x) && MayHoldUuids(*y.stored)) return x.stored;
  if (IsUuid(y) && MayHoldUuids(*x.stored)) return y.stored;
  const bool integers = x.is_integer() && y.is_integer();
  if (x.is_exact_number() && y.is_exact_number() && !integers) {
    return MergedDecimals(AsDecimal(x), AsDecimal(y));
  }
  if (x.kind != y.kind && !integers && !(x.is_floating() && y.is_floating())) return nullptr;
  if (x.is(Kind::kStruct)) return MergedStructs(*x.stored, *y.stored);
  if (x.is(Kind::kArray)) return MergedLists(x.stored, y.stored);
  if (x.is(Kind::kMap)) {
    return MergedMaps(StoredAsThe<arrow::MapType>(x), StoredAsThe<arrow::MapType>(y));
  }
  if (x.is(Kind::kTimestamp)) {
    return MergedTimestamps(StoredAsThe<arrow::TimestampType>(x),
                            StoredAsThe<arrow::TimestampType>(y));
  }
  const auto promoted =
      arrow::field("", x.stored)
          ->MergeWith(arrow::field("", y.stored), arrow::Field::MergeOptions::Permissive());
  if (promoted.ok()) return (*promoted)->type();
  return x.is(Kind::kOther) ? nullptr : TypeToArrow(x.kind > y.kind ? x : y);
}

ArrayPtr InMergedShape(const ArrayPtr& array, const Type& type, bool by_position = false);

/// Whether it lacks what a Projection does not need, and is otherwise as the type has it. Comparing
/// the types themselves would take longer than reading one field of the struct.
bool IsProjectionOf(const arrow::ArrayData& array, const Type& type) {
  if (array.type->id() != arrow::Type::STRUCT || !type.is(Kind::kStruct) ||
      array.child_data.size() != type.fields->size())
    return false;
  bool lacks_some = false;
  for (int i = 0; i < array.type->num_fields(); ++i) {
    const ArrayPtr& child = array.child_data[i];
    const Field& field = (*type.fields)[i];
    if (array.type->field(i)->name() != field.name) return false;
    if (child->type->id() == arrow::Type::STRUCT || InMergedShape(child, field.type) != child)
      return false;
    lacks_some |= child->type->id() == arrow::Type::NA;
  }
  return lacks_some;
}

/// Values keep their own width and layout, as they decode alike.
ArrayPtr InMergedShape(const ArrayPtr& array, const Type& type, bool by_position) {
  // Nulls and booleans also stand for what a Projection does not need.
  const arrow::Type::type id = array->type->id();
  if (id == arrow::Type::NA || id == arrow::Type::BOOL || IsProjectionOf(*array, type) ||
      array->type->Equals(*type.stored))
    return array;
  if (type.is(Kind::kString) && !IsUuid(type)) {
    const Type own = TypeFromArrow(*array->type);
    const bool of_uuids = IsUuid(own) || MayHoldUuids(*own.stored);
    return of_uuids ? ToArrow(*DecodeFlat(array, Kind::kString), Kind::kString) : array;
  }
  if (!type.is_opaque() || type.is(Kind::kOther)) return array;
  const ArrayPtr own = Wrap(array).array;
  ArrayPtr shaped = own->Copy();
  arrow::FieldVector fields = own->type->fields();
  if (!type.is(Kind::kStruct)) {
    shaped->child_data[0] = InMergedShape(own->child_data[0], EntryType(type), type.is(Kind::kMap));
  } else if (by_position) {
    for (size_t i = 0; i < fields.size(); ++i) {
      shaped->child_data[i] = InMergedShape(own->child_data[i], (*type.fields)[i].type);
    }
  } else {
    fields = type.stored->fields();
    const std::vector<int> places = PlacesAmong(fields, own->type->fields());
    shaped->child_data.assign(fields.size(), nullptr);
    for (size_t i = 0; i < places.size(); ++i) {
      if (places[i] < 0) throw Error(ErrorKind::kData, "a file has changed since it was opened");
      shaped->child_data[places[i]] =
          InMergedShape(own->child_data[i], (*type.fields)[places[i]].type);
    }
  }
  for (size_t i = 0; i < fields.size(); ++i) {
    ArrayPtr& child = shaped->child_data[i];
    if (!child) {
      child = Unwrap(arrow::MakeArrayOfNull(fields[i]->type(), own->offset + own->length))->data();
    }
    fields[i] = fields[i]->WithType(child->type);
  }
  shaped->type = WithFields(own->type, fields);
  return shaped;
}

}  // namespace

void MergedColumn::Add(const arrow::Field& field, const std::string& path) {
  if (type_.problem) return;
  const ArrowTypePtr own = WithExtensions(field);
  const bool replaces = !arrow_type_ || (StorageOf(*own) && WhyUnreadable(TypeFromArrow(*own)));
  ArrowTypePtr merged = replaces ? own : Merged(arrow_type_, own);
  if (merged == arrow_type_) return;
  if (!merged) {
    merged =
        UnreadableType(Concat("the column ", Quoted(field.name()), " is ", FullName(type_), " in ",
                              path_, ", but ", FullName(TypeFromArrow(*own)), " in ", path));
  }
  const Type type = ColumnType(*merged);
  if (path_.empty() || ComparableName(type) != ComparableName(type_)) path_ = path;
  arrow_type_ = merged;
  type_ = type;
}

std::unique_ptr<PartitionReader> WithMergedFields(std::unique_ptr<PartitionReader> file,
                                                  const Schema& schema,
                                                  const std::vector<int>& columns) {
  std::vector<std::pair<size_t, Type>> types;
  for (size_t i = 0; i < columns.size(); ++i) {
    const int column = SchemaColumn(schema, columns[i]);
    if (column >= std::ssize(schema)) continue;
    const Type& type = schema[column].type;
    if (type.stored && !type.is_guessed() && (type.is_opaque() || type.is(Kind::kString))) {
      types.emplace_back(i, type);
    }
  }
  if (types.empty()) return file;
  return Transformed(std::move(file), [types = std::move(types)](Batch& batch) {
    for (const auto& [position, type] : types)
      batch.columns[position] = InMergedShape(batch.columns[position], type);
  });
}

}  // namespace parshall
