#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/aggregate/udaf.h"
#include "parshall/base/export.h"
#include "parshall/check/check.h"

namespace parshall {

/// Checks in order, each with an id of its own. Mistakes throw an Error of kind kSuite.
class PARSHALL_EXPORT Suite {
 public:
  struct Entry {
    std::string id;
    CheckPtr check;
  };

  Suite() = default;

  /// A suite file's structure, as JSON. If `file` is given, errors name it and the line.
  static Suite FromJson(std::string_view json, const std::string& file = {});

  Suite& Add(CheckPtr check);
  /// One item of a suite file's `checks`, as JSON.
  Suite& AddJson(std::string_view json);
  /// Lets the checks' expressions call an aggregator by this name.
  Suite& Register(const std::string& name, const Udaf& aggregator);

  const std::vector<Entry>& entries() const { return entries_; }
  const std::map<std::string, Udaf>& aggregators() const { return aggregators_; }

 private:
  std::vector<Entry> entries_;
  std::set<std::string> ids_;
  std::map<std::string, Udaf> aggregators_;
};

}  // namespace parshall
