#include "parshall/source/unreadable.h"

#include "parshall/base/error.h"
#include "parshall/types/arrow_types.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {

Type ColumnType(const arrow::DataType& type) {
  Type meaning = TypeFromArrow(type);
  if (const auto why = WhyUnreadable(meaning)) meaning.SetProblem(*why);
  return meaning;
}

void RequireReadable(const Schema& schema, const std::vector<int>& columns) {
  for (const int column : columns) {
    if (column >= std::ssize(schema)) continue;
    if (const auto why = WhyUnreadable(schema[column].type)) throw Error(ErrorKind::kData, *why);
  }
}

}  // namespace parshall
