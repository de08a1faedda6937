#include "parshall/check/keys/failing.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/builder_binary.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

void AppendIdentity(std::string_view identity, std::string& bytes) {
  internal::WriteBytes(static_cast<uint32_t>(identity.size()), bytes);
  bytes += identity;
}

}  // namespace

std::string KeyIdentity(std::string_view group, std::string_view key) {
  return group.empty() ? Concat(":", key) : Concat(std::to_string(group.size()), ":", group, key);
}

void FailingKeys::Add(std::string_view identity) {
  bytes_ += std::ssize(identity) + int64_t{sizeof(uint32_t)};
  AppendIdentity(identity, waiting_);
  if (std::ssize(waiting_) >= KeyShare::kBatchBytes) Batches();
}

void FailingKeys::Merge(const FailingKeys& other) {
  bytes_ += other.bytes_;
  waiting_ += other.waiting_;
  share_.Adopt(other.share_);
  if (std::ssize(waiting_) >= KeyShare::kBatchBytes) Batches();
}

bool FailingKeys::FitInMemory() const {
  // A hash set's nodes, and the copies that a Routing makes.
  constexpr int64_t kGrowth = 10;
  return bytes_ * kGrowth <= share_.budget().waiting;
}

std::string FailingKeys::ToBytes() const {
  std::string bytes = waiting_;
  if (share_.empty()) return bytes;
  bytes.reserve(bytes_);
  const Exchange::KeyRange all = Exchange::Cursor::RangeOf(share_.Gather(), 0, Exchange::kBuckets);
  for (size_t i = 0; i < all.batches(); ++i) {
    const arrow::BinaryArray identities(all.Read(i)->column_data(0));
    for (int64_t row = 0; row < identities.length(); ++row)
      AppendIdentity(identities.GetView(row), bytes);
  }
  return bytes;
}

void FailingKeys::ForEachIn(std::string_view bytes,
                            const std::function<void(std::string_view)>& visit) {
  while (!bytes.empty()) {
    const auto size = internal::Read<uint32_t>(bytes);
    if (size > bytes.size()) internal::DamagedBuffer();
    visit(bytes.substr(0, size));
    bytes.remove_prefix(size);
  }
}

const KeyShare& FailingKeys::Batches() {
  if (waiting_.empty()) return share_;
  arrow::BinaryBuilder builder;
  ForEachIn(waiting_, [&](std::string_view identity) { Require(builder.Append(identity)); });
  const std::shared_ptr<arrow::Array> identities = Unwrap(builder.Finish());
  share_.Add(arrow::RecordBatch::Make(arrow::schema({arrow::field("key", arrow::binary())}),
                                      identities->length(), {identities}));
  waiting_.clear();
  return share_;
}

}  // namespace parshall
