#include "parshall/aggregate/group/key_store.h"

#include <arrow/buffer.h>

#include <algorithm>

#include "parshall/aggregate/batch_bytes.h"

namespace parshall {

MemoryBudget KeyStore::budget() const {
  return {memory_->limit / std::max(memory_->stores, 1), memory_->threads,
          memory_->spill_directory};
}

void KeyShare::Add(const BatchPtr& batch) {
  Write([&](Exchange& exchange, int64_t writer) { exchange.Add(batch, writer); });
}

void KeyShare::Write(const std::function<void(Exchange&, int64_t writer)>& write) {
  if (!exchange_) {
    const std::scoped_lock lock(store_->mutex_);
    exchange_ = store_->exchange_.lock();
    if (!exchange_) exchange_ = std::make_shared<Exchange>(store_->packed_type_, store_->budget());
    store_->exchange_ = exchange_;
  }
  write(*exchange_, *writers_.insert(store_->next_writer_++).first);
}

void KeyShare::Adopt(const KeyShare& other) {
  if (other.empty()) return;
  if (other.store_ != store_) {
    for (std::string& bytes : other.Save())
      Add(BatchFromBytes(arrow::Buffer::FromString(std::move(bytes))));
    return;
  }
  exchange_ = other.exchange_;
  writers_.insert(other.writers_.begin(), other.writers_.end());
}

void KeyShare::Clear() {
  exchange_.reset();
  writers_.clear();
}

std::vector<std::string> KeyShare::Save() const {
  if (empty()) return {};
  const Exchange::KeyRange all = Exchange::Cursor::RangeOf(Gather(), 0, Exchange::kBuckets);
  std::vector<std::string> saved(all.batches());
  for (size_t i = 0; i < saved.size(); ++i) saved[i] = BatchToBytes(*all.Read(i))->ToString();
  return saved;
}

}  // namespace parshall
