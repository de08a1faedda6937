#include "parshall/source/files/shard.h"

#include "parshall/base/strings.h"

namespace parshall {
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

}  // namespace parshall
