#include "parshall/expr/operation.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "parshall/base/overloaded.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

using NamedOp = std::pair<Op, std::string_view>;

// clang-format off
constexpr auto kOpNames = std::to_array<NamedOp>({
    {Op::kOther, ""}, {Op::kInput, "input"}, {Op::kLiteral, "literal"}, {Op::kDecode, "decode"},
    {Op::kField, "field"}, {Op::kMember, "member"}, {Op::kCast, "cast"}, {Op::kAsCount, "count"},
    {Op::kIsNotNull, "isnotnull"}, {Op::kIsStructEmpty, "is_struct_empty"}, {Op::kNot, "not"},
    {Op::kAnd, "and"}, {Op::kOr, "or"}, {Op::kCase, "case"}, {Op::kCoalesce, "coalesce"},
    {Op::kGreatest, "greatest"}, {Op::kLeast, "least"}, {Op::kEqual, "compare 0"},
    {Op::kAtMost, "compare 1"}, {Op::kAtLeast, "compare 2"}, {Op::kRange, "range"}, {Op::kIn, "in"},
    {Op::kMatch, "rlike"}, {Op::kLength, "length"}, {Op::kAdd, "+"}, {Op::kSubtract, "-"},
    {Op::kMultiply, "*"}, {Op::kDivide, "/"}, {Op::kRemainder, "%"}, {Op::kAbs, "abs"},
    {Op::kNegative, "negative"}, {Op::kGuessedCells, "cells as guessed"}, {Op::kCastCells, "cells"},
    {Op::kUndecidedPresence, "cells that are present"}, {Op::kUndecidedKey, "cells that are keys"},
    {Op::kPresence, "without placeholders"}, {Op::kPresentKey, "keys without placeholders"},
    {Op::kBothSpellings, "both spellings"}, {Op::kMarksRead, "marks read"},
    {Op::kOrderable, "orderable"}, {Op::kOneSpelling, "one spelling"}, {Op::kTimeKey, "time key"},
    {Op::kDurationKey, "duration key"},
});
// clang-format on

}  // namespace

Operation::Operation(Op known, std::vector<Scalar> built_in)
    : id(known),
      name(std::ranges::find(kOpNames, known, &NamedOp::first)->second),
      constants(std::move(built_in)) {}

Operation::Operation(std::string named, std::vector<Scalar> built_in)
    : id(Op::kOther), name(std::move(named)), constants(std::move(built_in)) {
  const auto* known = std::ranges::find(kOpNames, std::string_view(name), &NamedOp::second);
  if (known != kOpNames.end()) id = known->first;
}

bool Operation::IsAnyOf(std::initializer_list<Op> others) const {
  return std::ranges::count(others, id) > 0;
}

std::string Operation::CanonicalText() const {
  // A value of the data has its length in front. A setting, such as a pattern, stands as it is.
  const bool has_values = IsAnyOf({Op::kLiteral, Op::kIn});
  std::string text = name;
  for (const Scalar& constant : constants) {
    const auto* setting = has_values ? nullptr : std::get_if<std::string>(&constant);
    text += Concat(" ", setting != nullptr ? *setting : KeyOf(constant));
  }
  return text;
}

std::string KeyOf(const Scalar& scalar) {
  return std::visit(
      Overloaded{
          [](std::monostate) -> std::string { return "null"; },
          [](double v) { return FormatDouble(v); },
          [](const std::string& v) { return Concat(std::to_string(v.size()), ":", v); },
          [](auto v) { return FormatDecimal(v, 0); },
      },
      scalar);
}

}  // namespace parshall
