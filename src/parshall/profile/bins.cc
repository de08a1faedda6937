#include "parshall/profile/bins.h"

#include <cmath>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

constexpr int kMostBins = 20;

std::vector<Int128> Multiples(Int128 least, Int128 most, Int128 step) {
  std::vector<Int128> edges;
  const Int128 last = Divide(most, step, Rounding::kFloor);
  for (Int128 i = Divide(least, step, Rounding::kFloor); i < last;) edges.push_back(++i * step);
  return edges;
}

/// Empty if none of the steps is long enough.
std::optional<std::vector<Int128>> ByFirstOf(std::initializer_list<int64_t> steps, int64_t unit,
                                             Int128 least, Int128 most) {
  for (const int64_t step : steps) {
    if (most - least < Int128{step} * unit * kMostBins) {
      return Multiples(least, most, Int128{step} * unit);
    }
  }
  return std::nullopt;
}

Int128 MonthOf(Int128 days) {
  const CivilDate date = ToCivil(static_cast<int64_t>(days));
  return 12 * date.year + date.month - 1;
}

}  // namespace

std::vector<double> EdgesOfReals(double least, double most) {
  // Divided first, as the difference may overflow.
  const double shortest = most / kMostBins - least / kMostBins;
  if (!std::isnormal(shortest)) return {};
  const auto exponent = static_cast<int>(std::floor(std::log10(shortest)));
  const double unit = std::pow(10.0, exponent);
  const int digit = shortest < 2 * unit ? 2 : (shortest < 5 * unit ? 5 : 10);
  const auto first = static_cast<int64_t>(std::floor(least / (digit * unit)));
  std::vector<double> edges;
  for (int64_t i = first; i <= first + kMostBins + 1; ++i) {
    // Through text, so that an edge is 0.3 and not 0.30000000000000004.
    const double edge =
        *ParseDouble(Concat(std::to_string(i * digit), "e", std::to_string(exponent)));
    if (edge > (edges.empty() ? least : edges.back()) && edge <= most) edges.push_back(edge);
  }
  return edges;
}

std::vector<Int128> EdgesOfIntegers(Int128 least, Int128 most) {
  const Int128 half_span = most / 2 - least / 2;
  for (Int128 unit = 1;; unit *= 10) {
    for (const int digit : {1, 2, 5}) {
      if (half_span / (kMostBins / 2) < digit * unit) return Multiples(least, most, digit * unit);
    }
  }
}

std::vector<Int128> EdgesOfDays(Int128 least, Int128 most) {
  if (auto days = ByFirstOf({1, 2, 7}, 1, least, most)) return *days;
  const Int128 first = MonthOf(least);
  const Int128 last = MonthOf(most);
  std::optional<std::vector<Int128>> edges = ByFirstOf({1, 2, 3, 6}, 1, first, last);
  if (!edges) {
    edges =
        EdgesOfIntegers(Divide(first, 12, Rounding::kFloor), Divide(last, 12, Rounding::kFloor));
    for (Int128& year : *edges) year *= 12;
  }
  for (Int128& edge : *edges) {
    const auto month = static_cast<int64_t>(edge);
    edge = ToDays({.year = FloorDiv(month, 12), .month = FloorMod(month, 12) + 1});
  }
  return *edges;
}

std::vector<Int128> EdgesOfMicros(Int128 least, Int128 most) {
  if (most - least < 10 * kMicrosPerSecond) return EdgesOfIntegers(least, most);
  for (const int64_t unit : {kMicrosPerSecond, kMicrosPerMinute}) {
    if (auto edges = ByFirstOf({1, 2, 5, 10, 30}, unit, least, most)) return *edges;
  }
  if (auto edges = ByFirstOf({1, 2, 6, 12}, kMicrosPerHour, least, most)) return *edges;
  std::vector<Int128> edges = EdgesOfDays(Divide(least, kMicrosPerDay, Rounding::kFloor),
                                          Divide(most, kMicrosPerDay, Rounding::kFloor));
  for (Int128& day : edges) day *= kMicrosPerDay;
  return edges;
}

}  // namespace parshall
