#include "parshall/check/keys/shuffle.h"

#include <arrow/buffer.h>

#include "parshall/aggregate/batch_bytes.h"
#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/check/keys/held.h"

namespace parshall {
namespace {

struct KeyBlock {
  size_t measure = 0;
  std::vector<std::string> batches;
};

}  // namespace

KeyBlocks::KeyBlocks(const ScanPlan& plan, Partial& partial) {
  for (size_t measure = 0; measure < plan.measures().size(); ++measure) {
    if (!plan.measures()[measure].holds_keys) continue;
    const auto keys = HeldKeys::Of(*partial.slots[measure].buffer).TakeKeys();
    for (int number = 0; keys && number < Exchange::kBuckets; ++number) {
      Exchange::KeyRange range = Exchange::Cursor::RangeOf(keys, number, number + 1);
      if (range.batches() > 0) buckets_.push_back({measure, number, std::move(range)});
    }
  }
}

std::optional<std::pair<int, std::string>> KeyBlocks::Next() {
  constexpr size_t kFullBytes = 4 << 20;
  if (buckets_.empty()) return std::nullopt;
  Bucket& bucket = buckets_.front();
  KeyBlock block{.measure = bucket.measure};
  for (size_t bytes = 0; bytes < kFullBytes && bucket.next_batch < bucket.range.batches();) {
    block.batches.push_back(BatchToBytes(*bucket.range.Read(bucket.next_batch++))->ToString());
    bytes += block.batches.back().size();
  }
  std::pair<int, std::string> next(bucket.number, "");
  internal::WriteBytes(block, next.second);
  if (bucket.next_batch == bucket.range.batches()) buckets_.pop_front();
  return next;
}

void AddKeyBlock(std::string_view block, Partial& partial) {
  auto [measure, batches] = internal::Read<KeyBlock>(block);
  HeldKeys& keys = HeldKeys::Of(*partial.slots.at(measure).buffer);
  for (std::string& bytes : batches)
    keys.Add(BatchFromBytes(arrow::Buffer::FromString(std::move(bytes))));
}

}  // namespace parshall
