#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/expr/parse/lexer.h"
#include "parshall/types/type.h"
#include "parshall/types/vector.h"

namespace parshall {

/// An expression as parsed, before names and types are known. Operators are calls.
struct Syntax {
  enum Form : uint8_t { kLiteral, kColumn, kField, kCall, kCast, kStar, kInput, kParameter };
  Form form = kLiteral;
  /// The name of the column, field, function or parameter; "cast" or "try_cast".
  std::string name;
  /// The literal's type, or the cast's target.
  Type type;
  /// The literal's value; for kInput, which a planner puts in, the column's position.
  Scalar value;
  /// As an argument: the name before its `=>`.
  std::string label;
  /// A call that is written as name(...), and so may be of a user's function.
  bool by_name = false;
  /// A string in double quotes, which in most other SQL would be a name.
  bool double_quoted = false;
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
/// The expression that starts at token `*next`, which is moved past it.
Syntax ParseExpression(std::string_view source, const std::vector<Token>& tokens, size_t* next);

/// Whether they mean the same, however they are spaced.
bool SameSyntax(const Syntax& a, const Syntax& b);

}  // namespace parshall
