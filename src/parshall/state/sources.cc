#include "parshall/state/sources.h"

#include <map>

#include "parshall/base/strings.h"
#include "parshall/source/files/file_source.h"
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

std::string ReadingOf(const Shard::File& file, const Schema& schema,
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

std::vector<SourceFile> FilesOf(const Source& files) {
  const std::vector<size_t> look_alikes = LookAlikes(files.schema());
  std::vector<SourceFile> found;
  for (const Shard& shard : ShardsOf(files)) {
    int64_t partition = shard.first_partition;
    for (const Shard::File& part : shard.files) {
      if (part.pieces[0] == 0) {
        found.push_back({part.input, partition, 0, ReadingOf(part, files.schema(), look_alikes)});
        // The suite's columns may choose another sheet than they did before.
        found.back().reading += shard.options.text.sheet;
        found.back().input.path = files.FileOf(partition);  // A shard's is absolute.
      }
      found.back().partitions += std::ssize(part.pieces);
      partition += std::ssize(part.pieces);
    }
  }
  return found;
}

}  // namespace parshall
