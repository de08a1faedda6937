#pragma once

// Types as Spark SQL writes them.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "parshall/base/export.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/types/type.h"

namespace parshall {

/// A type that CAST can name. Decimals get their default precision.
std::optional<Type> TypeNamed(std::string_view name);

/// Throws the error of a text that has something else than `what` at the next token.
using OnUnexpected = std::function<void(const std::string& what)>;
/// Takes such a type from `*next` on, with its precision. Empty if the token names none.
std::optional<Type> TakeType(std::span<const Token> tokens, size_t* next, const OnUnexpected& fail);
/// Parses a whole text, such as "decimal(10,2)". Throws for any other.
Type ParseType(std::string_view text);

namespace internal {
/// Any type, as `array<struct<a: int>>`, or a struct's fields alone, as `a int, b string`.
PARSHALL_EXPORT ArrowTypePtr ParseDdl(std::string_view text);
}  // namespace internal

}  // namespace parshall
