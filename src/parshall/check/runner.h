#pragma once

#include <string>

#include "parshall/base/export.h"
#include "parshall/check/report.h"
#include "parshall/check/suite.h"
#include "parshall/run/options.h"
#include "parshall/source/data.h"

namespace parshall {

/// Runs all row and observable checks in one scan, then the classic ones. A check that cannot be
/// evaluated is an error in the report. An empty suite and data that cannot be read throw an Error.
PARSHALL_EXPORT Report Run(const Suite& suite, const Data& data, const RunOptions& options = {});

/// One check by itself, as in a unit test.
PARSHALL_EXPORT CheckResult RunAlone(const Check& check, const Data& data,
                                     const RunOptions& options = {});

struct Explanation {
  /// The plan, for people; its form may change.
  std::string text;
  /// Some check does not fit the data's columns.
  bool has_errors = false;
};

/// What Run would do. It reads footers, and of text files the first rows, and no more.
PARSHALL_EXPORT Explanation Explain(const Suite& suite, const Data& data,
                                    const RunOptions& options = {});

}  // namespace parshall
