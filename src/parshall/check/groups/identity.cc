#include "parshall/check/groups/identity.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include "parshall/aggregate/digest.h"
#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

std::string PlainTime(int64_t micros, int64_t nanos) {
  const bool is_midnight = nanos == 0 && micros % kMicrosPerDay == 0;
  return is_midnight ? FormatDate(micros / kMicrosPerDay) : FormatNanos(micros, nanos);
}

/// A value as AsKey spells it in a text file. No two values of one type have the same spelling.
std::string PlainSpelling(const ArrayPtr& one, const Type& type) {
  if (type.is_opaque()) {
    const int64_t nanos = DecodeNanos(Wrap(one)).at<int64_t>(0);
    return PlainTime(FloorDiv(nanos, 1000), FloorMod(nanos, 1000));
  }
  const Scalar value = ScalarAt(*DecodeFlat(one, type), type, 0);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (type.is(Kind::kTimestamp)) return PlainTime(std::get<int64_t>(value), 0);
  std::string text = ToString(ToValue(value, type));
  if (type.is_number() && text.find('.') != text.npos && text.find('e') == text.npos) {
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
  }
  return text;
}

}  // namespace

std::string GroupIdentity(const KeyColumns& by, std::string_view bytes) {
  const Arrays parts = by.Unpack(bytes);
  std::string spelling;
  for (size_t i = 0; i < parts.size(); ++i) {
    const Type& type = by.values()[i]->type;
    if (type.is_opaque() && parts[i]->type->id() != arrow::Type::TIMESTAMP) {
      return Digest(Concat("packed ", bytes));
    }
    if (!Wrap(parts[i]).valid[0]) {
      spelling += "null";
      continue;
    }
    const std::string text = PlainSpelling(parts[i], type);
    spelling += Concat(std::to_string(text.size()), ":", text);
  }
  return Digest(spelling);
}

}  // namespace parshall
