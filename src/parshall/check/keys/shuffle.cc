#include "parshall/check/keys/shuffle.h"

#include <arrow/buffer.h>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/check/keys/counts.h"

namespace parshall {
namespace {

struct Parcel {
  size_t measure = 0;
  std::vector<std::string> batches;
};

}  // namespace

KeyParcels::KeyParcels(const ScanPlan& plan, Partial& partial) {
  for (size_t measure = 0; measure < plan.measures().size(); ++measure) {
    if (!plan.measures()[measure].holds_keys) continue;
    const auto keys = KeyCounts::Of(*partial.slots[measure].buffer).TakeKeys();
    for (int number = 0; keys && number < Exchange::kBuckets; ++number) {
      Exchange::Part part = Exchange::Cursor::PartOf(keys, number, number + 1);
      if (part.batches() > 0) buckets_.push_back({measure, number, std::move(part)});
    }
  }
}

std::optional<std::pair<int, std::string>> KeyParcels::Next() {
  constexpr size_t kFullBytes = 4 << 20;
  if (buckets_.empty()) return std::nullopt;
  Bucket& bucket = buckets_.front();
  Parcel parcel{.measure = bucket.measure};
  for (size_t bytes = 0; bytes < kFullBytes && bucket.next_batch < bucket.part.batches();) {
    parcel.batches.push_back(BatchToBytes(*bucket.part.Read(bucket.next_batch++))->ToString());
    bytes += parcel.batches.back().size();
  }
  std::pair<int, std::string> next(bucket.number, "");
  internal::WriteBytes(parcel, next.second);
  if (bucket.next_batch == bucket.part.batches()) buckets_.pop_front();
  return next;
}

void AddParcel(std::string_view parcel, Partial& partial) {
  auto [measure, batches] = internal::Read<Parcel>(parcel);
  KeyCounts& keys = KeyCounts::Of(*partial.slots.at(measure).buffer);
  for (std::string& bytes : batches)
    keys.Add(BatchFromBytes(arrow::Buffer::FromString(std::move(bytes))));
}

}  // namespace parshall
