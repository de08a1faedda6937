// approx_count_distinct: a set of hashes while there are few, then HyperLogLog.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>
#include <vector>

#include "parshall/aggregate/fold.h"
#include "parshall/aggregate/functions.h"
#include "parshall/aggregate/hash.h"
#include "parshall/aggregate/order_key.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/cells.h"

namespace parshall {
namespace {

constexpr int64_t kMostExact = 1000;
constexpr int kLeastPrecision = 14;

uint64_t Hash(int64_t value) { return Mix(value); }
uint64_t Hash(double value) { return Mix(OrderKey(value)); }
uint64_t Hash(Text value) { return HashText(value); }
uint64_t Hash(Int128 value) {
  return Mix(static_cast<uint64_t>(value) ^ Mix(static_cast<uint64_t>(value >> 64)));
}

struct Sketch {
  /// An open-addressed set, in which 0 is a free slot. Empty once there are registers.
  std::vector<uint64_t> hashes;
  int64_t count = 0;
  std::vector<uint8_t> registers;
  void Fields(auto visit) {
    visit("hashes", hashes);
    visit("count", count);
    visit("registers", registers);
  }
};

/// Ertl's estimator ("New cardinality estimation algorithms for HyperLogLog sketches", 2017),
/// which needs no table of corrections. Its term for full registers matters only near 2^64 values.
int64_t Estimate(const Sketch& sketch) {
  if (sketch.registers.empty()) return sketch.count;
  const auto size = static_cast<double>(sketch.registers.size());
  double total = 0;
  double empty = 0;
  for (const uint8_t rank : sketch.registers) {
    (rank == 0 ? empty : total) += std::ldexp(1.0, -rank);
  }
  double share = empty / size;
  double sigma = share;
  for (int power = 0; power < 64; ++power) {
    share *= share;
    sigma += std::ldexp(share, power);
  }
  const double estimate = size * size / (2 * std::numbers::ln2) / (total + size * sigma);
  return std::max<int64_t>(kMostExact + 1, std::llround(estimate));
}

template <class T>
struct DistinctSketch {
  using State = Sketch;

  int precision = kLeastPrecision;

  static void Raise(uint8_t* registers, int precision, uint64_t hash) {
    const auto rank =
        static_cast<uint8_t>(std::countl_zero(hash << precision | 1U << (precision - 1)) + 1);
    const uint64_t index = hash >> (64 - precision);
    // Seldom true, and a store would make the next row of this register wait.
    if (rank > registers[index]) registers[index] = rank;
  }

  void UseRegisters(State& state) const {
    if (!state.registers.empty()) return;
    state.registers.resize(size_t{1} << precision);
    for (const uint64_t hash : std::exchange(state.hashes, {})) {
      if (hash != 0) Raise(state.registers.data(), precision, hash);
    }
    state.count = 0;
  }

  /// Whether it was new.
  static bool Insert(std::vector<uint64_t>& hashes, uint64_t hash) {
    size_t slot = hash & (hashes.size() - 1);
    while (hashes[slot] != hash && hashes[slot] != 0) slot = (slot + 1) & (hashes.size() - 1);
    return std::exchange(hashes[slot], hash) == 0;
  }

  void Add(State& state, uint64_t hash) const {
    if (!state.registers.empty()) return Raise(state.registers.data(), precision, hash);
    // It starts small, as there may be millions of groups with a few values each.
    if (3 * state.count >= std::ssize(state.hashes)) {
      std::vector<uint64_t> larger(std::max<size_t>(4, 4 * state.hashes.size()));
      for (const uint64_t known : std::exchange(state.hashes, std::move(larger))) {
        if (known != 0) Insert(state.hashes, known);
      }
    }
    if (Insert(state.hashes, std::max<uint64_t>(hash, 1)) && ++state.count > kMostExact) {
      UseRegisters(state);
    }
  }

  void ReduceEach(auto state_of, Rows& rows) const {
    rows.ForEach<T>([&](int64_t row, T value) { Add(state_of(row), Hash(value)); });
  }

  void Reduce(State& state, Rows& rows) const {
    const std::span<const T> values = rows.Dense<T>(0, rows.Present());
    size_t at = 0;
    for (; at < values.size() && state.registers.empty(); ++at) Add(state, Hash(values[at]));
    uint8_t* registers = state.registers.data();
    for (const int bits = precision; at < values.size(); ++at)
      Raise(registers, bits, Hash(values[at]));
  }

  /// Spark's sketch has the same error but other hashes, so only its estimate is kept.
  std::vector<std::string> SparkAggregates(const std::vector<std::string>& args) const {
    const std::string value = std::is_same_v<T, double> ? args[0] + " + 0.0D" : args[0];
    const bool as_it_is = std::is_same_v<T, int64_t>;
    // Its own hash would skip an empty string.
    const std::string hashed = as_it_is
                                   ? Concat("CAST(", value, " AS bigint)")
                                   : Concat("nvl2(", args[0], ", xxhash64(", value, "), NULL)");
    return {Concat("hll_sketch_estimate(hll_sketch_agg(", hashed, ", ", std::to_string(precision),
                   "))")};
  }
  static State FromSpark(const std::vector<Scalar>& results) {
    return {.count = std::get<int64_t>(results[0])};
  }

  void Merge(State& state, const State& other) const {
    for (const uint64_t hash : other.hashes) {
      if (hash != 0) Add(state, hash);
    }
    if (other.registers.empty()) return;
    UseRegisters(state);
    if (other.registers.size() != state.registers.size()) DamagedBuffer();
    std::ranges::transform(state.registers, other.registers, state.registers.begin(),
                           [](uint8_t a, uint8_t b) { return std::max(a, b); });
  }
};

}  // namespace

AggregateCall BindDistinctSketch(ExprPool& pool, const std::string& name, const Exprs& args) {
  // In a text file, whole numbers are often codes, of which 007 and 7 are two.
  const Expr* value = args[0]->type.is_exact_number() ? Written(args[0]) : args[0];
  if (value->type.is_opaque()) {
    TypeError(Concat("type error: ", name, " does not take ", value->type.ToString()));
  }
  if (value->type.layout() == Layout::kBits) value = Cast(pool, value, Kind::kInt);
  int precision = kLeastPrecision;
  if (args.size() > 1) {
    const double error = ConstantNumber(args[1], "the relative error", 0.001, 1);
    while (1.04 / std::sqrt(1 << precision) > error) ++precision;
  }
  return WithLayout(value->type.layout(), [&]<class T>(T) {
    using Hashed = std::conditional_t<std::is_same_v<T, bool>, int64_t, T>;
    return MakeCall(Concat("distinct sketch (2^", std::to_string(precision), " registers)"),
                    DistinctSketch<Hashed>{precision}, {value}, Kind::kBigInt, Estimate);
  });
}

}  // namespace parshall
