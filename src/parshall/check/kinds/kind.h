#pragma once

// How a check is written in a suite file. The reader, the list of checks, the JSON Schema and the
// reference page all come from this.

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "parshall/base/export.h"
#include "parshall/check/check.h"
#include "parshall/check/suite/settings.h"

namespace parshall {

struct KeyInfo {
  enum class Form : uint8_t {
    kText,
    kTexts,
    kNumber,
    kFlag,
    /// A number, a date, a timestamp or a :parameter.
    kBound,
    kValues,
    /// From names to text.
    kMapping,
  };

  std::string name;
  Form form;
  std::string doc;
  bool required = false;
  /// If there are any, it is one of these, and the first is the default.
  std::vector<std::string> choices{};
};

struct CheckKind {
  std::string name;
  std::string doc;
  /// It counts judged, failed and skipped rows.
  bool judges_rows = false;
  /// Beside CommonKeys. One of `column` and `columns` is required of a check that has both, but for
  /// unique.
  std::vector<KeyInfo> keys;
  /// A check in YAML's flow style.
  std::string example;
  std::function<CheckPtr(Settings&, CheckOptions)> make;
};

// The Python package lists these, which is why they are exported.
namespace internal {
PARSHALL_EXPORT const std::vector<CheckKind>& CheckKinds();
/// Those that every check takes, or every row check. A kind's own key of the same name wins.
PARSHALL_EXPORT std::vector<KeyInfo> CommonKeys(bool judges_rows);
}  // namespace internal
using internal::CheckKinds;
using internal::CommonKeys;

/// Those that are judged against a history.
std::vector<CheckKind> AnomalyKinds();

}  // namespace parshall
