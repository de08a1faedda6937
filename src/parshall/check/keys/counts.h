#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "parshall/aggregate/aggregator.h"
#include "parshall/aggregate/group/key_index.h"
#include "parshall/aggregate/group/key_store.h"
#include "parshall/check/keys/summary.h"

namespace parshall {

/// The measure behind unique, foreign_key and DISTINCT. The scan only sorts keys into buckets, and
/// Settle counts them when all have come.
class KeyCounts final : public Buffers {
 public:
  struct Shared {
    Shared(KeySpec of, const std::shared_ptr<KeyMemory>& memory);

    KeySpec spec;
    KeyStores stores;
    /// Whether keys repeat so soon that counting them in the scan pays.
    std::atomic<bool> combining;
  };

  /// `name` tells apart measures that differ only in the other table.
  static Measure Over(const std::shared_ptr<Shared>& shared, const std::string& name);
  /// The measure for the other table's plan. Its buffer is to be merged into that of Over.
  static Measure OverReference(const std::shared_ptr<Shared>& shared, const KeyColumns& key,
                               const std::string& name);
  static KeyCounts& Of(Buffers& buffer) { return dynamic_cast<KeyCounts&>(buffer); }

  KeyCounts(std::shared_ptr<Shared> shared, std::shared_ptr<const KeyColumns> reference)
      : shared_(std::move(shared)),
        reference_(std::move(reference)),
        share_(shared_->stores.keys),
        summary_(shared_->stores) {}

  void Resize(int64_t /*groups*/) override {}
  void Reduce(Rows& rows, GroupIds groups) override;
  ArrayPtr Save(int64_t first, int64_t count) override;
  void Merge(const ArrayPtr& saved, GroupIds groups) override;
  void MergeFirst(Buffers& other) override;
  int64_t Bytes() override { return 0; }

  /// Takes out the keys that are not settled, for another process to Add. Null if there are none.
  std::shared_ptr<const Exchange> TakeKeys();
  void Add(const BatchPtr& keys);
  /// Every row of the keys that it holds must have come, the other table's too.
  void Settle(int threads, const std::function<void()>& poll);

  const KeySpec& spec() const { return shared_->spec; }
  /// Throws unless it is settled.
  KeySummary& summary();

 private:
  void Combine(const Vector& keys, const int64_t* rows);
  /// Null if no key has been combined.
  BatchPtr TakeCombined();
  void SendWaiting();
  void SendAll();

  std::shared_ptr<Shared> shared_;
  /// Null unless it reads the other table.
  std::shared_ptr<const KeyColumns> reference_;

  std::unique_ptr<KeyIndex> index_;
  std::vector<int64_t> combined_rows_;
  std::vector<uint32_t> ids_;
  /// Batches of one schema. They go on together, so that no bucket gets crumbs.
  std::vector<BatchPtr> waiting_;
  int64_t waiting_bytes_ = 0;
  KeyShare share_;
  KeySummary summary_;
};

}  // namespace parshall
