#pragma once

// For checks that name a column of a text file, and so have no place for a CAST.

#include <string>

#include "parshall/base/strings.h"
#include "parshall/types/type.h"

namespace parshall {

/// "the source setting types: {qty: string}".
inline std::string TheTypesSetting(const std::string& column, std::string_view type = "string") {
  return Concat("the source setting types: {", column, ": ", type, "}");
}

/// The message of a column's problem, with the setting that makes it text.
inline std::string WhyNoValues(const ColumnProblem& problem, const std::string& column) {
  if (!problem.spares_text) return problem.message;
  std::string why = problem.message.substr(0, problem.message.find("; to use them as text"));
  why.resize(std::min(why.size(), why.find("; take those off")));
  return Concat(why, "; to use them as text, give ", TheTypesSetting(column));
}

}  // namespace parshall
