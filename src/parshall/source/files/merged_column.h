#pragma once

// A typed column of many files, which may differ in width, layout and fields, but not in meaning.

#include <arrow/type_fwd.h>

#include <memory>
#include <string>
#include <vector>

#include "parshall/source/source.h"

namespace parshall {

class MergedColumn {
 public:
  void Add(const arrow::Field& field, const std::string& path);

  /// The type holds the values of every file, or else is an UnreadableType.
  const ArrowTypePtr& arrow_type() const { return arrow_type_; }
  const Type& type() const { return type_; }

 private:
  ArrowTypePtr arrow_type_;
  Type type_;
  /// The file that last changed the type.
  std::string path_;
};

/// Gives each struct in a file's `columns` the fields that the schema has, in their order.
std::unique_ptr<PartitionReader> WithMergedFields(std::unique_ptr<PartitionReader> file,
                                                  const Schema& schema,
                                                  const std::vector<int>& columns);

}  // namespace parshall
