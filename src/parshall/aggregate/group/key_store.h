#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "parshall/aggregate/group/exchange.h"

namespace parshall {

/// What the measures of one plan may hold between them.
struct KeyMemory {
  int64_t limit = 0;
  int threads = 1;
  std::string spill_directory;
  int stores = 0;
};

/// One measure's batches of keys. All its buffers write to one exchange, which keeps them within
/// the limit, so merging two buffers moves no key.
class KeyStore {
 public:
  KeyStore(Type packed_type, std::shared_ptr<KeyMemory> memory)
      : packed_type_(std::move(packed_type)), memory_(std::move(memory)) {}

  MemoryBudget budget() const;

 private:
  friend class KeyShare;

  Type packed_type_;
  std::shared_ptr<KeyMemory> memory_;
  std::mutex mutex_;
  /// The exchange lasts as long as some share has written to it.
  std::weak_ptr<Exchange> exchange_;
  std::atomic<int64_t> next_writer_ = 0;
};

/// The batches in a store that belong to one buffer.
class KeyShare {
 public:
  explicit KeyShare(std::shared_ptr<KeyStore> store) : store_(std::move(store)) {}

  /// Rows are best added about this many bytes at a time, so that no bucket gets crumbs.
  static constexpr int64_t kBatchBytes = 1 << 19;

  MemoryBudget budget() const { return store_->budget(); }
  bool empty() const { return writers_.empty(); }
  void Add(const BatchPtr& batch);
  void Write(const std::function<void(Exchange&, int64_t writer)>& write);
  void Adopt(const KeyShare& other);
  void Clear();

  /// The share must not be empty.
  std::shared_ptr<const Exchange> Gather() const { return exchange_->Only(writers_); }
  /// Each batch as BatchToBytes gives it.
  std::vector<std::string> Save() const;

 private:
  std::shared_ptr<KeyStore> store_;
  std::shared_ptr<Exchange> exchange_;
  std::set<int64_t> writers_;
};

}  // namespace parshall
