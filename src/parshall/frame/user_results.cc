#include "parshall/frame/user_results.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include <cmath>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Arrow would also parse text, drop a struct's fields, and round a double to a decimal.
bool Converts(const arrow::DataType& from, const arrow::DataType& to) {
  const Type source = TypeFromArrow(from);
  const Type target = TypeFromArrow(to);
  if (source.is(Kind::kNull)) return true;
  if (source.is_number() && target.is_number()) {
    return !(source.is_floating() && target.is(Kind::kDecimal));
  }
  const arrow::FieldVector& given = source.stored->fields();
  const arrow::FieldVector& wanted = target.stored->fields();
  const bool named = source.is(Kind::kStruct) && to.id() == arrow::Type::STRUCT;
  return source.kind == target.kind &&
         std::ranges::equal(given, wanted, [&](const auto& a, const auto& b) {
           return (!named || a->name() == b->name()) && Converts(*a->type(), *b->type());
         });
}

/// Arrow's safe cast makes infinity of a number that is too large for a narrower float.
int64_t Infinities(const ArrayPtr& array) {
  int64_t count = 0;
  for (const ArrayPtr& child : array->child_data) count += Infinities(child);
  const Type type = TypeFromArrow(*array->type);
  if (!type.is_floating()) return count;
  const VectorPtr values = DecodeFlat(array, type);
  values->valid.ForEach([&](int64_t row) { count += std::isinf(values->at<double>(row)) ? 1 : 0; });
  return count;
}

std::string NamesOf(const arrow::FieldVector& fields) {
  std::vector<std::string> names;
  for (const auto& field : fields) names.push_back(Quoted(field->name()));
  return names.empty() ? "none" : Join(names, ", ");
}

}  // namespace

ArrayPtr FitArray(const ArrayPtr& array, const ArrowTypePtr& type, const std::string& what) {
  if (array->type->Equals(*type)) return array;
  const std::string mismatch =
      Concat(what, " is declared as ", type->ToString(), ", but it is ", array->type->ToString());
  if (!Converts(*array->type, *type)) throw Error(ErrorKind::kData, mismatch);
  try {
    ArrayPtr fitted = Conform(array, type);
    if (const int64_t now = Infinities(fitted); now > 0 && now > Infinities(array)) {
      throw Error(ErrorKind::kData, "a value is out of range");
    }
    return fitted;
  } catch (const Error& error) {
    throw Error(error.kind(), Concat(mismatch, ": ", error.what()));
  }
}

std::optional<FrameBatch> FitBatch(const arrow::RecordBatch& given,
                                   const arrow::FieldVector& fields) {
  if (given.num_rows() == 0) return std::nullopt;
  FrameBatch batch{.rows = given.num_rows()};
  const bool as_many = std::cmp_equal(given.num_columns(), fields.size());
  for (const auto& field : fields) {
    auto column = static_cast<int>(batch.columns.size());
    if (as_many && given.column_name(column) != field->name()) {
      column = given.schema()->GetFieldIndex(field->name());
    }
    if (!as_many || column < 0) break;
    batch.columns.push_back(
        FitArray(given.column_data(column), field->type(), "the column " + Quoted(field->name())));
  }
  if (as_many && batch.columns.size() == fields.size()) return batch;
  throw Error(ErrorKind::kData, Concat("the columns are declared as ", NamesOf(fields),
                                       ", but they are ", NamesOf(given.schema()->fields())));
}

}  // namespace parshall
