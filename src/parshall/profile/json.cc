#include "parshall/base/json_text.h"
#include "parshall/base/strings.h"
#include "parshall/monitor/profile.h"

namespace parshall {
namespace {

using Members = std::vector<std::pair<std::string_view, std::string>>;

std::string Object(const Members& members) {
  std::vector<std::string> parts;
  for (const auto& [key, json] : members) parts.push_back(Concat("\"", key, "\": ", json));
  return Concat("{", Join(parts, ", "), "}");
}

template <class Item, class ToJson>
std::string List(const std::vector<Item>& items, ToJson to_json, std::string_view gap = ", ") {
  std::vector<std::string> parts;
  parts.reserve(items.size());
  for (const Item& item : items) parts.push_back(to_json(item));
  return Concat("[", Join(parts, gap), "]");
}

template <class T>
std::string OrNull(const std::optional<T>& value) {
  return value ? JsonOf(*value) : "null";
}

std::string DistributionJson(const ColumnProfile::Distribution& of) {
  using Entry = ColumnProfile::Frequent;
  return Object({{"error", JsonOf(of.error)},
                 {"values", List(of.values, [](const Entry& at) { return JsonOf(at.value); })},
                 {"counts", List(of.values, [](const Entry& at) { return JsonOf(at.count); })}});
}

std::string ColumnJson(const ColumnProfile& column) {
  const auto quantile = [](const ColumnProfile::Quantile& at) {
    return Object({{"percent", std::to_string(at.percent)}, {"value", JsonOf(at.value)}});
  };
  const auto bin = [](const ColumnProfile::Bin& of) {
    return Object(
        {{"low", JsonOf(of.low)}, {"high", JsonOf(of.high)}, {"count", JsonOf(of.count)}});
  };
  const auto frequent = [](const ColumnProfile::Frequent& entry) {
    return Object({{"value", JsonOf(entry.value)}, {"count", JsonOf(entry.count)}});
  };
  std::string lengths = "null";
  if (const auto& of = column.lengths) {
    lengths =
        Object({{"min", JsonOf(of->min)}, {"max", JsonOf(of->max)}, {"mean", JsonOf(of->mean)}});
  }
  return Object(
      {{"name", JsonString(column.name)},
       {"type", JsonString(column.type)},
       {"guessed", JsonOf(column.guessed)},
       {"count", JsonOf(column.count)},
       {"nulls", JsonOf(column.nulls)},
       {"placeholders", JsonOf(column.placeholders)},
       {"misfits", JsonOf(column.misfits)},
       {"misfit_examples", List(column.misfit_examples, JsonString)},
       {"nans", JsonOf(column.nans)},
       {"infinities", JsonOf(column.infinities)},
       {"min", JsonOf(column.min)},
       {"max", JsonOf(column.max)},
       {"mean", OrNull(column.mean)},
       {"stddev", OrNull(column.stddev)},
       {"lengths", lengths},
       {"pattern", column.pattern.empty() ? "null" : JsonString(column.pattern)},
       {"estimated", JsonOf(column.estimated)},
       {"distinct", OrNull(column.distinct)},
       {"quantiles", List(column.quantiles, quantile)},
       {"histogram", List(column.histogram, bin)},
       {"frequent", List(column.frequent, frequent)},
       {"distribution", column.distribution ? DistributionJson(*column.distribution) : "null"}});
}

}  // namespace

std::string Profile::ToJson() const {
  const auto on_a_line = [](const ColumnProfile& column) { return "\n    " + ColumnJson(column); };
  return Concat("{\n  \"rows\": ", std::to_string(rows),
                ",\n  \"notes\": ", List(notes, JsonString),
                ",\n  \"columns\": ", List(columns, on_a_line, ","), "\n}");
}

}  // namespace parshall
