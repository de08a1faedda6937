#include "parshall/check/drift/distribution.h"

#include <unordered_map>

#include "parshall/aggregate/functions/rank_sketch.h"
#include "parshall/aggregate/kept_text.h"
#include "parshall/base/calendar.h"
#include "parshall/base/data_error.h"
#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/expr/wrapped_times.h"

namespace parshall {
namespace {

/// Exact counts, or none: a summary of the frequent ones could not tell whether the rare ones of
/// two tables are the same.
struct CategoryCounts {
  static constexpr size_t kMostCategories = 100'000;

  struct Hash {
    using is_transparent = void;  // NOLINT(readability-identifier-naming)
    size_t operator()(Text text) const { return HashText(text); }
  };

  struct State {
    /// By what Kept gives.
    std::unordered_map<std::string, int64_t, Hash, std::equal_to<>> counts;
    int64_t too_many = 0;
    void Fields(auto visit) {
      visit("counts", counts);
      visit("too_many", too_many);
    }
  };

  static void AddKept(State& state, Text kept, int64_t rows) {
    if (state.too_many != 0) return;
    if (const auto known = state.counts.find(kept); known != state.counts.end()) {
      known->second += rows;
    } else if (state.counts.size() < kMostCategories) {
      state.counts.emplace(kept, rows);
    } else {
      state = {.too_many = 1};
    }
  }

  static void Add(State& state, Text text, int64_t rows) {
    text.size() <= kLongestKept ? AddKept(state, text, rows) : AddKept(state, Kept(text), rows);
  }

  static void ReduceEach(auto state_of, Rows& rows) {
    rows.ForEach<Text>([&](int64_t row, Text text) { Add(state_of(row), text, 1); });
  }

  static void Reduce(State& state, Rows& rows) {
    const Vector& texts = *rows.evaluator().Encoded(rows.args()[0]);
    if (!texts.dictionary || texts.dictionary->size() > texts.size())
      return ReduceEach([&](int64_t) -> State& { return state; }, rows);
    std::vector<int64_t> counts(texts.dictionary->size());
    rows.Present().ForEach([&](int64_t row) { ++counts[texts.codes[row]]; });
    for (int64_t code = 0; code < std::ssize(counts); ++code) {
      if (counts[code] > 0) Add(state, texts.dictionary->at<Text>(code), counts[code]);
    }
  }

  static void Merge(State& state, const State& other) {
    if (other.too_many != 0) state = {.too_many = 1};
    for (const auto& [kept, rows] : other.counts) AddKept(state, kept, rows);
  }
};

template <class T>
void AddRanks(const Buffers& buffers, int64_t group, Distribution& found) {
  const auto& state = FoldBuffers<RankSketch<T>>::StateOf(buffers, group);
  for (const auto& [key, rows] : QuantileSketch<T>::Weighted(state.keys)) found.Add(key, rows);
  if (state.nans > 0) found.Add(OrderKey(std::nan("")), state.nans);
  if (found.count > 0)
    found.error = static_cast<double>(state.error) / static_cast<double>(found.count);
}

void AddCategories(const Buffers& buffers, int64_t group, const Expr& values, Distribution& found) {
  const auto& state = FoldBuffers<CategoryCounts>::StateOf(buffers, group);
  if (state.too_many != 0) {
    TypeError(Concat("the column has over ", Grouped(CategoryCounts::kMostCategories),
                     " different values, too many to compare as categories"));
  }
  for (const auto& [kept, rows] : state.counts) {
    found.categories[ShownApart(kept, values.type.is(Kind::kBinary))] += rows;
    found.count += rows;
  }
}

/// `convert` keeps the order of the keys, and may make neighbours equal.
template <class Convert>
void Rekey(Distribution& of, const Type& type, Convert convert) {
  Distribution converted{.type = type, .error = of.error};
  for (const auto& [key, rows] : of.points) converted.Add(convert(key), rows);
  of = std::move(converted);
}

void ToFloating(Distribution& of, Kind kind) {
  Rekey(of, kind, [&](Int128 key) {
    const double real = of.type.is_floating() ? FromOrderKey(static_cast<int64_t>(key))
                                              : DecimalToDouble(key, of.type.scale);
    return OrderKey(kind == Kind::kFloat ? static_cast<float>(real) : real);
  });
}

bool FitsScale(const Distribution& of, int scale) {
  return std::ranges::all_of(of.points, [&](const Distribution::Point& point) {
    return Rescale(point.key, of.type.scale, scale, Rounding::kFloor).has_value();
  });
}

void NumbersToOneType(Distribution& a, Distribution& b) {
  const int scale = std::max(a.type.scale, b.type.scale);
  const bool is_exact = a.type.is_exact_number() && b.type.is_exact_number() &&
                        FitsScale(a, scale) && FitsScale(b, scale);
  // The float 0.1 is what the double or the decimal 0.1 becomes when it is stored as a float.
  const bool is_single = (a.type.is(Kind::kFloat) || b.type.is(Kind::kFloat)) &&
                         !a.type.is_integer() && !b.type.is_integer();
  for (Distribution* side : {&a, &b}) {
    if (!is_exact) {
      ToFloating(*side, is_single ? Kind::kFloat : Kind::kDouble);
      continue;
    }
    Rekey(*side, Type::Decimal(kMaxDigits, scale),
          [&](Int128 key) { return *Rescale(key, side->type.scale, scale, Rounding::kFloor); });
  }
}

}  // namespace

void Distribution::Add(Int128 key, int64_t rows) {
  if (points.empty() || points.back().key != key) points.push_back({key, 0});
  points.back().count += rows;
  count += rows;
}

bool AreOfOneFamily(const Type& a, const Type& b) {
  return a.kind == b.kind || (a.is_number() && b.is_number()) ||
         (a.is_datetime() && b.is_datetime()) || (a.is_duration() && b.is_duration());
}

void ToOneType(Distribution& a, Distribution& b) {
  if (a.type == b.type) return;
  if (a.type.is_number()) return NumbersToOneType(a, b);
  if (!a.type.is_datetime()) return;
  Rekey(a.type.is(Kind::kDate) ? a : b, Kind::kTimestamp,
        [](Int128 days) { return days * kMicrosPerDay; });
}

std::optional<Distribution> AsWritten(const Distribution& values) {
  const bool is_date = values.type.is(Kind::kDate);
  const bool is_whole = values.type.is_exact_number() && values.type.scale == 0;
  if (values.error > 0 || !(is_date || is_whole)) return std::nullopt;
  Distribution cells{.type = Kind::kString, .count = values.count};
  for (const auto& [key, rows] : values.points)
    cells.categories[is_date ? FormatDate(static_cast<int64_t>(key)) : FormatDecimal(key, 0)] =
        rows;
  return cells;
}

std::optional<Distribution> AsValues(const Distribution& cells, const Type& type) {
  std::map<Int128, int64_t> counts;
  for (const auto& [cell, rows] : cells.categories) {
    std::optional<Int128> key;
    if (type.is_number()) {
      key = ParseInteger(cell);
    } else if (const auto nanos = IsTimeOfDay(type) ? ParseTimeOfDay(cell) : ParseDuration(cell)) {
      key = *nanos / 1000;
    }
    if (!key) return std::nullopt;
    counts[*key] += rows;
  }
  Distribution values{.type = type.is_number() ? Kind::kBigInt : Kind::kTimeInterval};
  for (const auto& [key, rows] : counts) values.Add(key, rows);
  return values;
}

Measure MeasureDistribution(const Expr* values, const Expr* where) {
  Measure measure = WithLayout(values->type.layout(), [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Text> || std::is_same_v<T, bool>) {
      return MakeMeasure("category counts", CategoryCounts(), {values});
    } else {
      return MakeMeasure("rank sketch", RankSketch<T>(), {values});
    }
  });
  measure.filter = where;
  return measure;
}

Distribution DistributionOf(const Buffers& buffers, int64_t group, const Expr& values) {
  Distribution found{.type = values.type};
  WithLayout(values.type.layout(), [&]<class T>(T) {
    if constexpr (std::is_same_v<T, Text> || std::is_same_v<T, bool>) {
      AddCategories(buffers, group, values, found);
    } else {
      AddRanks<T>(buffers, group, found);
    }
  });
  return found;
}

}  // namespace parshall
