#include "parshall/types/lower_name.h"

#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {

std::string LowerName(std::string_view name) {
  if (IsAscii(name) || FindInvalidUtf8(name) != std::string_view::npos) return Lower(name);
  const Vector written = Repeat(std::string(name), Kind::kString, 1);
  const VectorPtr lower = DecodeFlat(CallArrow("utf8_lower", written, nullptr), Kind::kString);
  return std::string(lower->at<Text>(0));
}

}  // namespace parshall
