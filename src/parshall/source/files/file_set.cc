#include "parshall/source/files/file_set.h"

#include <arrow/type.h>

#include <map>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/files/arranging_reader.h"
#include "parshall/source/files/memo.h"
#include "parshall/source/files/table_file.h"
#include "parshall/types/extra_columns.h"

namespace parshall {
namespace {

std::optional<DataFile::Column> StoredAs(const FileSet& set, const FileSet::File& file,
                                         int column) {
  if (column == RecordColumn(set.schema)) {
    return set.has_records() ? std::optional(DataFile::Column{.index = DataFile::kRecord})
                             : std::nullopt;
  }
  if (set.counts_ragged() && column + 1 == std::ssize(set.schema)) {
    return DataFile::Column{.index = DataFile::kRaggedLine};
  }
  const int index = file.IndexOf(column);
  if (set.columns[column].from_folders || (index < 0 && !file.data->has_open_schema()))
    return std::nullopt;
  return DataFile::Column{.name = set.schema[column].name, .index = index};
}

std::optional<std::string> FolderValue(const FileSet& set, const FileSet::File& file, int column) {
  for (const auto& [key, value] : file.input.partition_values) {
    if (set.columns[column].from_folders && FindField(set.schema, key) == column) return value;
  }
  return std::nullopt;
}

std::optional<Respeller> RespellerOf(const FileSet& set, const FileSet::File& file, int column) {
  const auto found = file.reading.spellings.find(column);
  const Spelling spelling = found == file.reading.spellings.end() ? Spelling() : found->second;
  const std::vector<std::string>& nulls = set.options.cells.null_values;
  if (!set.holds_text() || (!spelling.changes_cells() && nulls.empty())) return std::nullopt;
  return Respeller(spelling, nulls);
}

}  // namespace

std::unique_ptr<DataFile> FileSet::MakeFile(const File& file) const {
  if ((table || !file.input.deleted_rows.empty()) && format != &ParquetFormat()) {
    throw Error(ErrorKind::kData, Concat(file.input.path, " is ", format->name,
                                         ", but a table's files must be Parquet"));
  }
  InputFile input = file.input;
  input.deleted_rows = std::vector<int64_t>();  // Readers keep copies of the input.
  std::unique_ptr<DataFile> data = format->open(input, options, footers);
  if (memo) data = Memoized(std::move(data), input, file.item, memo, Fingerprint(options));
  return TableFile(std::move(data), file.input, table);
}

std::unique_ptr<PartitionReader> FileSet::Open(int64_t partition,
                                               const std::vector<int>& wanted) const {
  const File& file = FileAt(partition);
  std::vector<DataFile::Column> stored;
  std::map<std::pair<int, bool>, int> positions;
  std::vector<ColumnOrigin> origins;
  for (const int asked : wanted) {
    const int column = SchemaColumn(schema, asked);
    ColumnOrigin& origin = origins.emplace_back();
    std::optional<DataFile::Column> source = StoredAs(*this, file, column);
    if (!source) {
      if (column < std::ssize(schema))
        origin.filler = Filler(FolderValue(*this, file, column), arrow::utf8());
      continue;
    }
    if (column == asked && source->index >= -1) origin.respeller = RespellerOf(*this, file, column);
    source->for_values = format->has_typed_cells && origin.respeller &&
                         origin.respeller->numbers() == NumberStyle::kComma;
    const auto [position, added] =
        positions.try_emplace({column, source->for_values}, std::ssize(stored));
    if (added) stored.push_back(*source);
    origin.stored = position->second;
  }
  return Arrange(file.data->Open(PartitionAt(partition).in_file, stored), std::move(origins));
}

}  // namespace parshall
