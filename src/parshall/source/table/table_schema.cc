#include "parshall/source/table/table_schema.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/source/chunk.h"
#include "parshall/source/element_field.h"
#include "parshall/source/files/arranging_reader.h"
#include "parshall/source/files/merged_column.h"
#include "parshall/source/source_wrapper.h"
#include "parshall/source/table/constants.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/lower_name.h"
#include "parshall/types/schema_bytes.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

std::optional<std::string> MetadataOf(const arrow::Field& field, const char* key) {
  const int entry = field.metadata() ? field.metadata()->FindKey(key) : -1;
  return entry < 0 ? std::nullopt : std::optional(field.metadata()->value(entry));
}

std::shared_ptr<arrow::Field> WithoutMetadata(const arrow::Field& field) {
  arrow::FieldVector parts;
  for (const auto& part : field.type()->fields()) parts.push_back(WithoutMetadata(*part));
  return arrow::field(field.name(), parts.empty() ? field.type() : WithFields(field.type(), parts),
                      field.nullable());
}

/// The fields of a file, or of a struct in it.
class StoredFields {
 public:
  explicit StoredFields(const arrow::FieldVector& fields) {
    for (int i = 0; i < std::ssize(fields); ++i) {
      if (const auto id = MetadataOf(*fields[i], kFieldId)) by_id_[*id] = i;
      by_name_[fields[i]->name()] = i;
      by_lower_name_.try_emplace(LowerName(fields[i]->name()), i);
    }
  }

  /// The index of a table's field, or -1.
  int Find(const arrow::Field& field) const {
    const auto id = MetadataOf(field, kFieldId);
    if (id && !by_id_.empty()) return In(by_id_, *id);
    const auto names = MetadataOf(field, kStoredNames);
    if (id && !names && !by_name_.empty()) {
      throw Error(ErrorKind::kData, "it has no field ids, and the table has no name mapping");
    }
    const std::string list = names.value_or(field.name() + '\0');
    for (size_t start = 0, end = 0; (end = list.find('\0', start)) != std::string::npos;
         start = end + 1) {
      const std::string name = list.substr(start, end - start);
      if (by_name_.contains(name)) return In(by_name_, name);
      // A table with ids may have two names that differ only in case.
      if (const int alike = In(by_lower_name_, LowerName(name)); alike >= 0 && !id) return alike;
    }
    return -1;
  }

 private:
  using Indices = std::unordered_map<std::string, int>;

  static int In(const Indices& indices, const std::string& key) {
    const auto found = indices.find(key);
    return found == indices.end() ? -1 : found->second;
  }

  Indices by_id_;
  Indices by_name_;
  Indices by_lower_name_;
};

/// The widenings after which stored values no longer decode as the table's do. Neither format has
/// unsigned integers, so a file that was adopted with them stands for signed ones.
bool NeedsCast(const arrow::DataType& stored, const arrow::DataType& table) {
  using Id = arrow::Type;
  const Id::type from = stored.id();
  if (table.id() == Id::DOUBLE) return from == Id::INT8 || from == Id::INT16 || from == Id::INT32;
  return (table.id() == Id::TIMESTAMP && from == Id::DATE32) ||
         (arrow::is_signed_integer(table.id()) && arrow::is_unsigned_integer(from));
}

bool HoldsNanos(const arrow::DataType& type) {
  const auto* times = dynamic_cast<const arrow::TimestampType*>(&type);
  return times != nullptr && times->unit() == arrow::TimeUnit::NANO;
}

bool LosesNanos(const arrow::DataType& stored, const arrow::DataType& table) {
  return table.id() == arrow::Type::TIMESTAMP && HoldsNanos(stored) && !HoldsNanos(table);
}

bool IsConverted(const arrow::DataType& stored, const arrow::DataType& table) {
  return NeedsCast(stored, table) || LosesNanos(stored, table);
}

/// The file's field for one of the table's, in a struct. Null if it has none.
const arrow::Field* StoredField(const arrow::DataType& stored, const arrow::Field* field) {
  if (field == nullptr || stored.id() != arrow::Type::STRUCT) return nullptr;
  const int index = StoredFields(stored.fields()).Find(*field);
  return index < 0 ? nullptr : stored.field(index).get();
}

/// Null unless the type is a struct with one field of the name.
const arrow::Field* FieldNamed(const arrow::DataType& type, const std::string& name) {
  const auto* parent = dynamic_cast<const arrow::StructType*>(&type);
  return parent != nullptr ? parent->GetFieldByName(name).get() : nullptr;
}

/// The need of a table's column, under the names that a file has for its fields.
Need AsStored(const Need& need, const arrow::DataType& stored, const arrow::DataType& table) {
  if (need.use == Use::kValues && IsConverted(stored, table)) return {.use = Use::kArray};
  Need own{.use = need.use};
  if (table.id() != arrow::Type::STRUCT && need.fields.contains(kElementField)) {
    if (TypeFromArrow(stored).kind != TypeFromArrow(table).kind || stored.num_fields() != 1)
      return {.use = Use::kArray};
    const arrow::DataType& from = *stored.field(0)->type();
    const arrow::DataType& to = *table.field(0)->type();
    Need& element = own.fields[kElementField] = need.fields.at(kElementField);
    if (table.id() != arrow::Type::MAP) {
      element = AsStored(element, from, to);
    } else if (const auto value = element.fields.find("value"); value != element.fields.end()) {
      value->second = AsStored(value->second, *from.field(1)->type(), *to.field(1)->type());
    }
    return own;
  }
  for (const auto& [name, part] : need.fields) {
    const arrow::Field* field = FieldNamed(table, name);
    if (field == nullptr) return {.use = Use::kArray};
    const arrow::Field* found = StoredField(stored, field);
    if (found != nullptr &&
        !own.fields.emplace(found->name(), AsStored(part, *found->type(), *field->type())).second)
      return {.use = Use::kArray};
  }
  return own;
}

/// Gives the array's structs the table's names and defaults for their fields, and none that it has
/// dropped.
ArrayPtr AsInTable(const ArrayPtr& array, const ArrowTypePtr& table, bool is_map_entry = false) {
  if (NeedsCast(*array->type, *table)) return Conform(array, table);
  if (LosesNanos(*array->type, *table))
    return ToArrow(*DecodeFlat(array, Kind::kTimestamp), Kind::kTimestamp);
  const arrow::FieldVector& stored = array->type->fields();
  if (stored.empty() || TypeFromArrow(*array->type).kind != TypeFromArrow(*table).kind)
    return array;
  const bool by_name = table->id() == arrow::Type::STRUCT && !is_map_entry;
  const StoredFields known(stored);
  ArrayPtr renamed = array->Copy();
  renamed->child_data.clear();
  arrow::FieldVector fields;
  for (int i = 0; i < table->num_fields(); ++i) {
    const std::shared_ptr<arrow::Field>& field = table->field(i);
    if (const int index = by_name ? known.Find(*field) : i; index >= 0) {
      const ArrayPtr& child = renamed->child_data.emplace_back(
          AsInTable(array->child_data[index], field->type(), table->id() == arrow::Type::MAP));
      const arrow::Field& own = *stored[index];
      fields.push_back(own.WithType(child->type)->WithName(by_name ? field->name() : own.name()));
    } else if (const auto value = MetadataOf(*field, kDefaultValue)) {
      renamed->child_data.push_back(
          RepeatConstant(*value, field->type(), array->offset + array->length));
      fields.push_back(field->RemoveMetadata());
    }
  }
  renamed->type = WithFields(array->type, fields);
  return renamed;
}

/// Throws unless the table's field holds every value of the file's.
void RequireWidened(const arrow::Field& table, const arrow::Field& stored) {
  const ArrowTypePtr own =
      AsInTable(Unwrap(arrow::MakeArrayOfNull(WithExtensions(stored), 0))->data(), table.type())
          ->type;
  MergedColumn both;
  both.Add(table, "");
  const Type wanted = both.type();
  both.Add(*arrow::field("", own), "");
  if (ComparableName(both.type()) == ComparableName(wanted)) return;
  throw Error(ErrorKind::kData, Concat("it is ", FullName(TypeFromArrow(*own)), " there, but ",
                                       FullName(wanted), " in the table"));
}

}  // namespace

/// How the table's columns are found in the files that store the same fields.
struct TableSchema::Match {
  arrow::FieldVector stored;
  /// For each of the table's columns: whether the log has its value, its index in the file or -1,
  /// and its field.
  std::vector<bool> is_constant;
  std::vector<int> indices;
  arrow::FieldVector fields;
  std::string reading;
};

class TableSchema::File final : public DataFile {
 public:
  File(std::unique_ptr<DataFile> file, const InputFile& input, std::shared_ptr<TableSchema> table)
      : file_(std::move(file)),
        path_(input.path),
        values_(input.partition_values),
        table_(std::move(table)) {}

  FileContents Inspect() override {
    FileContents contents = file_->Inspect();
    std::vector<bool> is_constant;
    for (const auto& field : table_->fields()) {
      is_constant.push_back(ValueOf(*field) != nullptr);
      // What pandas wrote as an index is a column of a table that lists it.
      if (field->name() != "__index_level_0__") continue;
      for (const auto& level : file_->unnamed_levels().fields) contents.fields.push_back(level);
    }
    match_ = table_->MatchOf(std::move(contents.fields), std::move(is_constant), path_);
    contents.fields = match_->fields;
    return contents;
  }

  std::unique_ptr<PartitionReader> Open(int partition, const std::vector<Column>& columns,
                                        const RowRanges& rows) const override {
    std::vector<Column> stored;
    std::vector<ArrowTypePtr> types;
    std::vector<Need> needs(columns.size());
    std::vector<ColumnOrigin> origins(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      const arrow::Field& field = *table_->fields()[columns[i].index];
      if (const int index = match_->indices[columns[i].index]; index >= 0) {
        origins[i].stored = static_cast<int>(stored.size());
        stored.push_back({columns[i].name, index});
        types.push_back(field.type());
        if (columns[i].need == nullptr) continue;
        needs[i] = AsStored(*columns[i].need, *match_->stored[index]->type(), *field.type());
        stored.back().need = &needs[i];
      } else {
        origins[i].filler = Filler(field);
      }
    }
    const auto convert = [types](Batch& batch) {
      for (size_t i = 0; i < types.size(); ++i)
        batch.columns[i] = AsInTable(batch.columns[i], types[i]);
    };
    return Arrange(Transformed(file_->Open(partition, stored, rows), convert), std::move(origins));
  }

  std::optional<ColumnFacts> Facts(int partition, int column) const override {
    const int index = match_->indices[column];
    if (index < 0 || NeedsCast(*match_->stored[index]->type(), *match_->fields[column]->type()))
      return std::nullopt;
    return file_->Facts(partition, index);
  }

  std::shared_ptr<Chunk> ChunkOf(int partition, int column, const FieldPath& path) const override {
    const arrow::Field* field = table_->fields()[column].get();
    const int index = match_->indices[column];
    if (index < 0) return path.empty() ? ConstantChunk(Filler(*field)) : nullptr;
    const arrow::Field* stored = match_->stored[index].get();
    FieldPath stored_path;
    for (const std::string& name : path) {
      field = FieldNamed(*field->type(), name);
      stored = StoredField(*stored->type(), field);
      if (stored == nullptr) return nullptr;
      stored_path.push_back(stored->name());
    }
    if (IsConverted(*stored->type(), *field->type())) return nullptr;
    return file_->ChunkOf(partition, index, stored_path);
  }

  std::string reading() const override { return match_->reading; }

 private:
  /// See ColumnOrigin.
  ArrayPtr Filler(const arrow::Field& field) const {
    const std::optional<std::string>* own = ValueOf(field);
    const auto value = own != nullptr ? *own : MetadataOf(field, kDefaultValue);
    return value ? RepeatConstant(*value, field.type(), 1) : nullptr;
  }

  const std::optional<std::string>* ValueOf(const arrow::Field& field) const {
    for (const auto& [name, value] : values_) {
      if (name == field.name()) return &value;
    }
    return nullptr;
  }

  std::unique_ptr<DataFile> file_;
  std::string path_;
  PartitionValues values_;
  std::shared_ptr<TableSchema> table_;
  std::shared_ptr<const Match> match_;
};

TableSchema::TableSchema(const arrow::FieldVector& fields) {
  for (const auto& field : fields) {
    fields_.push_back(field->WithType(WithExtensions(*field)));
    columns_.push_back(WithoutMetadata(*fields_.back()));
  }
}

std::unique_ptr<DataFile> TableSchema::Over(std::unique_ptr<DataFile> file,
                                            const InputFile& input) {
  return std::make_unique<File>(std::move(file), input, shared_from_this());
}

std::shared_ptr<const TableSchema::Match> TableSchema::MatchOf(arrow::FieldVector stored,
                                                               std::vector<bool> is_constant,
                                                               const std::string& path) {
  const auto same = [](const auto& a, const auto& b) {
    return a->Equals(*b, /*check_metadata=*/true);
  };
  if (last_ && last_->is_constant == is_constant && std::ranges::equal(last_->stored, stored, same))
    return last_;
  Match match{.stored = std::move(stored), .is_constant = std::move(is_constant)};
  const StoredFields known(match.stored);
  uint64_t hash = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const arrow::Field& field = *fields_[i];
    std::shared_ptr<arrow::Field>& column = match.fields.emplace_back(columns_[i]);
    int& index = match.indices.emplace_back(-1);
    if (match.is_constant[i] || WhyUnreadable(TypeFromArrow(*field.type()))) continue;
    try {
      index = known.Find(field);
      if (index >= 0) RequireWidened(field, *match.stored[index]);
    } catch (const Error& error) {
      column = column->WithType(UnreadableType(Concat(
          "the column ", Quoted(field.name()), " cannot be read from ", path, ": ", error.what())));
    }
    // A column of nulls does not count, so a table may gain one and keep its state.
    if (index >= 0 || MetadataOf(field, kDefaultValue))
      hash = StableHash(Concat(std::to_string(index), " ", FieldsToBytes({fields_[i]})), hash);
  }
  match.reading = Concat("@", std::to_string(hash));
  return last_ = std::make_shared<const Match>(std::move(match));
}

}  // namespace parshall
