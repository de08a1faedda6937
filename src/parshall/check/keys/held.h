#pragma once

// The measures that need all the rows of a key together. The scan only sorts batches into buckets,
// and Settle examines them when all have come.

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "parshall/aggregate/group/key_store.h"
#include "parshall/check/keys/findings.h"
#include "parshall/run/scheduler.h"

namespace parshall {

/// A batch of these named columns.
BatchPtr BatchOf(const std::vector<std::pair<const char*, ArrayPtr>>& named);
/// The key column of rows that all have one key.
ArrayPtr NoKeys(int64_t rows);
/// Some rows of a flat vector.
ArrayPtr Chosen(const Vector& packed, const Type& type, const Bits& rows);

/// The buffer of a measure that `holds_keys`.
class HeldKeys : public Buffers {
 public:
  static HeldKeys& Of(Buffers& buffer) { return dynamic_cast<HeldKeys&>(buffer); }

  void Resize(int64_t /*groups*/) final {}
  int64_t Bytes() final { return 0; }

  /// Takes out the keys that are not settled, for another process to Add. Null if there are none.
  std::shared_ptr<const Exchange> TakeKeys();
  /// The first column is the packed key.
  void Add(const BatchPtr& keys);
  /// Every row of the keys that it holds must have come, the other table's too.
  virtual void Settle(int threads, const std::function<void()>& poll) = 0;
  /// Throws unless it is settled.
  virtual KeyFindings& findings() = 0;

  const KeySpec& spec() const { return stores_->spec; }

 protected:
  explicit HeldKeys(std::shared_ptr<const KeyStores> stores)
      : stores_(std::move(stores)), share_(stores_->keys) {}

  /// Whether Reduce could have made a batch of these columns.
  virtual bool Holds(const arrow::Schema& saved) const = 0;
  /// How much may wait in the buffer.
  virtual int64_t BatchBytes() const { return KeyShare::kBatchBytes; }
  /// Sends on whatever waits in the buffer.
  virtual void SendAll();
  void Adopt(const HeldKeys& other);
  std::vector<std::string> SaveBatches();
  void LoadBatches(std::vector<std::string> saved);
  void RequireSettled();

  const KeyStores& stores() const { return *stores_; }
  KeyShare& share() { return share_; }

 private:
  void SendWaiting();

  std::shared_ptr<const KeyStores> stores_;
  /// Batches of one schema. They go on together, so that no bucket gets crumbs.
  std::vector<BatchPtr> waiting_;
  int64_t waiting_bytes_ = 0;
  KeyShare share_;
};

/// Held keys whose findings have these totals.
template <class Totals>
class HeldKeysOf : public HeldKeys {
 public:
  static HeldKeysOf& Of(Buffers& buffer) { return dynamic_cast<HeldKeysOf&>(buffer); }

  /// One group's totals, from the measure's own buffer or from those of its findings' groups.
  static const Totals& TotalsOf(Buffers& buffer, int64_t group) {
    auto* whole = dynamic_cast<HeldKeysOf*>(&buffer);
    return whole != nullptr ? whole->findings().total : Findings<Totals>::OfGroup(buffer, group);
  }

  ArrayPtr Save(int64_t /*first*/, int64_t /*count*/) final {
    return Saved(State{findings_.Save(), SaveBatches()});
  }

  void Merge(const ArrayPtr& saved, GroupIds groups) final {
    internal::LoadBuffers<State>(*saved, std::ssize(groups), [&](int64_t, State& other) {
      findings_.Load(std::move(other.findings));
      LoadBatches(std::move(other.batches));
    });
  }

  void MergeFirst(Buffers& other) override {
    Adopt(Of(other));
    findings_.Merge(Of(other).findings_);
  }

  void Settle(int threads, const std::function<void()>& poll) final {
    const std::shared_ptr<const Exchange> keys = TakeKeys();
    if (!keys) return;
    const auto start = [&](int64_t partition, int) {
      return std::make_unique<Examination>(*this, keys, partition);
    };
    Scheduler({.partitions = keys->partitions(), .start = start}, threads, poll).Wait();
  }

  Findings<Totals>& findings() final {
    RequireSettled();
    return findings_;
  }

 protected:
  explicit HeldKeysOf(const std::shared_ptr<const KeyStores>& stores)
      : HeldKeys(stores), findings_(*stores) {}

  /// For what the scan itself can count.
  Findings<Totals>& unsettled_findings() { return findings_; }

  /// Adds what one partition of the keys shows. Several threads call it at once.
  virtual void Examine(const std::shared_ptr<const Exchange>& keys, int64_t partition,
                       Findings<Totals>* found) const = 0;

 private:
  struct State {
    Findings<Totals>::Saved findings;
    std::vector<std::string> batches;

    void Fields(auto visit) {
      visit("findings", findings);
      visit("batches", batches);
    }
  };

  class Examination final : public Task {
   public:
    Examination(HeldKeysOf& held, std::shared_ptr<const Exchange> keys, int64_t partition)
        : held_(held), keys_(std::move(keys)), partition_(partition), found_(held.stores()) {}

    void Work(int /*worker*/) override { held_.Examine(keys_, partition_, &found_); }
    void Commit() override { held_.findings_.Merge(found_); }

   private:
    HeldKeysOf& held_;
    std::shared_ptr<const Exchange> keys_;
    int64_t partition_;
    Findings<Totals> found_;
  };

  Findings<Totals> findings_;
};

}  // namespace parshall
