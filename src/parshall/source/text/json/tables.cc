#include "parshall/source/text/json/tables.h"

#include <bit>
#include <cstdint>
#include <optional>

#include "parshall/base/calendar.h"
#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

/// Whether it is how pandas labels a row: by a number or a time, or by a tuple of a MultiIndex.
bool IsRowLabel(std::string_view key) {
  if (key.starts_with('(') && key.ends_with(')')) return true;
  if (key.starts_with('-')) key.remove_prefix(1);
  return !key.empty() && IsDigit(key[0]) &&
         (key.find_first_not_of("0123456789.") == std::string_view::npos ||
          ParseTimestamp(key, DateSyntax::kStrict));
}

/// The top level of an object or an array.
struct Outline {
  int64_t size = 0;
  int64_t objects = 0;
  int64_t arrays = 0;
  int64_t labels = 0;
  /// A hash that ignores their order.
  uint64_t keys = 0;
  /// A bit for each JsonKind but null that its members have.
  uint32_t kinds = 0;

  explicit Outline(const JsonValue& value) {
    if (value.kind < JsonKind::kObject) return;
    JsonScanner().Scan(value.text, value.kind, [&](std::string_view key, const JsonValue& member) {
      ++size;
      objects += member.kind == JsonKind::kObject ? 1 : 0;
      arrays += member.kind == JsonKind::kArray ? 1 : 0;
      labels += IsRowLabel(key) ? 1 : 0;
      keys += StableHash(key);
      if (member.kind != JsonKind::kNull) kinds |= 1U << static_cast<uint32_t>(member.kind);
    });
  }

  bool is_labelled() const { return size > 0 && labels == size; }
  bool may_be_column() const { return size > 0 && std::popcount(kinds) <= 1; }
};

/// Even when it indents, pandas puts no space after a colon.
bool IsSpacedAsByPandas(std::string_view object) {
  const size_t colon = object.find("\":");
  return colon != std::string_view::npos && !object.substr(colon).starts_with("\": ");
}

/// Its text is of use only for an object or an array. It is null if there is no such member.
JsonValue MemberOf(const JsonValue& parent, std::string_view name) {
  JsonValue found;
  if (parent.kind != JsonKind::kObject) return found;
  JsonScanner().Scan(parent.text, parent.kind, [&](std::string_view key, const JsonValue& member) {
    if (key == name) found = member;
  });
  return found;
}

bool HasArray(const JsonValue& parent, std::string_view name) {
  return MemberOf(parent, name).kind == JsonKind::kArray;
}

/// The layouts that have keys of their own.
const char* NamedLayoutOf(const JsonValue& whole, const Outline& outline) {
  const JsonValue columns = MemberOf(whole, "columns");
  if (HasArray(whole, "data")) {
    if (HasArray(MemberOf(whole, "schema"), "fields")) return "orient='table'";
    const Outline data(MemberOf(whole, "data"));
    if (columns.kind == JsonKind::kArray && data.arrays == data.size) return "orient='split'";
    // That of a Series.
    if (outline.size <= 3 && HasArray(whole, "index")) return "orient='split'";
  }
  if (outline.size != 1 || columns.kind != JsonKind::kArray) return nullptr;
  bool of_polars = false;
  JsonScanner().Scan(columns.text, columns.kind, [&](std::string_view, const JsonValue& column) {
    of_polars = of_polars || HasArray(column, "values");
  });
  return of_polars ? "a list of columns" : nullptr;
}

}  // namespace

std::string WhyNotOneRow(std::string_view object, bool named_as_lines, bool ends_file) {
  const JsonValue whole{.kind = JsonKind::kObject, .text = object};
  const Outline outline(whole);
  const auto refusal = [](std::string_view layout) {
    return Concat("this one object looks like a whole table, laid out as ", layout, kHowToSaveRows,
                  ", or if it is one row, put it between [ and ]");
  };
  if (const char* layout = NamedLayoutOf(whole, outline)) return refusal(layout);
  // Only the way it is written tells a Series with words for labels from a flat record.
  const bool as_by_pandas = ends_file && IsSpacedAsByPandas(object);
  if (outline.objects < outline.size && outline.arrays < outline.size) {
    const bool is_series =
        outline.is_labelled() || (as_by_pandas && outline.size > 4 && outline.may_be_column());
    return is_series && !named_as_lines ? refusal("orient='index'") : "";
  }
  std::optional<Outline> first;
  bool even = true;
  bool holds_rows = true;
  JsonScanner().Scan(object, whole.kind, [&](std::string_view, const JsonValue& member) {
    const Outline inner(member);
    if (!first) first = inner;
    even = even && inner.size == first->size && inner.keys == first->keys;
    holds_rows = holds_rows && inner.objects == inner.size;
  });
  if (!first) return {};
  if (outline.arrays > 0) {
    // {"items": [{...}]} wraps its rows, and a check may well be about that list.
    const bool wraps = holds_rows && (outline.size == 1 || first->size > 0);
    return even && !wraps && !named_as_lines ? refusal("a list for each column") : "";
  }
  if (first->is_labelled()) return even ? refusal("orient='columns'") : "";
  if (outline.is_labelled()) return refusal("orient='index'");
  const bool has_cells = first->size > 1 || (as_by_pandas && first->objects + first->arrays == 0);
  const bool is_table = outline.size > 1 ? even : first->may_be_column() && has_cells;
  return is_table && !named_as_lines ? refusal("orient='columns' or 'index'") : "";
}

}  // namespace parshall
