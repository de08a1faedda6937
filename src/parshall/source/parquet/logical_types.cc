#include "parshall/source/parquet/logical_types.h"

#include <arrow/extension_type.h>
#include <arrow/type.h>
#include <parquet/arrow/schema.h>
#include <parquet/metadata.h>
#include <parquet/schema.h>

#include <algorithm>
#include <deque>
#include <string>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/parquet/wide_integers.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

std::shared_ptr<arrow::Field> WithLeafExtensions(const parquet::arrow::SchemaField& field,
                                                 const parquet::FileMetaData& footer) {
  const ArrowTypePtr& type = field.field->type();
  if (field.is_leaf()) {
    const parquet::LogicalType& logical =
        *footer.schema()->Column(field.column_index)->logical_type();
    // Other writers set this flag on every time of day.
    if (logical.is_time() && footer.created_by().starts_with("DuckDB") && !StorageOf(*type) &&
        static_cast<const parquet::TimeLogicalType&>(logical).is_adjusted_to_utc()) {
      return field.field->WithType(ExtensionOver(type, kUtcTimeExtension));
    }
    if (type->id() != arrow::Type::FIXED_SIZE_BINARY ||
        !(logical.is_UUID() || logical.is_interval()))
      return field.field;
    return field.field->WithType(
        ExtensionOver(type, logical.is_UUID() ? kUuidExtension : kIntervalExtension));
  }
  arrow::FieldVector children = type->fields();
  if (children.size() != field.children.size()) return field.field;
  bool changed = false;
  for (size_t i = 0; i < children.size(); ++i) {
    const auto child = WithLeafExtensions(field.children[i], footer);
    if (child == field.children[i].field) continue;
    children[i] = children[i]->WithType(child->type());
    changed = true;
  }
  return changed ? field.field->WithType(WithFields(type, children)) : field.field;
}

bool HasPlainSixteenBytes(const parquet::arrow::SchemaField& field,
                          const parquet::SchemaDescriptor& columns) {
  if (field.is_leaf()) {
    const parquet::ColumnDescriptor& column = *columns.Column(field.column_index);
    return column.type_length() == 16 && column.logical_type()->is_none();
  }
  return std::ranges::any_of(
      field.children, [&](const auto& child) { return HasPlainSixteenBytes(child, columns); });
}

/// For each of Parquet's columns in turn, the name of its extension type, or none.
void AddLeafExtensions(const arrow::DataType& type, const std::string& column,
                       std::deque<std::string>* names) {
  if (const auto* encoded = dynamic_cast<const arrow::DictionaryType*>(&type)) {
    return AddLeafExtensions(*encoded->value_type(), column, names);
  }
  if (const auto* extension = dynamic_cast<const arrow::ExtensionType*>(&type)) {
    if (extension->extension_name() == "parshall.duckdb") {
      throw Error(ErrorKind::kSuite,
                  Concat("the column ", Quoted(column), " is ", extension->Serialize(),
                         ", which Arrow does not carry whole; cast it to VARCHAR in DuckDB"));
    }
    AddLeafExtensions(*extension->storage_type(), column, names);
    if (extension->storage_type()->num_fields() == 0) names->back() = extension->extension_name();
    return;
  }
  if (type.num_fields() == 0) names->emplace_back();
  for (const auto& field : type.fields()) AddLeafExtensions(*field->type(), column, names);
}

/// Null where Arrow's own is right.
std::shared_ptr<const parquet::LogicalType> LogicalTypeOf(
    const parquet::schema::PrimitiveNode& leaf, const std::string& extension) {
  const parquet::LogicalType& own = *leaf.logical_type();
  if (extension == kUtcTimeExtension && own.is_time()) {
    return parquet::LogicalType::Time(
        /*is_adjusted_to_utc=*/true, static_cast<const parquet::TimeLogicalType&>(own).time_unit());
  }
  if (!own.is_none()) return nullptr;
  if (extension == kUuidExtension && leaf.type_length() == 16) return parquet::LogicalType::UUID();
  const bool is_interval = extension == kIntervalExtension && leaf.type_length() == 12;
  return is_interval ? parquet::LogicalType::Interval() : nullptr;
}

parquet::schema::NodePtr RestoredNode(const parquet::schema::Node& node,
                                      std::deque<std::string>* extensions, bool* changed) {
  if (node.is_primitive()) {
    const auto& leaf = static_cast<const parquet::schema::PrimitiveNode&>(node);
    const auto logical = LogicalTypeOf(leaf, extensions->at(0));
    extensions->pop_front();
    *changed = *changed || logical != nullptr;
    return parquet::schema::PrimitiveNode::Make(
        leaf.name(), leaf.repetition(), logical ? logical : leaf.logical_type(),
        leaf.physical_type(), leaf.type_length(), leaf.field_id());
  }
  const auto& group = static_cast<const parquet::schema::GroupNode&>(node);
  parquet::schema::NodeVector children(group.field_count());
  for (int i = 0; i < group.field_count(); ++i) {
    children[i] = RestoredNode(*group.field(i), extensions, changed);
  }
  const auto logical = group.logical_type()->is_none() ? nullptr : group.logical_type();
  return parquet::schema::GroupNode::Make(group.name(), group.repetition(), children, logical,
                                          group.field_id());
}

}  // namespace

std::shared_ptr<arrow::Field> WithLogicalTypes(const parquet::arrow::SchemaField& field,
                                               const parquet::FileMetaData& footer) {
  if (!HasWideIntegers(footer) || !HasPlainSixteenBytes(field, *footer.schema())) {
    return WithLeafExtensions(field, footer);
  }
  return field.field->WithType(UnreadableType(
      Concat("the column ", Quoted(field.field->name()),
             " has Polars' integers of 128 bits, which Parquet lacks; write them as decimals")));
}

std::shared_ptr<parquet::schema::GroupNode> RestoreLogicalTypes(
    const parquet::schema::GroupNode& root, const arrow::FieldVector& fields) {
  std::deque<std::string> extensions;
  for (const auto& field : fields) {
    AddLeafExtensions(*WithExtensions(*field), field->name(), &extensions);
  }
  bool changed = false;
  const auto restored = RestoredNode(root, &extensions, &changed);
  return changed ? std::static_pointer_cast<parquet::schema::GroupNode>(restored) : nullptr;
}

}  // namespace parshall
