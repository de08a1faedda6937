#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/aggregate/udaf.h"
#include "parshall/frame/udf.h"

namespace parshall {
namespace internal {

/// Users' functions, by lower-case name.
struct Functions {
  std::map<std::string, Udf> udfs{};
  std::map<std::string, Udaf> udafs{};
};

}  // namespace internal

/// An expression in SQL text. Where a column comes of it, it may end in `AS name`, or be `*`.
struct Column {
  // NOLINTBEGIN(google-explicit-constructor)
  Column(std::string sql) : text(std::move(sql)) {}
  Column(const char* sql) : text(sql) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  /// Not part of the API: a name for when the text gives none, and functions that are known to this
  /// text alone.
  std::optional<std::string> name;
  internal::Functions functions;
};

}  // namespace parshall
