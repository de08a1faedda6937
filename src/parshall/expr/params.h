#pragma once

#include <map>
#include <string>

#include "parshall/expr/parse/literals.h"

namespace parshall {

/// Throws if the parameter has no value.
const Value& ParamNamed(const std::map<std::string, Value>& params, const std::string& name);

/// A value as the literal that would be written for it.
Constant ConstantOf(const Value& value);

/// The type is one that CAST takes, or `interval` or `time`. Throws unless it holds the value
/// exactly. A time of day is its text.
Value AsDeclared(const Value& value, const std::string& type);

}  // namespace parshall
