#pragma once

#include <string_view>

#include "parshall/expr/parse/syntax.h"

namespace parshall {

// The names of calls that are not written as a function.
/// a[i].
inline constexpr std::string_view kSubscriptCall = "[index]";
/// The [] of a path, which stands for any element.
inline constexpr std::string_view kElementCall = "[]";
/// Its arguments are the body and then the variables.
inline constexpr std::string_view kLambdaCall = "->";
/// Its value is the variable's name.
inline constexpr std::string_view kVariableCall = "lambda variable";

/// Whether it has [] outside backticks, as items[].price has, and is not itself a column's name.
bool IsElementPath(const Schema& schema, std::string_view path);
/// Unlike in an expression, a name may hold spaces, and only a struct has fields. To say so, the
/// value of each kField is true.
Syntax ParsePath(std::string_view path);

}  // namespace parshall
