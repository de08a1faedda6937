#include "parshall/check/same_rows/reconciliation.h"

#include <arrow/record_batch.h>

#include <algorithm>

#include "parshall/source/source.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

/// The rows of one key on each side.
struct Meeting {
  std::array<int64_t, 2> rows{};
  /// The packed values of the first.
  std::array<Text, 2> values{};
};

class RangeMeetings {
 public:
  RangeMeetings(const Reconciliation& how, const Exchange::KeyRange& range,
                Findings<RowTotals>& found)
      : how_(how), spec_(how.spec), found_(found), index_(KeyIndex::For(spec_.key.packed_type())) {
    if (range.fits()) {
      index_->Reserve(range.rows() / 2);
      meetings_.reserve(range.rows() / 2);
    }
    for (size_t i = 0; i < range.batches(); ++i) Add(*range.Read(i));
  }

  void Judge() {
    keys_ = index_->Keys(0, index_->size());
    const GroupsOfKeys groups(spec_, keys_);
    std::vector<RowTotals> totals(groups.size());
    std::vector<int64_t> suspects;
    for (int64_t key = 0; key < keys_.size(); ++key) {
      const auto& [rows, values] = meetings_[key];
      RowTotals& of_group = totals[groups[key]];
      of_group.rows += rows[0];
      if (rows[0] != rows[1] || (rows[0] > 1 && how_.has_key())) {
        CountUnpaired(key, &of_group);
      } else if (values[0] != values[1]) {
        suspects.push_back(key);
      }
    }
    for (size_t first = 0; first < suspects.size(); first += kSliceRows) {
      const size_t count = std::min<size_t>(kSliceRows, suspects.size() - first);
      CountChanged(std::span(suspects).subspan(first, count), groups, totals);
    }
    found_.Add(groups.Keys(), totals);
  }

 private:
  void Add(const arrow::RecordBatch& batch) {
    const size_t side = batch.column_name(1) == how_.sides()[0].name ? 0 : 1;
    index_->Assign(*DecodeFlat(batch.column_data(0), spec_.key.packed_type()), &ids_);
    meetings_.resize(index_->size());
    const VectorPtr values = DecodeFlat(batch.column_data(1), Kind::kBinary);
    bool is_used = false;
    for (int64_t row = 0; row < values->size(); ++row) {
      Meeting& meeting = meetings_[ids_[row]];
      if (meeting.rows[side]++ > 0) continue;
      meeting.values[side] = values->at<Text>(row);
      is_used = true;
    }
    // One key may have more rows than fit in memory.
    if (is_used) owners_.push_back(values);
  }

  void CountUnpaired(int64_t key, RowTotals* totals) {
    const auto [here, in_ref] = meetings_[key].rows;
    Mismatch way = Mismatch::kRepeated;
    if (how_.has_key() && here > 0 && in_ref > 0) {
      totals->repeated_here += here;
      totals->repeated_in_ref += in_ref;
    } else if (here > in_ref) {
      way = Mismatch::kOnlyHere;
      totals->only_here += here - in_ref;
    } else {
      way = Mismatch::kOnlyInRef;
      totals->only_in_ref += in_ref - here;
    }
    if (way != Mismatch::kOnlyInRef) totals->failed_rows += here;
    Note(key, way, [&] { return std::vector{SortableBytes(here), SortableBytes(in_ref)}; });
  }

  void CountChanged(std::span<const int64_t> suspects, const GroupsOfKeys& groups,
                    std::vector<RowTotals>& totals) {
    std::array<std::vector<Text>, 2> values;
    for (const int64_t key : suspects) {
      for (const size_t side : {0, 1}) values[side].push_back(meetings_[key].values[side]);
    }
    const std::vector<Bits> differences = how_.Differences(values);
    Bits changed(std::ssize(suspects), false);
    for (size_t column = 0; column < differences.size(); ++column) {
      changed |= differences[column];
      differences[column].ForEach([&](int64_t pair) {
        std::vector<int64_t>& counts = totals[groups[suspects[pair]]].columns;
        counts.resize(differences.size());
        ++counts[column];
      });
    }
    changed.ForEach([&](int64_t pair) {
      totals[groups[suspects[pair]]] += {.failed_rows = 1, .changed = 1};
      Note(suspects[pair], Mismatch::kChanged,
           [&] { return std::vector{std::string(values[0][pair]), std::string(values[1][pair])}; });
    });
  }

  void Note(int64_t key, Mismatch mismatch, auto details) {
    const std::string name = KeyBytes(keys_, spec_.key.packed_type(), key);
    if (spec_.keep_failing && mismatch != Mismatch::kOnlyInRef)
      found_.failing.Add(KeyIdentity("", name));
    const auto way = static_cast<int64_t>(mismatch);
    if (found_.samples.Admits(way, 0, name))
      found_.samples.Offer({.key = name, .way = way, .details = details()});
  }

  const Reconciliation& how_;
  const KeySpec& spec_;
  Findings<RowTotals>& found_;
  std::unique_ptr<KeyIndex> index_;
  std::vector<uint32_t> ids_;
  std::vector<Meeting> meetings_;
  std::vector<VectorPtr> owners_;
  Vector keys_;
};

PackedValues ValuesOf(const std::vector<ColumnPair>& pairs, const Expr* ColumnPair::* side) {
  std::vector<KeyColumns> columns;
  columns.reserve(pairs.size());
  for (const ColumnPair& pair : pairs) columns.push_back(Reconciliation::KeyOf({pair}, side));
  return PackedValues(std::move(columns));
}

}  // namespace

RowTotals& RowTotals::operator+=(const RowTotals& other) {
  rows += other.rows;
  failed_rows += other.failed_rows;
  only_here += other.only_here;
  only_in_ref += other.only_in_ref;
  changed += other.changed;
  repeated_here += other.repeated_here;
  repeated_in_ref += other.repeated_in_ref;
  columns.resize(std::max(columns.size(), other.columns.size()));
  for (size_t i = 0; i < other.columns.size(); ++i) columns[i] += other.columns[i];
  return *this;
}

Reconciliation::Reconciliation(KeySpec of, const ColumnPairs& pairs, bool has_key,
                               const std::shared_ptr<KeyMemory>& memory)
    : KeyStores(StoresFor<RowTotals>(std::move(of), memory)),
      columns_(pairs.values),
      sides_{Side{spec.key, ValuesOf(pairs.values, &ColumnPair::here), "here"},
             Side{KeyOf(pairs.key, &ColumnPair::in_ref),
                  ValuesOf(pairs.values, &ColumnPair::in_ref), "in ref"}},
      has_key_(has_key) {}

Exprs Reconciliation::Side::Roots() const {
  Exprs roots = key.values();
  for (const KeyColumns& column : values.columns()) roots.push_back(column.values()[0]);
  return roots;
}

KeyColumns Reconciliation::KeyOf(const std::vector<ColumnPair>& pairs,
                                 const Expr* ColumnPair::* side) {
  Exprs values;
  Columns names;
  for (const ColumnPair& pair : pairs) {
    values.push_back(pair.*side);
    names.push_back(pair.name);
  }
  return {std::move(values), std::move(names)};
}

void Reconciliation::Examine(const std::shared_ptr<const Exchange>& rows, int64_t partition,
                             Findings<RowTotals>* found) const {
  // For narrow rows, the index and the meetings are several times as large.
  constexpr int64_t kGrowth = 6;
  Exchange::Cursor cursor(rows, partition, kGrowth);
  while (const std::optional<Exchange::KeyRange> range = cursor.Next())
    RangeMeetings(*this, *range, *found).Judge();
}

std::vector<Bits> Reconciliation::Differences(
    const std::array<std::vector<Text>, 2>& values) const {
  const int64_t count = std::ssize(values[0]);
  const std::vector<Vector> here = sides_[0].values.Unpack(values[0]);
  const std::vector<Vector> in_ref = sides_[1].values.Unpack(values[1]);
  std::vector<Bits> differences;
  for (const ColumnPair& column : columns_) {
    const size_t i = differences.size();
    const KeyColumns& key = sides_[0].values.columns()[i];
    const Vector& a = here[i];
    const Vector& b = in_ref[i];
    Bits& differs = differences.emplace_back((a.valid | b.valid) - (a.valid & b.valid));
    WithLayout(key.packed_type().layout(), [&]<class T>(T) {
      differs |= Bits::From(count, [&](int64_t row) { return a.at<T>(row) != b.at<T>(row); });
    });
    if (!column.allowance || !differs.Any()) continue;
    // A time of day is packed as its nanoseconds.
    const bool is_packed = column.here->type.is_opaque();
    const Type type = is_packed ? Kind::kBigInt : column.here->type;
    const auto decode = [&](const Vector& packed) {
      return is_packed ? std::make_shared<const Vector>(packed)
                       : DecodeFlat(key.Unpack(packed)[0], type);
    };
    const VectorPtr x = decode(a);
    const VectorPtr y = decode(b);
    (differs & x->valid & y->valid).ForEach([&](int64_t row) {
      if (column.allowance->Admits(ScalarAt(*x, type, row), ScalarAt(*y, type, row), type))
        differs.Clear(row);
    });
  }
  return differences;
}

}  // namespace parshall
