#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/base/value.h"
#include "parshall/run/options.h"
#include "parshall/source/data.h"

namespace parshall {

/// What one column, or one field inside a column, holds. What does not apply to its type is empty.
struct ColumnProfile {
  struct Quantile {
    int percent = 0;
    Value value;
  };
  /// The values from `low` up to but without `high`. The last bin includes its `high`.
  struct Bin {
    Value low;
    Value high;
    int64_t count = 0;
  };
  struct Frequent {
    Value value;
    int64_t count = 0;
  };
  /// Lengths in characters, or a binary's bytes, or an array's or a map's entries.
  struct Lengths {
    int64_t min = 0;
    int64_t max = 0;
    double mean = 0;
  };

  /// What a drift check needs of the column.
  struct Distribution {
    /// In ascending order. A date is its days since 1970, and any other time its microseconds.
    std::vector<Frequent> values;
    /// How far the share of the values up to any one may be from the truth.
    double error = 0;
  };

  /// The name as a check's `column` takes it. An array's elements are `name[]`.
  std::string name;
  /// The column and the fields that lead to it, unquoted. Empty inside an array or a map.
  std::vector<std::string> path;
  std::string type;
  /// The source holds text, and the type is what most of its cells have.
  bool guessed = false;

  /// The values that are not null.
  int64_t count = 0;
  int64_t nulls = 0;
  /// Cells that do not fit a guessed type. They are in `count` and in nothing below.
  int64_t misfits = 0;
  std::vector<std::string> misfit_examples;
  /// The nulls that are written as NA or its like.
  int64_t placeholders = 0;

  std::optional<int64_t> distinct;
  /// The most frequent value comes first.
  std::vector<Frequent> frequent;
  /// Whether `distinct`, `frequent`, `quantiles` and `histogram` come from sketches.
  bool estimated = false;

  /// NaN and the infinities count in none of the metrics below.
  int64_t nans = 0;
  int64_t infinities = 0;

  Value min;
  Value max;
  std::optional<double> mean;
  /// The standard deviation of a sample, as in Spark.
  std::optional<double> stddev;
  std::vector<Quantile> quantiles;
  std::vector<Bin> histogram;
  std::optional<Lengths> lengths;
  /// If the strings look like codes or email addresses, a Java pattern that they all match.
  std::string pattern;
  /// Empty for what is nested, and for strings and binaries that are `estimated`.
  std::optional<Distribution> distribution;
};

struct PARSHALL_EXPORT Profile {
  int64_t rows = 0;
  std::vector<std::string> notes;
  /// The columns in the data's order, each followed by its fields.
  std::vector<ColumnProfile> columns;

  std::string ToJson() const;
};

/// Reads the data once. Data that cannot be read throws an Error.
PARSHALL_EXPORT Profile ProfileOf(const Data& data, const RunOptions& options = {});

/// A starter suite that the data passes, as commented YAML. It reads the data a second time to try
/// the checks that a profile cannot vouch for, if there are any.
PARSHALL_EXPORT std::string SuggestSuite(const Data& data, const RunOptions& options = {});

}  // namespace parshall
