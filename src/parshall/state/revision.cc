#include "parshall/state/revision.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>

namespace parshall {
namespace {

/// A list of what no correction has touched. It leaves out dates, times, UUIDs and extensions.
bool IsReadAsEver(const arrow::DataType& type) {
  const arrow::Type::type id = type.id();
  if (id == arrow::Type::DICTIONARY) {
    return IsReadAsEver(*dynamic_cast<const arrow::DictionaryType&>(type).value_type());
  }
  if (arrow::is_nested(id)) {
    return std::ranges::all_of(type.fields(),
                               [](const auto& field) { return IsReadAsEver(*field->type()); });
  }
  return id == arrow::Type::NA || id == arrow::Type::BOOL || arrow::is_numeric(id) ||
         arrow::is_decimal(id) || arrow::is_base_binary_like(id) ||
         id == arrow::Type::STRING_VIEW || id == arrow::Type::BINARY_VIEW;
}

}  // namespace

// In a text file or a workbook, that depends on headers, totals and quotes. The columns of
// key=value folders are guessed too, but they come last.
bool RowsMayDiffer(const Schema& kept) { return !kept.empty() && kept[0].type.is_guessed(); }

bool ValuesMayDiffer(const Field& kept) {
  return kept.type.is_guessed() || kept.name.starts_with("__index_level_") || !kept.type.stored ||
         !IsReadAsEver(*kept.type.stored);
}

}  // namespace parshall
