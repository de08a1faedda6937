#include "parshall/quarantine/cell_forms.h"

#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "parshall/expr/cells/number_marks.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/quarantine/part_columns.h"
#include "parshall/source/files/file_set.h"
#include "parshall/source/files/file_source.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

using GuessByColumn = std::map<int, Guess>;

bool MayGetType(const FileSet& set, int column) {
  const auto& [name, type] = set.schema[column];
  if (!type.is_guessed() || type.problem || TraitsOf(type).may_be_lists ||
      set.columns[column].from_folders)
    return false;
  // A JSON number that is respelled as a date is a number no more.
  if (set.has_records() && TraitsOf(type).respelled && type.is_datetime()) return false;
  // A double would not hold the digits that a declared decimal asks for.
  const DeclaredType* declared = EntryFor(set.options.cells.types, name);
  return declared == nullptr ||
         (declared->kind != Kind::kString && declared->kind != Kind::kDecimal);
}

void SurveyRecords(const FileSet& set, const Poll& poll, GuessByColumn& guesses) {
  Guess all;
  for (const FileSet::File& file : set.files) {
    FileContents contents;
    file.data->InspectAllRows(&contents, poll);
    all.Merge(contents.guess);
  }
  for (auto& [column, guess] : guesses) guess = std::move(all.Member(set.schema[column].name));
}

void SurveyCells(const Source& source, const Poll& poll, GuessByColumn& guesses) {
  std::vector<int> columns;
  for (const auto& entry : guesses) columns.push_back(entry.first);
  for (int64_t partition = 0; partition < source.partitions(); ++partition) {
    const std::unique_ptr<PartitionReader> reader = source.Open(partition, columns);
    while (const std::optional<Batch> batch = reader->Next()) {
      poll();
      for (size_t i = 0; i < columns.size(); ++i) {
        Guess& guess = guesses[columns[i]];
        if (guess.cells[CellShape::kText] > 0) continue;
        const VectorPtr text = DecodeFlat(batch->columns[i], Kind::kString);
        const Vector cells = ReadMarks(*text, TraitsOf(source.schema()[columns[i]].type).marks);
        cells.valid.ForEach([&](int64_t row) { guess.AddCell(cells.at<Text>(row)); });
        if (!cells.faults.empty()) guess.cells.Add(CellShape::kText);
      }
    }
  }
}

/// Parquet has no struct without fields, and objects whose keys are data would make a huge one.
bool MakesColumns(const arrow::DataType& type, int* room) {
  if (--*room < 0 || (type.id() == arrow::Type::STRUCT && type.num_fields() == 0)) return false;
  return std::ranges::all_of(type.fields(),
                             [&](auto& field) { return MakesColumns(*field->type(), room); });
}

}  // namespace

std::optional<FittingTypes> FindFittingTypes(const Source& source, const Poll& poll) {
  constexpr int kMostFields = 1000;
  if (!IsFiles(source)) return std::nullopt;
  const FileSet& set = FileSetOf(source);
  if (set.format != Format::kJson && set.format != Format::kWorkbook) return std::nullopt;
  GuessByColumn guesses;
  for (int column = 0; column < std::ssize(set.schema); ++column) {
    if (MayGetType(set, column)) guesses[column];
  }
  set.has_records() ? SurveyRecords(set, poll, guesses) : SurveyCells(source, poll, guesses);
  FittingTypes types;
  for (const auto& [column, guess] : guesses) {
    const Type type = guess.ToExactType();
    if (type.is(Kind::kString) || type.is(Kind::kNull) || TraitsOf(type).nanos || type.problem)
      continue;
    if (TraitsOf(type).codes && !set.has_records()) continue;
    int room = kMostFields;
    if (MakesColumns(*type.stored, &room)) types[column] = type.stored;
  }
  return types;
}

CellForms CellFormsFor(const Source& source, const FittingTypes& types, const OutputFormat& format,
                       bool passed) {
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
      forms.parsed.push_back(
          {column, HasRecords(source) ? OpenMarks::kNone : TraitsOf(type).marks});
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
