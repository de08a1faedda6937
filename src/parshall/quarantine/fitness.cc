#include "parshall/quarantine/fitness.h"

#include <arrow/type.h>

#include <algorithm>
#include <cstdint>
#include <optional>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/pandas_index.h"
#include "parshall/source/stored_form.h"
#include "parshall/source/unreadable.h"
#include "parshall/types/arrow_types.h"

namespace parshall {
namespace {

const ColumnProblem* ProblemOfValues(const Type& type) {
  if (type.is_unusable()) return type.problem.get();
  if (!type.fields) return nullptr;
  for (const Field& field : *type.fields) {
    if (const ColumnProblem* problem = ProblemOfValues(field.type)) return problem;
  }
  return nullptr;
}

bool HasNullType(const arrow::DataType& type) {
  if (const ArrowTypePtr storage = StorageOf(type)) return HasNullType(*storage);
  return type.id() == arrow::Type::NA || std::ranges::any_of(type.fields(), [](auto& field) {
           return HasNullType(*field->type());
         });
}

}  // namespace

void RequireFaithfulColumns(const Source& source, bool in_memory) {
  for (int column = 0; column < std::ssize(source.schema()); ++column) {
    const Field& field = source.schema()[column];
    const Type type = IsCarriedIndex(field) ? ColumnType(*source.arrow_type(column)) : field.type;
    const ColumnProblem* problem = ProblemOfValues(type);
    if (problem == nullptr) continue;
    if (in_memory && !source.stored_form().is_decoded && !HasNullType(*source.arrow_type(column)))
      continue;
    throw Error(ErrorKind::kData, Concat("the rows cannot be split, as the column ",
                                         Quoted(field.name), " would change: ", problem->message));
  }
}

void RequireFewKeys(const Source& source, size_t keys) {
  constexpr int64_t kMostKeys = 10'000;
  constexpr int64_t kMostCells = 20'000'000;
  // With no more than these, a batch is small however short its rows are.
  constexpr int64_t kFewKeys = 100;
  const auto count = static_cast<int64_t>(keys);
  if (!source.stored_form().has_records || source.partitions() == 0 || count <= kFewKeys) return;
  if (count <= kMostKeys) {
    const std::optional<Batch> first = source.Open(0, {})->Next();
    if (!first || first->rows * count <= kMostCells) return;
  }
  throw Error(
      ErrorKind::kData,
      Concat("the JSON has at least ", Grouped(count), " different keys, too many to make columns ",
             "of: the limit is ", Grouped(kMostKeys), ", and ", Grouped(kMostCells),
             " cells in its first 1 MB. JSON Lines, as in --passed good.jsonl, has no ",
             "such limit on keys that need no rewriting"));
}

std::shared_ptr<Source> OpenToSplit(const Suite& suite, const Data& data,
                                    const PlanSettings& settings, bool as_json_lines,
                                    const Memo& memo) {
  // Each key that is known takes a kilobyte.
  constexpr size_t kManyKeys = 1000;
  std::shared_ptr<Source> source =
      OpenFor(suite, data, settings, JsonFields::kNamed, memo, /*to_write_back=*/true);
  const size_t keys = source->schema().size();
  if (source->SchemaCaveat().empty() || (as_json_lines && keys > kManyKeys)) return source;
  RequireFewKeys(*source, as_json_lines ? 0 : keys);
  source.reset();
  return OpenFor(suite, data, settings, JsonFields::kAll, memo, /*to_write_back=*/true);
}

}  // namespace parshall
