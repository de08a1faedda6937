#include "parshall/quarantine/cell_forms.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include "parshall/quarantine/part_columns.h"
#include "parshall/source/stored_form.h"
#include "parshall/types/text_traits.h"

namespace parshall {

CellForms CellFormsFor(const Source& source, const FittingTypes& types, const OutputFormat& format,
                       bool passed) {
  const bool has_records = source.stored_form().has_records;
  CellForms forms;
  arrow::FieldVector parsed;
  for (int column = 0; column < std::ssize(source.schema()); ++column) {
    const Type& type = source.schema()[column].type;
    if (!type.is_guessed()) continue;
    if (format.kind == OutputFormat::Kind::kCsv) {
      if (format.delimiter == '\t' && type.is_number() && !TraitsOf(type).may_be_lists &&
          (TraitsOf(type).respelled || !TraitsOf(type).codes)) {
        forms.unlike_thousands.push_back(column);
      }
      continue;
    }
    const auto fitting = types.find(column);
    // In JSON a date is a string anyway.
    if (fitting != types.end() && (format.kind == OutputFormat::Kind::kParquet ||
                                   !arrow::is_temporal(fitting->second->id()))) {
      forms.parsed.push_back({column, has_records ? OpenMarks::kNone : TraitsOf(type).marks});
      parsed.push_back(arrow::field("", fitting->second));
    } else if (passed && (type.is_number() || type.is_datetime() || type.is(Kind::kBoolean) ||
                          TraitsOf(type).stands_for_values)) {
      forms.without_placeholders.push_back(column);
    }
  }
  if (!parsed.empty()) forms.types = ArrowSchemaToBytes(arrow::Schema(parsed));
  return forms;
}

}  // namespace parshall
