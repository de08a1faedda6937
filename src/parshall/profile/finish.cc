#include "parshall/profile/finish.h"

#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/profile/bins.h"
#include "parshall/types/text_traits.h"

namespace parshall {
namespace {

template <class Key, class ToValue>
void CountValues(const FrequentValues<Key>& frequent, const DistinctState& distinct, int64_t count,
                 ToValue to_value, ColumnProfile& column) {
  column.estimated = !frequent.exact();
  column.distinct =
      column.estimated ? std::min(count, EstimateDistinct(distinct)) : std::ssize(frequent.entries);
  using Entry = typename FrequentValues<Key>::Entry;
  std::vector<const Entry*> entries;
  for (const Entry& entry : frequent.entries) {
    // A lower count could be off by over a tenth, and a value that is missing could have more.
    if (entry.count >= 10 * frequent.error) entries.push_back(&entry);
  }
  std::ranges::stable_sort(entries, std::greater(), &Entry::count);
  entries.resize(std::min(entries.size(), kMostFrequent));
  for (const Entry* entry : entries) {
    column.frequent.push_back({to_value(entry->value), entry->count});
  }
}

/// The finite values in order, each with the number of rows that it stands for.
template <class T>
auto Distribution(const NumberBuffer<T>& buffer) {
  if (!buffer.frequent.exact()) return QuantileSketch<T>::Weighted(buffer.quantiles);
  decltype(QuantileSketch<T>::Weighted(buffer.quantiles)) weighted;
  for (const auto& entry : buffer.frequent.entries) {
    if (entry.value >= buffer.quantiles.least && entry.value <= buffer.quantiles.most) {
      weighted.emplace_back(entry.value, entry.count);
    }
  }
  return weighted;
}

/// Reads a buffer's keys as values of a type.
template <class T>
struct Scale {
  using Key = typename NumberBuffer<T>::Key;

  const Type& type;
  /// A date in a text cell is counted in microseconds.
  bool date_cells = type.is_guessed() && type.is(Kind::kDate);

  Value operator()(Key key) const {
    if constexpr (std::is_same_v<T, double>) {
      return ToValue(FromOrderKey(key), type);
    } else {
      if (type.is(Kind::kDecimal)) return ToValue(Int128{key}, type);
      return ToValue(static_cast<int64_t>(date_cells ? key / kMicrosPerDay : key), type);
    }
  }

  std::vector<Key> Edges(Key least, Key most) const {
    std::vector<Key> keys;
    if constexpr (std::is_same_v<T, double>) {
      for (const double edge : EdgesOfReals(FromOrderKey(least), FromOrderKey(most))) {
        const Key key = OrderKey(type.is(Kind::kFloat) ? static_cast<float>(edge) : edge);
        if (key > (keys.empty() ? least : keys.back())) keys.push_back(key);
      }
    } else {
      const Key unit = date_cells ? kMicrosPerDay : 1;
      auto* edges_of = EdgesOfIntegers;
      if (type.is_datetime()) edges_of = type.is(Kind::kDate) ? EdgesOfDays : EdgesOfMicros;
      for (const Int128 edge : edges_of(least / unit, most / unit)) {
        keys.push_back(static_cast<Key>(edge) * unit);
      }
    }
    return keys;
  }
};

Value AsCount(const Value& value) {
  if (const auto* date = std::get_if<Date>(&value)) return date->days_since_epoch;
  if (const auto* time = std::get_if<Timestamp>(&value)) return time->micros_since_epoch;
  if (const auto* span = std::get_if<Duration>(&value)) return span->micros;
  return value;
}

/// Each of `runs` equal runs of the `count` values, as its middle value.
template <class Weighted>
Weighted Thinned(const Weighted& weighted, int64_t count, int64_t runs) {
  Weighted thinned;
  auto at = weighted.begin();
  int64_t before = 0;
  for (int64_t run = 0, start = 0; run < runs; ++run) {
    const int64_t end = count * (run + 1) / runs;
    while (before + at->second <= (start + end) / 2) before += (at++)->second;
    thinned.emplace_back(at->first, end - std::exchange(start, end));
  }
  return thinned;
}

template <class T, class Weighted>
ColumnProfile::Distribution ForDrift(const NumberBuffer<T>& buffer, Weighted weighted,
                                     const Scale<T>& scale) {
  ColumnProfile::Distribution kept;
  if (!buffer.frequent.exact() && buffer.quantiles.levels.size() > 1) {
    weighted = Thinned(weighted, buffer.quantiles.count, 500);
    // The sketch's 0.25%, and half a run.
    kept.error = 0.004;
  }
  const auto add = [&](Value value, int64_t count) {
    if (!kept.values.empty() && kept.values.back().value == value) {
      kept.values.back().count += count;
    } else if (count > 0) {
      kept.values.push_back({std::move(value), count});
    }
  };
  add(-HUGE_VAL, buffer.negative_infinities);
  for (const auto& [key, count] : weighted) add(AsCount(scale(key)), count);
  add(HUGE_VAL, buffer.infinities - buffer.negative_infinities);
  add(std::nan(""), buffer.nans);
  return kept;
}

template <class T>
void DescribeNumbers(const NumberBuffer<T>& buffer, const Type& type, ColumnProfile& column) {
  const Scale<T> scale{type};
  const int64_t finite = buffer.quantiles.count;
  column.nans = buffer.nans;
  column.infinities = buffer.infinities;
  CountValues(buffer.frequent, buffer.distinct, finite + buffer.nans + buffer.infinities, scale,
              column);
  const auto weighted = Distribution(buffer);
  column.distribution = ForDrift(buffer, weighted, scale);
  if (finite == 0) return;
  column.min = scale(buffer.quantiles.least);
  column.max = scale(buffer.quantiles.most);
  if (type.is_number()) {
    const double unit = std::pow(10.0, type.scale);
    column.mean = buffer.moments.mean / unit;
    if (finite > 1) {
      column.stddev = std::sqrt(buffer.moments.squares / static_cast<double>(finite - 1)) / unit;
    }
  }

  auto at = weighted.begin();
  int64_t before = 0;
  for (const int percent : {1, 5, 25, 50, 75, 95, 99}) {
    // As in Spark, the least value that at least this share of the rows does not exceed.
    while (100 * (before + at->second) < percent * finite) before += (at++)->second;
    column.quantiles.push_back({percent, scale(at->first)});
  }

  at = weighted.begin();
  Value low = column.min;
  for (const auto edge : scale.Edges(buffer.quantiles.least, buffer.quantiles.most)) {
    auto& bin = column.histogram.emplace_back(std::exchange(low, scale(edge)), scale(edge), 0);
    for (; at != weighted.end() && at->first < edge; ++at) bin.count += at->second;
  }
  auto& last = column.histogram.emplace_back(low, column.max, 0);
  for (; at != weighted.end(); ++at) last.count += at->second;
  // A sketch may have dropped a lone extreme, but its bin is known to hold a row.
  for (auto* end : {&column.histogram.front(), &last}) {
    if (end->count > 0) continue;
    --std::ranges::max_element(column.histogram, {}, &ColumnProfile::Bin::count)->count;
    ++end->count;
  }
}

void DescribeLengths(const LengthBuffer& lengths, ColumnProfile& column) {
  if (lengths.count == 0) return;
  column.lengths = {lengths.least, lengths.most,
                    static_cast<double>(lengths.total) / static_cast<double>(lengths.count)};
}

void DescribeText(const TextBuffer& buffer, bool binary, ColumnProfile& column) {
  const auto shown = [binary](const std::string& kept) -> Value { return Shown(kept, binary); };
  CountValues(buffer.frequent, buffer.distinct, buffer.lengths.count, shown, column);
  if (buffer.frequent.exact()) {
    // Clang rejects emplace() without an argument for this nested struct.
    auto& values = column.distribution.emplace(ColumnProfile::Distribution{}).values;
    for (const auto& entry : buffer.frequent.entries)
      values.push_back({ShownApart(entry.value, binary), entry.count});
  }
  if (buffer.lengths.count == 0) return;
  column.min = shown(buffer.least);
  column.max = shown(buffer.most);
  DescribeLengths(buffer.lengths, column);
  if (!binary) column.pattern = buffer.Pattern();
}

void DescribeBooleans(int64_t trues, int64_t falses, ColumnProfile& column) {
  if (falses > 0) column.frequent.push_back({false, falses});
  if (trues > 0) column.frequent.push_back({true, trues});
  column.distinct = std::ssize(column.frequent);
  column.distribution = {.values = column.frequent};
  if (column.frequent.empty()) return;
  column.min = column.frequent.front().value;
  column.max = column.frequent.back().value;
  if (trues > falses) std::ranges::reverse(column.frequent);
}

Type TypeOfCells(const CellBuffer& cells) {
  const int64_t scalars = cells.shapes.total();
  Type type = cells.shapes.Likeliest();
  // Numbers with leading zeros are codes.
  const bool codes = type.is_number() && cells.shapes[CellShape::kPaddedInteger] > 0;
  if (codes || (type.is(Kind::kNull) && scalars > 0)) type = Kind::kString;
  if (std::max(cells.objects, cells.arrays) >= std::max<int64_t>(scalars, 1)) {
    type = cells.objects >= cells.arrays ? Kind::kStruct : Kind::kArray;
  }
  return Guessed(type);
}

/// For a field that the schema lacks, whose cells will decide.
Type TypeOfAnyCells() { return TypeOfCells({}); }

bool Fits(CellShape shape, const Type& type) {
  if (type.is_number()) return shape <= CellShape::kFraction;
  if (type.is_datetime()) return shape == CellShape::kDate || shape == CellShape::kTimestamp;
  return type.is(Kind::kString) || (type.is(Kind::kBoolean) && shape == CellShape::kBoolean);
}

/// Placeholders are nulls wherever a check takes them for that, even among codes such as 007.
void DescribePlaceholders(const CellBuffer& cells, const Type& declared, ColumnProfile& column) {
  const Type meant = declared.stored ? declared : cells.shapes.Likeliest();
  const bool is_text = meant.is(Kind::kString) || meant.is(Kind::kNull);
  if (declared.is_opaque() || (is_text && !TraitsOf(declared).stands_for_values)) return;
  column.placeholders = cells.shapes[CellShape::kPlaceholder];
  column.count -= column.placeholders;
  column.nulls += column.placeholders;
}

/// Takes the placeholders out of the values of a column of strings.
void DropPlaceholders(ColumnProfile& column) {
  const auto is_placeholder = [](const ColumnProfile::Frequent& entry) {
    const auto* text = std::get_if<std::string>(&entry.value);
    return text != nullptr && IsPlaceholder(*text);
  };
  const auto dropped = std::erase_if(column.frequent, is_placeholder);
  if (column.distribution) std::erase_if(column.distribution->values, is_placeholder);
  if (column.distinct) *column.distinct -= static_cast<int64_t>(dropped);
}

void DescribeUnfitCells(const CellBuffer& cells, const Type& type, ColumnProfile& column) {
  column.misfits =
      (type.is(Kind::kStruct) ? 0 : cells.objects) + (type.is(Kind::kArray) ? 0 : cells.arrays);
  for (size_t shape = 0; shape < cells.examples.size(); ++shape) {
    if (cells.shapes.counts[shape] == 0 || Fits(static_cast<CellShape>(shape), type)) continue;
    if (static_cast<CellShape>(shape) == CellShape::kPlaceholder && !type.is_opaque()) continue;
    column.misfits += cells.shapes.counts[shape];
    column.misfit_examples.push_back(Shown(cells.examples[shape], false));
  }
}

void DescribeValues(const FieldBuffer& buffer, const Type& type, ColumnProfile& column) {
  const ValueBuffers& values = buffer.values;
  if (type.is(Kind::kBoolean) || type.is(Kind::kNull)) {
    DescribeBooleans(buffer.cells.trues, column.count - column.misfits - buffer.cells.trues,
                     column);
  } else if (type.layout() == Layout::kText) {
    DescribeText(values.text, type.is(Kind::kBinary), column);
  } else if (type.is_floating()) {
    DescribeNumbers(values.reals, type, column);
    // From here on a double cannot tell neighbouring integers apart.
    const auto is_long = [](const Value& end) {
      return std::abs(ToDouble(end).value_or(0)) >= 0x1p53;
    };
    if (type.is_guessed() && (is_long(column.min) || is_long(column.max))) column.estimated = true;
  } else if (type.is(Kind::kDecimal) || (type.is_guessed() && type.is_integer())) {
    DescribeNumbers(values.decimals, type, column);
  } else if (!type.is_opaque()) {
    DescribeNumbers(values.integers, type, column);
  } else if (!type.is(Kind::kStruct)) {
    DescribeLengths(buffer.sizes, column);
  }
}

struct Place {
  std::string name;
  /// What the names inside it start with: its own, quoted if need be.
  std::string prefix;
  std::vector<std::string> path;
  /// The rows, or inside arrays their elements.
  int64_t slots = 0;

  Place Member(const std::string& member) const {
    Place inner{.name = Concat(prefix, ".", QuoteName(member)), .path = path, .slots = slots};
    inner.prefix = inner.name;
    if (!path.empty()) inner.path.push_back(member);
    return inner;
  }
  Place Elements(int64_t count) const { return {prefix + "[]", prefix + "[]", {}, count}; }
};

const FieldBuffer& OrZero(const std::vector<FieldBuffer>& buffers, size_t index) {
  static const FieldBuffer kZero;
  return index < buffers.size() ? buffers[index] : kZero;
}

void AddField(const Place& place, const Type& declared, const FieldBuffer& buffer,
              Profile& profile);

void AddMembers(const Place& place, const Type& declared, const FieldBuffer& buffer,
                Profile& profile) {
  const Schema fields = declared.fields ? *declared.fields : Schema();
  if (!declared.is_guessed()) {
    for (size_t i = 0; i < fields.size(); ++i) {
      AddField(place.Member(fields[i].name), fields[i].type, OrZero(buffer.members, i), profile);
    }
    return;
  }
  // In the order of the first rows, and then those that came later.
  std::vector<std::pair<size_t, const FieldBuffer*>> members;
  members.reserve(buffer.members.size());
  for (const FieldBuffer& member : buffer.members) {
    members.emplace_back(std::ranges::find(fields, member.name, &Field::name) - fields.begin(),
                         &member);
  }
  std::ranges::sort(members);
  for (const auto& [index, member] : members) {
    const Type type = index < fields.size() ? fields[index].type : TypeOfAnyCells();
    AddField(place.Member(member->name), type, *member, profile);
  }
  if (buffer.has_more_members) {
    profile.notes.push_back(Concat("Of the fields of ", Quoted(place.name), ", only the first ",
                                   Grouped(FieldBuffer::kMostMembers), " by name are profiled"));
  }
}

void AddField(const Place& place, const Type& declared, const FieldBuffer& buffer,
              Profile& profile) {
  const FieldBuffer own = buffer.Settled();
  const bool is_settled = !declared.is_guessed() || (declared.stored && declared.is(Kind::kString));
  const Type type = is_settled ? declared : TypeOfCells(own.cells);
  ColumnProfile& column = profile.columns.emplace_back();
  column.name = place.name;
  column.path = place.path;
  column.type = type.is(Kind::kStruct) ? "struct" : type.ToString();
  if (type.is(Kind::kOther)) column.type = "other";
  column.guessed = type.is_guessed();
  column.count = buffer.present;
  column.nulls = place.slots - buffer.present;
  if (type.is_guessed() && !type.is_opaque()) DescribePlaceholders(own.cells, declared, column);
  if (type.is_guessed()) DescribeUnfitCells(own.cells, type, column);
  DescribeValues(own, type, column);
  if (column.placeholders > 0) DropPlaceholders(column);

  const Place inside = place.Elements(buffer.sizes.total);
  const FieldBuffer& elements = OrZero(buffer.elements, 0);
  if (type.is(Kind::kStruct)) AddMembers(place, declared, buffer, profile);
  if (type.is(Kind::kMap)) AddMembers(inside, ElementType(type), elements, profile);
  if (type.is(Kind::kArray)) {
    AddField(inside, type.is_guessed() ? TypeOfAnyCells() : ElementType(type), elements, profile);
  }
}

}  // namespace

void FinishColumn(const Field& column, const FieldBuffer& buffer, Profile& profile) {
  AddField({column.name, QuoteName(column.name), {column.name}, profile.rows}, column.type, buffer,
           profile);
}

}  // namespace parshall
