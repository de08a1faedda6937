#pragma once

// The measures that read each key's rows in order.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "parshall/aggregate/group/sorted_rows.h"
#include "parshall/base/strings.h"
#include "parshall/check/keys/held.h"

namespace parshall {

/// A field of a SortRow as SortKey::bytes has it.
inline std::string FieldBytes(int64_t word) { return SortableBytes(word); }
inline std::string FieldBytes(Text bytes) { return std::string(bytes); }

/// A batch for ReadSorted. Rows with a null field are left out unless they are to be counted.
BatchPtr BatchToSort(Rows& rows, const KeyColumns& key, const Exprs& fields, bool counts_nulls);
/// Whether BatchToSort could have given these columns.
bool HoldsRowsToSort(const arrow::Schema& saved, const KeyColumns& key, const Exprs& fields);

/// A reader whose findings go to the group of each key.
template <class Row, class Totals>
class FindingReader : public SortedReader<Row> {
 public:
  FindingReader(const KeySpec& spec, Findings<Totals>* found) : spec_(spec), found_(*found) {}

  void BeginKeys(const Vector& keys) final {
    keys_ = &keys;
    totals_.assign(groups_.emplace(spec_, keys).size(), {});
  }
  void EndKeys() final { found_.Add(groups_->Keys(), totals_); }

 protected:
  const KeySpec& spec() const { return spec_; }
  Findings<Totals>& found() { return found_; }
  Totals& TotalsOf(int64_t key) { return totals_[(*groups_)[key]]; }
  /// As KeyBytes, and empty if all rows have one key.
  std::string NameOf(int64_t key) const {
    return spec_.key.empty() ? "" : KeyBytes(*keys_, spec_.key.packed_type(), key);
  }

 private:
  const KeySpec& spec_;
  Findings<Totals>& found_;
  const Vector* keys_ = nullptr;
  std::optional<GroupsOfKeys> groups_;
  std::vector<Totals> totals_;
};

/// What the buffers of one such measure share. The spec's key starts with the columns of its `by`.
template <class Totals>
struct Sorting : KeyStores {
  Sorting(KeySpec of, Exprs sorted, const std::shared_ptr<KeyMemory>& memory)
      : KeyStores(StoresFor<Totals>(std::move(of), memory)), fields(std::move(sorted)) {}
  virtual ~Sorting() = default;

  /// All are bigints, or all are binaries.
  Exprs fields;
  bool counts_nulls = true;

  virtual void Read(const std::shared_ptr<const Exchange>& rows, int64_t partition,
                    Findings<Totals>* found) const = 0;

  /// Reads with a Reader for the type of the fields.
  template <template <class> class Reader>
  void ReadWith(const std::shared_ptr<const Exchange>& rows, int64_t partition,
                auto&&... arguments) const {
    if (fields[0]->type.is(Kind::kBinary)) {
      Reader<Text> reader(spec, arguments...);
      ReadSorted(rows, partition, reader);
    } else {
      Reader<int64_t> reader(spec, arguments...);
      ReadSorted(rows, partition, reader);
    }
  }
};

template <class Totals>
class SortedBuffers final : public HeldKeysOf<Totals> {
 public:
  explicit SortedBuffers(const std::shared_ptr<Sorting<Totals>>& sorting)
      : HeldKeysOf<Totals>(sorting), sorting_(*sorting) {}

  static Measure Over(const std::shared_ptr<Sorting<Totals>>& sorting, std::string name) {
    const KeySpec& spec = sorting->spec;
    Exprs args = spec.key.values();
    args.insert(args.end(), sorting->fields.begin(), sorting->fields.end());
    if (!spec.by.empty()) name += " by " + Counted(std::ssize(spec.by.values()), "column");
    return {.name = std::move(name),
            .aggregator = [sorting] { return std::make_unique<SortedBuffers>(sorting); },
            .args = std::move(args),
            .filter = spec.where,
            .holds_keys = true};
  }

  Sorting<Totals>& sorting() const { return sorting_; }

  void Reduce(Rows& rows, GroupIds /*groups*/) override {
    this->Add(BatchToSort(rows, sorting_.spec.key, sorting_.fields, sorting_.counts_nulls));
  }

 private:
  bool Holds(const arrow::Schema& saved) const override {
    return HoldsRowsToSort(saved, sorting_.spec.key, sorting_.fields);
  }
  void Examine(const std::shared_ptr<const Exchange>& keys, int64_t partition,
               Findings<Totals>* found) const override {
    sorting_.Read(keys, partition, found);
  }

  Sorting<Totals>& sorting_;
};

}  // namespace parshall
