#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "parshall/aggregate/group/key_store.h"
#include "parshall/aggregate/group/table.h"

namespace parshall {

/// What the stores of one kind of group have in common.
struct GroupLayout {
  Type packed_type;
  std::vector<Measure> measures;
  std::shared_ptr<KeyStore> store;
};

/// For each group, a buffer of each measure. Groups go to disk past the memory limit.
class GroupStore {
 public:
  explicit GroupStore(std::shared_ptr<const GroupLayout> layout);

  void Reduce(const Vector& keys, Evaluator& evaluator, const RowOrigin& origin);
  /// Merges in the buffers of some groups: what Buffers::Save gave for each measure from `first`.
  void Add(const ArrayPtr& keys, const Arrays& saved, size_t first = 0);
  void Merge(const GroupStore& other);

  std::vector<std::string> Save() const;
  void Load(std::vector<std::string> saved);

  /// Visits the groups, some at a time and each once.
  void Visit(const std::function<void(GroupTable&)>& visit);
  /// The groups of all these stores, with this one's measures and then each of theirs.
  GroupStore JoinedWith(std::span<GroupStore* const> others);

  int64_t Bytes() const { return table_->Bytes(); }

 private:
  std::unique_ptr<GroupTable> NewTable() const;
  bool Fits(const arrow::Schema& saved) const;
  void Flush();
  void FlushIfLarge();

  std::shared_ptr<const GroupLayout> layout_;
  std::unique_ptr<GroupTable> table_;
  KeyShare flushed_;
};

}  // namespace parshall
