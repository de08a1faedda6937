#include "parshall/source/orc/times.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "parshall/base/calendar.h"
#include "parshall/source/times/array_leaves.h"
#include "parshall/source/times/julian.h"
#include "parshall/source/times/zone_offsets.h"

namespace parshall {
namespace {

using OrcColumn = OrcFooter::Column;

/// Seconds are stored from 2015-01-01 on the writer's clock.
constexpr int64_t kOrcEpoch = 1'420'070'400;

[[noreturn]] void TimeOutOfRange() { throw std::runtime_error("a timestamp is out of range"); }

/// The lowest three bits count the zeros that were left out. Arrow writes negative ones before
/// 1970.
int64_t NanosOf(uint64_t stored) {
  int64_t nanos = static_cast<int64_t>(stored) >> 3;
  const auto fits = [&] { return nanos > -1'000'000'000 && nanos < 1'000'000'000; };
  for (uint64_t zeros = (stored & 7) == 0 ? 0 : (stored & 7) + 1; zeros > 0 && fits(); --zeros)
    nanos *= 10;
  if (!fits()) DamagedOrc();
  return nanos;
}

}  // namespace

OrcTimes::OrcTimes(OrcFooter footer, std::shared_ptr<arrow::io::RandomAccessFile> file, int stripe)
    : footer_(std::move(footer)), file_(std::move(file)), stripe_(stripe) {}

std::vector<uint64_t> OrcTimes::LeavesOf(int field) const {
  std::vector<uint64_t> leaves;
  // A field's columns are numbered one after another.
  uint64_t last = footer_.columns().at(0).children.at(field);
  for (uint64_t id = last; id <= last; ++id) {
    const OrcColumn& column = footer_.columns().at(id);
    if (column.kind != OrcColumn::kNested) leaves.push_back(id);
    if (!column.children.empty()) last = std::max(last, column.children.back());
  }
  return leaves;
}

bool OrcTimes::IsDecodedHere(uint64_t column) const {
  const OrcColumn::Kind kind = footer_.columns()[column].kind;
  return (kind == OrcColumn::kTimestamp || kind == OrcColumn::kInstant) && footer_.can_decompress();
}

bool OrcTimes::NeedsBareSeconds(const std::vector<int>& fields) const {
  return std::ranges::any_of(fields, [&](int field) {
    return std::ranges::any_of(LeavesOf(field), [&](uint64_t leaf) { return IsDecodedHere(leaf); });
  });
}

ArrayPtr OrcTimes::Mend(int field, const ArrayPtr& array) {
  const std::vector<uint64_t> leaves = LeavesOf(field);
  const auto is_other = [&](uint64_t id) {
    return footer_.columns()[id].kind == OrcColumn::kOther;
  };
  if (std::ranges::all_of(leaves, is_other)) return array;
  return WithLeaves(array, [&](const ArrayPtr& leaf, size_t number, const Bits& filled) {
    return MendLeaf(leaves.at(number), leaf, filled);
  });
}

ArrowTypePtr OrcTimes::TimestampType(uint64_t column) const {
  const OrcColumn& stored = footer_.columns()[column];
  if (stored.kind == OrcColumn::kMicros) return arrow::timestamp(arrow::TimeUnit::MICRO);
  const bool coarse = footer_.is_sparks() || stored.is_wide;
  const bool zoned = footer_.is_sparks() || stored.kind == OrcColumn::kInstant;
  return arrow::timestamp(coarse ? arrow::TimeUnit::MICRO : arrow::TimeUnit::NANO,
                          zoned ? "UTC" : "");
}

ArrayPtr OrcTimes::MendLeaf(uint64_t column, const ArrayPtr& leaf, const Bits& filled) {
  const OrcColumn& described = footer_.columns()[column];
  if (described.kind == OrcColumn::kOther) return leaf;
  if (described.kind == OrcColumn::kDate) return footer_.is_julian() ? Rebased(leaf, {}) : leaf;
  ArrayPtr mended = leaf->Copy();
  mended->type = TimestampType(column);
  if (described.kind == OrcColumn::kMicros || !filled.Any()) return mended;
  const bool fine = !footer_.is_sparks() && !described.is_wide;
  if (!IsDecodedHere(column)) {
    if (fine) return mended;
    throw std::runtime_error(
        "the writer's time zone cannot be read under LZO compression; save it with another");
  }
  std::vector<int64_t> stored;
  stored.reserve(leaf->length);
  const auto* seconds = leaf->GetValues<int64_t>(1);
  filled.ForEach([&](int64_t slot) { stored.push_back(seconds[slot]); });
  const std::vector<int64_t> times = Decode(column, stored, fine);
  std::vector<int64_t> slots(leaf->offset + leaf->length);
  auto next = times.begin();
  filled.ForEach([&](int64_t slot) { slots[leaf->offset + slot] = *next++; });
  mended->buffers[1] = arrow::Buffer::FromVector(std::move(slots));
  return mended;
}

std::vector<int64_t> OrcTimes::Decode(uint64_t column, const std::vector<int64_t>& stored,
                                      bool fine) {
  constexpr int64_t kMostSeconds = INT64_MAX / kMicrosPerSecond - 2 * kOrcEpoch;
  OrcRuns& fractions = FractionsOf(column);
  const bool by_clock = footer_.columns()[column].kind == OrcColumn::kTimestamp;
  const std::string zone = by_clock ? stripe_footer_->zone : "UTC";
  const int64_t epoch = kOrcEpoch - ZoneOffsets(zone, {kOrcEpoch}, Clock::kLocal)[0];
  std::vector<int64_t> times(stored.size());
  std::vector<int64_t> spare_nanos(stored.size());
  for (size_t i = 0; i < stored.size(); ++i) {
    if (stored[i] < -kMostSeconds || stored[i] > kMostSeconds) TimeOutOfRange();
    const int64_t nanos = NanosOf(fractions.Next());
    const int64_t seconds = stored[i] + epoch;
    // Writers round a negative number of milliseconds towards zero.
    const int64_t excess = seconds < 0 && nanos > 999'999 ? 1 : 0;
    times[i] = (seconds - excess) * kMicrosPerSecond + FloorDiv(nanos, 1000);
    spare_nanos[i] = FloorMod(nanos, 1000);
  }
  if (by_clock && !footer_.is_sparks()) {
    ToWritersClock(times);
    if (footer_.is_julian()) RebaseInstants(times, "UTC");
  } else if (footer_.is_julian()) {
    RebaseInstants(times, zone);
  }
  for (size_t i = 0; fine && i < times.size(); ++i) {
    if (times[i] <= INT64_MIN / 1000 || times[i] >= INT64_MAX / 1000) TimeOutOfRange();
    times[i] = times[i] * 1000 + spare_nanos[i];
  }
  return times;
}

void OrcTimes::ToWritersClock(std::vector<int64_t>& micros) const {
  const std::string& zone = stripe_footer_->zone;
  std::vector<int64_t> seconds;
  seconds.reserve(micros.size());
  for (const int64_t instant : micros) seconds.push_back(FloorDiv(instant, kMicrosPerSecond));
  const std::vector<int64_t> offsets = ZoneOffsets(zone, std::move(seconds), Clock::kUtc);
  const int64_t standard = StandardOffset(zone);
  for (size_t i = 0; i < micros.size(); ++i) {
    const bool is_standard = footer_.is_javas() && micros[i] < kFirstZonedMicros;
    micros[i] += (is_standard ? standard : offsets[i]) * kMicrosPerSecond;
  }
}

OrcRuns& OrcTimes::FractionsOf(uint64_t column) {
  if (const auto known = fractions_.find(column); known != fractions_.end()) return known->second;
  if (!stripe_footer_) stripe_footer_ = footer_.ReadStripeFooter(*file_, stripe_);
  if (column >= stripe_footer_->has_old_runs.size()) DamagedOrc();
  return fractions_
      .try_emplace(column, footer_.ReadStream(*file_, stripe_footer_->secondary[column]),
                   stripe_footer_->has_old_runs[column])
      .first->second;
}

}  // namespace parshall
