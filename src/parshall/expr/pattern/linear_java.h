#pragma once

#include <optional>
#include <string>

#include "parshall/expr/pattern/pattern.h"

namespace parshall {

/// A java.util.regex pattern that is found in the same valid texts. It spells out every class, so
/// Java's version plays no part. Empty unless Java, which backtracks and recurses, is sure to
/// search in linear time and on a small stack.
std::optional<std::string> ToLinearJava(const Pattern& pattern);

}  // namespace parshall
