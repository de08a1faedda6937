#include "parshall/source/partition_columns.h"

#include <algorithm>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells.h"
#include "parshall/source/text_column.h"

namespace parshall {

Schema PartitionSchema(const std::vector<InputFile>& files, const ReadOptions& options) {
  const auto& first = files[0].partition_values;
  const auto key = [](const auto& entry) { return entry.first; };
  std::vector<CellCounts> cells(first.size());
  for (const InputFile& file : files) {
    if (!std::ranges::equal(file.partition_values, first, {}, key, key)) {
      throw Error(ErrorKind::kData, Concat(files[0].path, " and ", file.path,
                                           " do not lie in the same kinds of key=value folders"));
    }
    for (size_t i = 0; i < first.size(); ++i) {
      const std::optional<std::string>& value = file.partition_values[i].second;
      if (!value) continue;
      const CellShape shape = ShapeOf(*value);
      cells[i].Add(shape == CellShape::kPaddedInteger ? CellShape::kInteger : shape);  // month=01
    }
  }
  Schema schema;
  for (size_t i = 0; i < first.size(); ++i) {
    const DeclaredType* declared = EntryFor(options.cells.types, first[i].first);
    schema.push_back(
        {first[i].first, declared != nullptr ? TypeOf(*declared) : cells[i].Unanimous()});
    schema.back().type.guessed = true;
  }
  return schema;
}

Bits ChosenFiles(const std::vector<InputFile>& files, const Schema& schema,
                 const ChooseFiles& choose) {
  if (!choose || schema.empty()) return {std::ssize(files), true};
  Arrays columns;
  for (size_t i = 0; i < schema.size(); ++i) {
    TextColumn values;
    for (int64_t row = 0; row < std::ssize(files); ++row) {
      if (const auto& value = files[row].partition_values[i].second) values.Set(row, *value);
    }
    columns.push_back(values.Finish(std::ssize(files)));
  }
  return choose(schema, columns);
}

}  // namespace parshall
