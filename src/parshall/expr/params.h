#pragma once

#include <map>
#include <string>

#include "parshall/expr/parse/literals.h"

namespace parshall {

/// Throws if the parameter has no value.
const Value& ParamNamed(const std::map<std::string, Value>& params, const std::string& name);

/// A value as the literal that would be written for it.
Constant ConstantOf(const Value& value);

/// Throws unless the type holds it exactly.
Value AsType(const Value& value, const Type& type);

}  // namespace parshall
