#include "parshall/source/files/items.h"

#include <filesystem>
#include <map>

#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/types/lower_name.h"

namespace parshall {
namespace {

/// The columns whose names differ only in case. Which of them a file's column is taken for may
/// depend on the files before it.
std::vector<size_t> LookAlikes(const Schema& schema) {
  std::map<std::string, std::vector<size_t>> by_name;
  for (size_t i = 0; i < schema.size(); ++i) by_name[LowerName(schema[i].name)].push_back(i);
  std::vector<size_t> columns;
  for (const auto& [name, alike] : by_name) {
    if (alike.size() > 1) columns.insert(columns.end(), alike.begin(), alike.end());
  }
  return columns;
}

/// Equal if the cells of a file are read alike. Stored results are keyed by it.
std::string Fingerprint(const FileReading& reading, const Schema& schema) {
  std::map<std::string, std::string> by_name;
  for (const auto& [column, spelling] : reading.spellings) {
    if (spelling.marks == OpenMarks::kEither && spelling.guessed)
      by_name[schema[column].name] = "either mark";
    if (!spelling.changes_cells()) continue;
    by_name[schema[column].name] = spelling.reads_dates()
                                       ? spelling.date_pattern
                                       : std::to_string(static_cast<int>(spelling.numbers));
  }
  std::string key;
  for (const auto& [name, how] : by_name) key += Concat("\n", name, "\n", how);
  return key;
}

std::string ReadingOf(const FileSet::File& file, const Schema& schema,
                      const std::vector<size_t>& look_alikes) {
  std::string reading = Fingerprint(file.reading, schema);
  for (const auto& [name, value] : file.input.partition_values) {
    reading += Concat("/", KeyOf(name), "=", value ? KeyOf(*value) : "null");
  }
  const std::vector<int>& indices = file.reading.indices;
  for (const size_t column : look_alikes) {
    const int index = column < indices.size() ? indices[column] : -1;
    reading += Concat("#", KeyOf(schema[column].name), "=", std::to_string(index));
  }
  return reading;
}

}  // namespace

std::vector<Item> ItemsOf(const FileSet& set) {
  const std::vector<size_t> look_alikes = LookAlikes(set.schema);
  std::vector<Item> items;
  for (int64_t partition = 0; partition < std::ssize(set.partitions); ++partition) {
    if (set.partitions[partition].in_file == 0) {
      const FileSet::File& file = set.FileAt(partition);
      Item& item = items.emplace_back(file.item);
      // The suite's columns may choose another sheet than they did before.
      item.reading = Concat(ReadingOf(file, set.schema, look_alikes), set.options.text.sheet,
                            file.data->reading());
      item.unit.first_partition = partition;
      if (!InObjectStore(file.input.path))
        item.remote_file = std::filesystem::absolute(file.input.path);
    }
    ++items.back().unit.partitions;
  }
  return items;
}

}  // namespace parshall
