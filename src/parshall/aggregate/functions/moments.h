#pragma once

#include <cstdint>
#include <span>

namespace parshall {

/// A count, a mean, and the sum of squared distances from that mean. Sums of plain squares would
/// lose a small variance under a large offset.
struct Moments {
  int64_t count = 0;
  double mean = 0;
  double squares = 0;

  /// Also gives the values' plain sum, which costs nothing in the same loop.
  static Moments Of(std::span<const double> values, double* sum);
  /// An infinity has no distance from itself, and so gives NaN.
  static Moments Of(double value) { return {.count = 1, .mean = value, .squares = value * 0 + 0}; }

  /// What the square of the distance between two means adds to their joint squares.
  double JoinWeight(const Moments& other) const;
  /// Chan, Golub and LeVeque's update.
  void Merge(const Moments& other);
};

/// The sum of (x - x_mean) * (y - y_mean).
double CentredProducts(std::span<const double> x, double x_mean, std::span<const double> y,
                       double y_mean);

}  // namespace parshall
