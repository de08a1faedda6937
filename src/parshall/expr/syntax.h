#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/expr/type.h"
#include "parshall/expr/vector.h"

namespace parshall {

/// An expression as parsed, before names and types are known. Operators are calls.
struct Syntax {
  enum Form : uint8_t { kLiteral, kColumn, kField, kCall, kCast, kStar };
  Form form = kLiteral;
  /// Of the column, field or function; "cast" or "try_cast".
  std::string name;
  /// Of the literal, or the cast's target.
  Type type;
  Scalar value;
  std::vector<Syntax> args;
  /// An aggregate's DISTINCT and FILTER (WHERE ...).
  bool distinct = false;
  std::shared_ptr<const Syntax> filter;

  /// Offsets in the source: its extent, and where an error about it points.
  size_t begin = 0;
  size_t end = 0;
  size_t at = 0;
  int depth = 1;
};

/// Throws an Error that points at the place in the text.
Syntax ParseExpression(std::string_view source);

}  // namespace parshall
