#include "parshall/state/partition_facts.h"

#include <string>
#include <string_view>

#include "parshall/base/calendar.h"
#include "parshall/base/number.h"
#include "parshall/state/revision.h"

namespace parshall {
namespace {

constexpr const char* kRevisionKey = "revision";
constexpr const char* kCellsKey = "cells";
constexpr const char* kFilesLeftOutKey = "files left out";

}  // namespace

PartitionFacts PartitionFacts::Of(const KeptBlock& block) {
  const auto text = [&](const char* key) {
    const KeptColumn* column = block.Find(key);
    return column != nullptr && HoldsText(*column) ? TextAt(*column, 0) : std::string();
  };
  // The counts of many partitions are added up.
  std::optional<int64_t> files = ParseInteger(text(kFilesLeftOutKey));
  if (files && (*files < 0 || *files > INT32_MAX)) files.reset();
  return {.is_of_this_revision = text(kRevisionKey) == kReadingRevision,
          .is_without_cells = text(kCellsKey) == "no",
          .files_left_out = files};
}

std::vector<KeptColumn> PartitionFacts::ToColumns() const {
  const auto column = [](const char* key, std::string_view text) {
    return KeptColumn{.key = key, .written = Now(), .values = TextCell(std::string(text))};
  };
  return {column(kRevisionKey, kReadingRevision),
          column(kCellsKey, is_without_cells ? "no" : "yes"),
          column(kFilesLeftOutKey, files_left_out ? std::to_string(*files_left_out) : "")};
}

}  // namespace parshall
