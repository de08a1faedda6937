#include "parshall/check/drift/distance.h"

#include <algorithm>
#include <cmath>

#include "parshall/check/drift/bins.h"

namespace parshall {
namespace {

DriftDistance KolmogorovSmirnov(const Distribution& here, const Distribution& ref) {
  // In whole numbers, so that a quarter is exactly 0.25.
  Int128 gap = 0;
  Int128 widest = 0;
  auto ours = here.points.begin();
  auto theirs = ref.points.begin();
  while (ours != here.points.end() && theirs != ref.points.end()) {
    const Int128 key = std::min(ours->key, theirs->key);
    if (ours->key == key) gap += Int128{(ours++)->count} * ref.count;
    if (theirs->key == key) gap -= Int128{(theirs++)->count} * here.count;
    widest = std::max({widest, gap, -gap});
  }
  return {static_cast<double>(widest) / static_cast<double>(Int128{here.count} * ref.count),
          here.error + ref.error};
}

/// An empty bin has the usual small share, or less if the other side's share is itself small.
double StabilityTerm(double a, double b) {
  constexpr double kEmptyShare = 1e-4;
  if (a == b) return 0;
  if (a == 0) a = std::min(kEmptyShare, b / 10);
  if (b == 0) b = std::min(kEmptyShare, a / 10);
  return (a - b) * std::log(a / b);
}

double DivergenceTerm(double a, double b) {
  const auto half = [&](double share) {
    return share > 0 ? share * std::log2(2 * share / (a + b)) / 2 : 0;
  };
  return std::max(0.0, half(a) + half(b));
}

/// The ends of the range in which a true share lies, in ascending order. One row is an end too, as
/// the stability index jumps from there to an empty bin.
std::vector<double> ExtremeShares(double share, double error, int64_t count) {
  if (error == 0) return {share};
  const double most = std::min(1.0, share + error);
  if (share > error) return {share - error, most};
  return {0, std::min(most, 1 / static_cast<double>(count)), most};
}

struct TermSums {
  double value = 0;
  double least = 0;
  double most = 0;
};

/// Each term grows as its two shares move apart, so it is at its extremes where they are.
TermSums SumOverBins(const Distribution& here, const Distribution& ref,
                     double (*term)(double, double)) {
  TermSums sums;
  for (const SharedBin& bin : BinsOf(here, ref, /*with_labels=*/false)) {
    const std::vector<double> ours = ExtremeShares(bin.here, bin.here_error, here.count);
    const std::vector<double> theirs = ExtremeShares(bin.in_ref, bin.ref_error, ref.count);
    const double value = term(bin.here, bin.in_ref);
    const bool may_be_equal = ours.front() <= theirs.back() && theirs.front() <= ours.back();
    double least = may_be_equal ? 0 : value;
    double most = value;
    for (const double a : ours) {
      for (const double b : theirs) {
        least = std::min(least, term(a, b));
        most = std::max(most, term(a, b));
      }
    }
    sums = {sums.value + value, sums.least + least, sums.most + most};
  }
  return sums;
}

}  // namespace

DriftDistance DistanceBetween(const Distribution& here, const Distribution& ref,
                              DriftRule::Method method) {
  if (method == DriftRule::Method::kKs) return KolmogorovSmirnov(here, ref);
  const bool is_psi = method == DriftRule::Method::kPsi;
  const TermSums sums = SumOverBins(here, ref, is_psi ? StabilityTerm : DivergenceTerm);
  const auto finish = [&](double sum) { return is_psi ? sum : std::sqrt(std::min(sum, 1.0)); };
  const double value = finish(sums.value);
  return {value, std::max(value - finish(sums.least), finish(sums.most) - value)};
}

}  // namespace parshall
