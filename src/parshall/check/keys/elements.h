#pragma once

// unique and foreign_key over the elements of arrays. The keys of one row meet in different places,
// and yet the row counts once. So each key carries a digest of all the keys of its row, and the
// rows that share a digest are counted by the first of their keys that fails.

#include <memory>
#include <string>

#include "parshall/check/keys/held.h"
#include "parshall/check/keys/summary.h"

namespace parshall {

/// The rows of one group that have one digest. Those that are only counted have none.
struct DigestRows {
  /// As in KeyTotals.
  int64_t rows = 0;
  int64_t null_rows = 0;
  /// The first failing key's place in the row, and the rows in which it has been seen there.
  int64_t place = INT64_MAX;
  int64_t failed_rows = 0;

  DigestRows& operator+=(const DigestRows& other);
  void Fields(auto visit) {
    visit("rows", rows);
    visit("null_rows", null_rows);
    visit("place", place);
    visit("failed_rows", failed_rows);
  }
};

class ElementKeys final : public HeldKeysOf<DigestRows> {
 public:
  /// In its spec, `by` is the check's own followed by the digest. The key of `unique` starts with
  /// the check's `by`.
  struct Shared : KeyStores {
    KeySpec of_check;
    /// The Entries of the rows' packed keys.
    const Expr* packed_keys;
    /// True for a row that its keys judge, false for one that a null fails, and otherwise null.
    const Expr* is_judged;
  };

  /// Each part of the key is a column, or a function of `path`, which goes through arrays.
  static std::shared_ptr<const Shared> Share(ExprPool& pool, const KeySpec& keys, const Expr* path,
                                             bool fail_nulls,
                                             const std::shared_ptr<KeyMemory>& memory);
  /// What tells the failing rows, for a KeyTest.
  static KeySpec TestOf(const Shared& shared);

  /// These are as those of KeyCounts.
  static Measure Over(const std::shared_ptr<const Shared>& shared, const std::string& name);
  static Measure OverReference(const std::shared_ptr<const Shared>& shared, const KeyColumns& key);

  ElementKeys(const std::shared_ptr<const Shared>& shared,
              std::shared_ptr<const KeyColumns> reference)
      : HeldKeysOf(shared), shared_(*shared), reference_(std::move(reference)) {}

  void Reduce(Rows& rows, GroupIds groups) override;

  /// The totals of the check's own groups, and the samples.
  KeySummary Summary(const std::shared_ptr<KeyMemory>& memory);

 private:
  bool Holds(const arrow::Schema& saved) const override;
  void Examine(const std::shared_ptr<const Exchange>& keys, int64_t partition,
               Findings<DigestRows>* found) const override;
  void ExamineRange(const Exchange::KeyRange& range, Findings<DigestRows>* found) const;
  void KeepFailing(const Vector& digests, FailingKeys* failing) const;
  void CountRows(const Rows& rows);

  const Shared& shared_;
  /// Null unless it reads the other table.
  std::shared_ptr<const KeyColumns> reference_;
};

}  // namespace parshall
