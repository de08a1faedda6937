#include "parshall/aggregate/functions/moments.h"

#include <array>
#include <numeric>

#include "parshall/base/simd.h"

namespace parshall {
namespace {

// A compiler may not reorder a sum of doubles, so the lanes are spelt out. Every processor then
// adds in the same order.
constexpr size_t kLanes = 16;
using Lanes = std::array<double, kLanes>;

template <class Add>
PARSHALL_INLINE void OverLanes(size_t size, Add add) {
  size_t at = 0;
  for (; at + kLanes <= size; at += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) add(lane, at + lane);
  }
  for (; at < size; ++at) add(0, at);
}

double SumOfLanes(const Lanes& lanes) { return std::accumulate(lanes.begin(), lanes.end(), 0.0); }

/// Measured from the first value, so that equal values have exactly that mean and no variance.
PARSHALL_VECTORIZED double Mean(std::span<const double> values, double* sum) {
  Lanes sums{};
  Lanes distances{};
  const double first = values[0];
  OverLanes(values.size(), [&](size_t lane, size_t at) {
    sums[lane] += values[at];
    distances[lane] += values[at] - first;
  });
  *sum = SumOfLanes(sums);
  return first + SumOfLanes(distances) / static_cast<double>(values.size());
}

PARSHALL_VECTORIZED double SumOfProducts(std::span<const double> x, double x_mean,
                                         std::span<const double> y, double y_mean) {
  Lanes products{};
  OverLanes(x.size(),
            [&](size_t lane, size_t at) { products[lane] += (x[at] - x_mean) * (y[at] - y_mean); });
  return SumOfLanes(products);
}

}  // namespace

double CentredProducts(std::span<const double> x, double x_mean, std::span<const double> y,
                       double y_mean) {
  return SumOfProducts(x, x_mean, y, y_mean);
}

Moments Moments::Of(std::span<const double> values, double* sum) {
  *sum = 0;
  if (values.empty()) return {};
  const double mean = Mean(values, sum);
  return {.count = std::ssize(values),
          .mean = mean,
          .squares = CentredProducts(values, mean, values, mean)};
}

double Moments::JoinWeight(const Moments& other) const {
  return static_cast<double>(count) * static_cast<double>(other.count) /
         static_cast<double>(count + other.count);
}

void Moments::Merge(const Moments& other) {
  if (count == 0) {
    *this = other;
  } else if (other.count > 0) {
    const double distance = other.mean - mean;
    squares += other.squares + distance * distance * JoinWeight(other);
    count += other.count;
    mean += distance * (static_cast<double>(other.count) / static_cast<double>(count));
  }
}

}  // namespace parshall
