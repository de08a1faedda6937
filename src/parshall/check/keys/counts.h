#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "parshall/aggregate/group/key_index.h"
#include "parshall/check/keys/held.h"
#include "parshall/check/keys/summary.h"

namespace parshall {

/// The measure behind unique, foreign_key and DISTINCT, which counts the rows of each key.
class KeyCounts final : public HeldKeysOf<KeyTotals> {
 public:
  struct Shared : KeyStores {
    Shared(KeySpec of, const std::shared_ptr<KeyMemory>& memory);

    /// Whether keys repeat so soon that counting them in the scan pays.
    std::atomic<bool> combining;
    /// Ranges are alike, so the last one's keys say how large a table the next needs.
    std::atomic<int64_t> last_keys = 0;
  };

  /// `name` tells apart measures that differ only in the other table.
  static Measure Over(const std::shared_ptr<Shared>& shared, const std::string& name);
  /// The measure for the other table's plan. Its buffer is to be merged into that of Over.
  static Measure OverReference(const std::shared_ptr<Shared>& shared, const KeyColumns& key);

  KeyCounts(const std::shared_ptr<Shared>& shared, std::shared_ptr<const KeyColumns> reference)
      : HeldKeysOf(shared), shared_(shared), reference_(std::move(reference)) {}

  void Reduce(Rows& rows, GroupIds groups) override;
  void MergeFirst(Buffers& other) override;

 private:
  bool Holds(const arrow::Schema& saved) const override;
  void SendAll() override;
  void Examine(const std::shared_ptr<const Exchange>& keys, int64_t partition,
               KeySummary* found) const override;

  void Combine(const Vector& keys, const int64_t* rows);
  /// Null if no key has been combined.
  BatchPtr TakeCombined();

  std::shared_ptr<Shared> shared_;
  /// Null unless it reads the other table.
  std::shared_ptr<const KeyColumns> reference_;

  std::unique_ptr<KeyIndex> index_;
  std::vector<int64_t> combined_rows_;
  std::vector<uint32_t> ids_;
};

}  // namespace parshall
