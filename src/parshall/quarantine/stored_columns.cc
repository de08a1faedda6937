#include "parshall/quarantine/stored_columns.h"

#include <arrow/array/array_primitive.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/files/file_set.h"
#include "parshall/source/files/file_source.h"
#include "parshall/source/files/merged_column.h"
#include "parshall/source/pandas_index.h"

namespace parshall {
namespace {

const arrow::TimestampType* AsTimestamps(const ArrowTypePtr& type) {
  return dynamic_cast<const arrow::TimestampType*>(type.get());
}

/// The columns of nanoseconds that some file stores in another unit.
std::set<int> ColumnsOfMixedUnits(const FileSet& set) {
  std::vector<int> of_nanos;
  for (int column = 0; column < std::ssize(set.columns); ++column) {
    const auto* times = AsTimestamps(set.columns[column].arrow_type);
    if (times != nullptr && times->unit() == arrow::TimeUnit::NANO) of_nanos.push_back(column);
  }
  std::set<int> mixed;
  if (of_nanos.empty() || set.files.size() < 2) return mixed;
  for (const FileSet::File& file : set.files) {
    arrow::FieldVector fields = set.MakeFile(file)->Inspect().fields;
    for (const auto& level : UnnamedLevelsOf(*file.data).fields) fields.push_back(level);
    for (const int column : of_nanos) {
      const int index = file.IndexOf(column);
      if (index < 0 || index >= std::ssize(fields)) continue;
      const auto* times = AsTimestamps(fields[index]->type());
      if (times != nullptr && times->unit() != arrow::TimeUnit::NANO) mixed.insert(column);
    }
  }
  return mixed;
}

struct TimeNeeds {
  void Add(const ArrayPtr& array) {
    const auto* type = AsTimestamps(array->type);
    if (type == nullptr) return;
    int64_t most = std::numeric_limits<int64_t>::max();
    for (int unit = type->unit(); unit < arrow::TimeUnit::NANO; ++unit) most /= 1000;
    const arrow::TimestampArray times(array);
    for (int64_t row = 0; row < times.length(); ++row) {
      if (times.IsNull(row)) continue;
      const int64_t time = times.Value(row);
      if (type->unit() == arrow::TimeUnit::NANO) {
        nanos = nanos || time % 1000 != 0;
      } else {
        range = range || time > most || time < -most;
      }
    }
  }

  bool nanos = false;
  bool range = false;
};

}  // namespace

void CarryUnnamedIndex(Source& files) {
  FileSet& set = FileSetOf(files);
  std::map<std::string, std::pair<size_t, MergedColumn>> levels;
  for (FileSet::File& file : set.files) {
    const UnnamedLevels own = UnnamedLevelsOf(*file.data);
    for (int i = 0; i < std::ssize(own.fields); ++i) {
      const std::string& name = own.fields[i]->name();
      const auto [level, added] = levels.try_emplace(name, set.schema.size(), MergedColumn());
      if (added) {
        set.schema.push_back({.name = name});
        set.columns.emplace_back();
      }
      auto& [column, merged] = level->second;
      merged.Add(*own.fields[i], file.input.path);
      set.columns[column].arrow_type = merged.arrow_type();
      set.schema[column].type = merged.type();
      MarkAsCarriedIndex(set.schema[column]);
      file.reading.indices.resize(set.schema.size(), -1);
      file.reading.indices[column] = own.first_column + i;
    }
  }
}

std::shared_ptr<const arrow::KeyValueMetadata> IndexMetadataOf(const Source& source) {
  if (!IsFiles(source)) return nullptr;
  for (const FileSet::File& file : FileSetOf(source).files) {
    const UnnamedLevels own = UnnamedLevelsOf(*file.data);
    if (!own.fields.empty()) return arrow::key_value_metadata({"pandas"}, {own.description});
  }
  return nullptr;
}

void SettleTimeUnits(Source& files, const Poll& poll) {
  FileSet& set = FileSetOf(files);
  const std::set<int> mixed = ColumnsOfMixedUnits(set);
  if (mixed.empty()) return;
  const std::vector<int> columns(mixed.begin(), mixed.end());
  std::vector<TimeNeeds> needs(columns.size());
  set.read_through = true;
  for (int64_t partition = 0; partition < files.partitions(); ++partition) {
    const std::unique_ptr<PartitionReader> reader = files.Open(partition, columns);
    while (const std::optional<Batch> batch = reader->Next()) {
      poll();
      for (size_t i = 0; i < columns.size(); ++i) needs[i].Add(batch->columns[i]);
    }
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!needs[i].range) continue;
    if (needs[i].nanos) {
      throw Error(
          ErrorKind::kData,
          Concat("the rows cannot be split, as the column ", Quoted(set.schema[columns[i]].name),
                 " has nanoseconds in one file and times outside the years 1677 to 2262 in "
                 "another, and no type holds both; split those files apart"));
    }
    ArrowTypePtr& type = set.columns[columns[i]].arrow_type;
    type = arrow::timestamp(arrow::TimeUnit::MICRO, AsTimestamps(type)->timezone());
  }
}

}  // namespace parshall
