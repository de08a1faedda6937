#pragma once

// What a measure knows once all the rows of some keys have met. Findings of different keys add up.

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "parshall/aggregate/fold.h"
#include "parshall/check/groups/store.h"
#include "parshall/check/keys/columns.h"
#include "parshall/check/keys/failing.h"

namespace parshall {

/// What a measure of keys is over, and what it is to find.
struct KeySpec {
  KeyColumns key;
  /// Equal keys in different groups do not repeat each other.
  KeyColumns by;
  /// The condition that selects rows, or null for all.
  const Expr* where = nullptr;
  /// A key of several columns counts though some are null.
  bool nulls_equal = false;
  /// A key fails by missing from another table, and not by repeating.
  bool has_reference = false;
  /// A row has any number of keys, and is skipped only if it has none to judge.
  bool of_elements = false;
  int samples = 0;
  bool keep_failing = false;
};

/// A key that breaks the check and its group, both as KeyBytes.
struct FailingKey {
  int64_t rows = 0;
  std::string key;
  std::string group;
  /// Which of the check's ways of failing it shows.
  int64_t way = 0;
  /// Packed values, which only the check can describe.
  std::vector<std::string> details{};
};

/// The first few failing keys of each way of failing. Those with the most rows come first.
class KeySamples {
 public:
  explicit KeySamples(int most) : most_(most) {}

  /// False if Offer would drop the key whatever its group and details. The least key is empty.
  bool Admits(int64_t way, int64_t rows, std::string_view key = {}) const;
  void Offer(FailingKey sample);
  int most() const { return most_; }
  const std::vector<FailingKey>& kept() const { return kept_; }

 private:
  int most_;
  std::vector<FailingKey> kept_;
};

/// The groups of some keys whose first columns are those of `by`.
class GroupsOfKeys {
 public:
  GroupsOfKeys(const KeySpec& spec, const Vector& keys);

  /// Without `by` there is one.
  int64_t size() const { return index_ ? index_->size() : 1; }
  size_t operator[](int64_t key) const { return index_ ? groups_[key] : 0; }
  /// The packed keys of the groups, or none.
  Vector Keys() const { return index_ ? index_->Keys(0, size()) : Vector(); }

 private:
  std::unique_ptr<KeyIndex> index_;
  std::vector<uint32_t> groups_;
};

/// Its buffers come from keys that have met, and never from rows.
template <class Totals>
struct TotalsFold {
  using State = Totals;

  void ReduceEach(auto /*state_of*/, Rows& /*rows*/) const {}
  void Merge(State& state, const State& other) const { state += other; }
};

/// A measure's spec, and where its buffers keep what grows with the data.
struct KeyStores {
  /// `totals` is the measure of a TotalsFold.
  KeyStores(KeySpec of, Measure totals, const std::shared_ptr<KeyMemory>& memory);

  KeySpec spec;
  std::shared_ptr<KeyStore> keys;
  std::shared_ptr<KeyStore> failing;
  /// Null without `by`.
  std::shared_ptr<const GroupLayout> groups;
};

template <class Totals>
KeyStores StoresFor(KeySpec spec, const std::shared_ptr<KeyMemory>& memory) {
  return {std::move(spec), MakeMeasure("key totals", TotalsFold<Totals>(), {}), memory};
}

/// The findings that do not depend on the type of the totals.
struct KeyFindings {
  explicit KeyFindings(const KeyStores& stores);

  /// With `by`, the totals of each group, as its one measure.
  std::optional<GroupStore> groups;
  KeySamples samples;
  /// All the failing keys, if the spec says to keep them.
  FailingKeys failing;

 protected:
  struct SavedKeys {
    std::vector<std::string> groups;
    std::vector<FailingKey> samples;
    std::string failing;
  };

  void MergeKeys(const KeyFindings& other);
  SavedKeys SaveKeys() const;
  void LoadKeys(SavedKeys saved);
  void AddToGroups(const Vector& keys, const ArrayPtr& totals);
  void VisitGroups(const std::function<void(const std::string&, const Buffers&, int64_t)>& visit);

 private:
  Type group_type_;
};

template <class Totals>
struct Findings : KeyFindings {
  struct Saved {
    Totals total;
    SavedKeys keys;
  };

  using KeyFindings::KeyFindings;

  Totals total{};

  /// One group's totals, from the buffers of `groups`.
  static const Totals& OfGroup(const Buffers& buffers, int64_t group) {
    return FoldBuffers<TotalsFold<Totals>>::StateOf(buffers, group);
  }

  /// Adds the totals of some groups, which have these packed keys if there is a `by`.
  void Add(const Vector& keys, std::span<Totals> totals) {
    for (const Totals& of_group : totals) total += of_group;
    if (groups && !totals.empty()) AddToGroups(keys, internal::SaveBuffers(totals));
  }

  /// Visits each group with its KeyBytes. Without `by` there is one group, whose name is empty.
  void Visit(const std::function<void(const std::string&, const Totals&)>& visit) {
    if (!groups) return visit("", total);
    VisitGroups([&](const std::string& name, const Buffers& buffers, int64_t group) {
      visit(name, OfGroup(buffers, group));
    });
  }

  void Merge(const Findings& other) {
    total += other.total;
    MergeKeys(other);
  }
  Saved Save() const { return {total, SaveKeys()}; }
  void Load(Saved saved) {
    total += saved.total;
    LoadKeys(std::move(saved.keys));
  }
};

}  // namespace parshall
