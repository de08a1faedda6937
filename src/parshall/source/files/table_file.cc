#include "parshall/source/files/table_file.h"

#include <arrow/array/array_base.h>
#include <arrow/array/util.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <unordered_map>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/source/files/arranging_reader.h"
#include "parshall/source/files/merged_column.h"
#include "parshall/source/source_wrapper.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/lower_name.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

std::string MetadataOf(const arrow::Field& field, const char* key, const std::string& otherwise) {
  const int entry = field.metadata() ? field.metadata()->FindKey(key) : -1;
  return entry < 0 ? otherwise : field.metadata()->value(entry);
}

/// For each of a table's fields, its index among a file's, or -1.
std::vector<int> MatchFields(const arrow::FieldVector& table, const arrow::FieldVector& stored) {
  std::unordered_map<std::string, int> by_id;
  std::unordered_map<std::string, int> by_name;
  for (int i = 0; i < std::ssize(stored); ++i) {
    if (const std::string id = MetadataOf(*stored[i], kFieldId, ""); !id.empty()) by_id[id] = i;
    by_name[stored[i]->name()] = i;
    by_name.try_emplace(LowerName(stored[i]->name()), i);
  }
  std::vector<int> indices;
  for (const auto& field : table) {
    const std::string id = MetadataOf(*field, kFieldId, "");
    const std::string name = MetadataOf(*field, kStoredName, field->name());
    const bool has_ids = !id.empty() && !by_id.empty();
    const auto& known = has_ids ? by_id : by_name;
    const auto found = known.find(has_ids ? id : by_name.contains(name) ? name : LowerName(name));
    indices.push_back(found == known.end() ? -1 : found->second);
  }
  return indices;
}

/// Gives the array's structs the table's names for their fields, and none that it has dropped.
ArrayPtr Renamed(const ArrayPtr& array, const arrow::DataType& table, bool is_map_entry = false) {
  const arrow::FieldVector& stored = array->type->fields();
  if (stored.empty() || TypeFromArrow(*array->type).kind != TypeFromArrow(table).kind) return array;
  const bool by_name = table.id() == arrow::Type::STRUCT && !is_map_entry;
  const std::vector<int> indices =
      by_name ? MatchFields(table.fields(), stored) : std::vector{0, 1};
  ArrayPtr renamed = array->Copy();
  renamed->child_data.clear();
  arrow::FieldVector fields;
  for (int i = 0; i < table.num_fields(); ++i) {
    if (indices[i] < 0) continue;
    const arrow::Field& own = *stored[indices[i]];
    const ArrayPtr& child = renamed->child_data.emplace_back(Renamed(
        array->child_data[indices[i]], *table.field(i)->type(), table.id() == arrow::Type::MAP));
    fields.push_back(
        own.WithType(child->type)->WithName(by_name ? table.field(i)->name() : own.name()));
  }
  renamed->type = WithFields(array->type, fields);
  return renamed;
}

/// The table's field, which is unreadable unless it holds every value of the file's.
std::shared_ptr<arrow::Field> Checked(const std::shared_ptr<arrow::Field>& table,
                                      const arrow::Field& stored, const std::string& path) {
  ArrowTypePtr own = WithExtensions(stored);
  if (own->num_fields() > 0)
    own = Renamed(Unwrap(arrow::MakeArrayOfNull(own, 0))->data(), *table->type())->type;
  MergedColumn both;
  both.Add(*table, "");
  const std::string expected = FullName(both.type());
  both.Add(*arrow::field("", own), path);
  if (FullName(both.type()) == expected) return table;
  return table->WithType(
      UnreadableType(Concat("the column ", Quoted(table->name()), " is ", expected,
                            " in the table, but ", FullName(TypeFromArrow(*own)), " in ", path)));
}

class FileWithSchema final : public DataFile {
 public:
  FileWithSchema(std::unique_ptr<DataFile> file, const InputFile& input,
                 std::shared_ptr<arrow::Schema> table)
      : file_(std::move(file)),
        path_(input.path),
        values_(input.partition_values.begin(), input.partition_values.end()),
        table_(std::move(table)) {}

  FileContents Inspect() override {
    FileContents contents = file_->Inspect();
    arrow::FieldVector stored = std::exchange(contents.fields, table_->fields());
    // What pandas wrote as an index is a column of a table that lists it.
    if (table_->GetFieldByName("__index_level_0__")) {
      for (const auto& level : file_->unnamed_levels().fields) stored.push_back(level);
    }
    indices_ = MatchFields(table_->fields(), stored);
    for (size_t i = 0; i < indices_.size(); ++i) {
      std::shared_ptr<arrow::Field>& field = contents.fields[i];
      if (values_.contains(field->name())) indices_[i] = -1;
      if (indices_[i] >= 0) field = Checked(field, *stored[indices_[i]], path_);
    }
    return contents;
  }

  std::unique_ptr<PartitionReader> Open(int partition,
                                        const std::vector<Column>& columns) const override {
    std::vector<Column> stored;
    std::vector<ArrowTypePtr> types;
    std::vector<ColumnOrigin> origins(columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      const arrow::Field& field = *table_->field(columns[i].index);
      if (const int index = indices_[columns[i].index]; index >= 0) {
        origins[i].stored = static_cast<int>(stored.size());
        stored.push_back({columns[i].name, index});
        types.push_back(field.type());
      } else if (const auto value = values_.find(field.name()); value != values_.end()) {
        origins[i].filler = Filler(value->second, field.type());
      }
    }
    const auto rename = [types](Batch& batch) {
      for (size_t i = 0; i < types.size(); ++i)
        batch.columns[i] = Renamed(batch.columns[i], *types[i]);
    };
    return Arrange(Transformed(file_->Open(partition, stored), rename), std::move(origins));
  }

  std::optional<ColumnFacts> Facts(int partition, int column) const override {
    return indices_[column] < 0 ? std::nullopt : file_->Facts(partition, indices_[column]);
  }

  /// Only the columns that it stores count, so a table may gain one and keep its state.
  std::string reading() const override {
    uint64_t hash = 0;
    for (int i = 0; i < std::ssize(indices_); ++i) {
      if (indices_[i] < 0) continue;
      const std::string field = table_->field(i)->ToString(/*show_metadata=*/true);
      hash = StableHash(Concat(std::to_string(indices_[i]), " ", field), hash);
    }
    return Concat("@", std::to_string(hash));
  }

 private:
  std::unique_ptr<DataFile> file_;
  std::string path_;
  std::unordered_map<std::string, std::optional<std::string>> values_;
  std::shared_ptr<arrow::Schema> table_;
  /// For each of the table's columns, its index in the file or -1.
  std::vector<int> indices_;
};

/// The file has no Facts, as a footer counts the deleted rows too.
class FileWithDeletions final : public DataFile {
 public:
  FileWithDeletions(std::unique_ptr<DataFile> file, std::vector<int64_t> deleted)
      : file_(std::move(file)), deleted_(std::move(deleted)) {}

  FileContents Inspect() override { return file_->Inspect(); }
  UnnamedLevels unnamed_levels() const override { return file_->unnamed_levels(); }

  std::unique_ptr<PartitionReader> Open(int partition,
                                        const std::vector<Column>& columns) const override {
    return Transformed(file_->Open(partition, columns), [this](Batch& batch) {
      const auto first = std::ranges::lower_bound(deleted_, batch.first_row);
      const auto end = std::ranges::lower_bound(deleted_, batch.first_row + batch.rows);
      if (first == end) return;
      Bits alive(batch.rows, true);
      for (auto row = first; row != end; ++row) alive.Clear(*row - batch.first_row);
      batch.rows = alive.Count();
      batch.numbers.reserve(batch.rows);
      alive.ForEach([&](int64_t row) { batch.numbers.push_back(batch.first_row + row + 1); });
      for (ArrayPtr& column : batch.columns) column = Filter(column, alive);
    });
  }

 private:
  std::unique_ptr<DataFile> file_;
  std::vector<int64_t> deleted_;
};

}  // namespace

std::unique_ptr<DataFile> TableFile(std::unique_ptr<DataFile> file, const InputFile& input,
                                    std::shared_ptr<arrow::Schema> table) {
  if (!std::ranges::is_sorted(input.deleted_rows))
    throw Error(ErrorKind::kData, input.path + ": its deleted rows are not in ascending order");
  if (!input.deleted_rows.empty())
    file = std::make_unique<FileWithDeletions>(std::move(file), input.deleted_rows);
  if (table) file = std::make_unique<FileWithSchema>(std::move(file), input, std::move(table));
  return file;
}

}  // namespace parshall
