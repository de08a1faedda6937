#pragma once

// The built-in checks. Each throws an Error for arguments that make no sense.

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/base/value.h"
#include "parshall/check/check.h"

namespace parshall {

/// At least one bound must be set: a number, a date, a timestamp, a duration, or the text of one
/// or of a time of day, such as "90m" or "09:00".
struct Bounds {
  Value min{};
  Value max{};
  /// In place of min and max, where the bound itself is not allowed.
  Value above{};
  Value below{};
};

/// Top-level names or dotted paths. A row fails if any of them does.
using Columns = std::vector<std::string>;

enum class Case : uint8_t { kExact, kIgnored };
/// Whether keys that hold a null can repeat each other.
enum class NullKeys : uint8_t { kDistinct, kEqual };
enum class OtherColumns : uint8_t { kRefused, kAllowed };

PARSHALL_EXPORT CheckPtr NotNull(Columns columns, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr AlwaysNull(Columns columns, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr ExactlyOneNotNull(Columns columns, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Between(Columns columns, const Bounds& bounds, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr InSet(Columns columns, const std::vector<Value>& values,
                               CheckOptions options = {}, Case letters = Case::kExact);
PARSHALL_EXPORT CheckPtr NotInSet(Columns columns, const std::vector<Value>& values,
                                  CheckOptions options = {}, Case letters = Case::kExact);
PARSHALL_EXPORT CheckPtr Length(Columns columns, const Bounds& bounds, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Matches(Columns columns, const std::string& pattern,
                                 CheckOptions options = {}, Case letters = Case::kExact);
/// `type` is as CAST names it. `format` is a pattern for a date or a timestamp.
PARSHALL_EXPORT CheckPtr ParsesAs(Columns columns, const std::string& type,
                                  CheckOptions options = {}, const std::string& format = {});
/// `format` is email, uuid, url, hostname, ipv4, ipv6 or json.
PARSHALL_EXPORT CheckPtr HasFormat(Columns columns, const std::string& format,
                                   CheckOptions options = {});
PARSHALL_EXPORT CheckPtr StructNonEmpty(Columns columns, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Satisfies(const std::string& expr, CheckOptions options = {});

/// In Unique and ForeignKey the columns together are the key. Unique with none takes them all, and
/// its nulls are then equal by default.
PARSHALL_EXPORT CheckPtr Unique(Columns columns, CheckOptions options = {},
                                std::optional<NullKeys> nulls = {});
/// `ref` is a name in RunOptions::references. With no `ref_columns`, they are named as `columns`.
PARSHALL_EXPORT CheckPtr ForeignKey(Columns columns, const std::string& ref,
                                    Columns ref_columns = {}, CheckOptions options = {});

PARSHALL_EXPORT CheckPtr RowCount(const Bounds& bounds, CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Completeness(const std::string& column, const Bounds& bounds,
                                      CheckOptions options = {});
/// Different keys without a null, as a share of the rows that have such a key.
PARSHALL_EXPORT CheckPtr DistinctRatio(const Columns& columns, const Bounds& bounds,
                                       CheckOptions options = {});
/// Different keys without a null, as a share of all rows.
PARSHALL_EXPORT CheckPtr UniqueRatio(const Columns& columns, const Bounds& bounds,
                                     CheckOptions options = {});
PARSHALL_EXPORT CheckPtr Metric(const std::string& expr, const Bounds& bounds,
                                CheckOptions options = {});
/// `max_age` is like "6h" or "1 month". `timezone` is that of times which have none.
/// `max_ahead` is how far in the future the latest value may lie; by default, a day.
PARSHALL_EXPORT CheckPtr Freshness(const std::string& column, const std::string& max_age,
                                   CheckOptions options = {}, const std::string& timezone = {},
                                   const std::string& max_ahead = {});

PARSHALL_EXPORT CheckPtr HasColumns(const Columns& columns, CheckOptions options = {});
/// Takes names and their types, as Spark SQL writes them.
PARSHALL_EXPORT CheckPtr HasSchema(const std::vector<std::pair<std::string, std::string>>& columns,
                                   CheckOptions options = {},
                                   OtherColumns others = OtherColumns::kRefused);

}  // namespace parshall
