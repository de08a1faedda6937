#include "parshall/check/keys/elements.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/aggregate/digest.h"
#include "parshall/base/strings.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/nested/entries.h"
#include "parshall/expr/nested/paths.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// The key packed, and null where one of its last `required` parts is.
const Expr* PackedKey(ExprPool& pool, const Exprs& parts, size_t required) {
  const KeyCodec codec(TypesOf(parts));
  const auto kernel = [codec, required](const Inputs& in) {
    std::vector<VectorPtr> keys;
    keys.reserve(in.size());
    for (const Vector* part : in) keys.push_back(std::make_shared<const Vector>(*part));
    const VectorPtr packed = codec.Pack(keys, in[0]->size());
    Vector out(AllValid({in.end() - static_cast<int64_t>(required), in.end()}));
    out.values = packed->values;
    out.owners = {packed};
    return out;
  };
  return pool.Call({"packed key", {static_cast<int64_t>(required)}}, codec.packed_type(), parts,
                   kernel, Calling::kSeesNulls);
}

const Expr* DigestOfKeys(ExprPool& pool, const Expr* packed_keys) {
  return pool.Call("digest", Kind::kString, {PackedKey(pool, {packed_keys}, 1)},
                   RowKernel<std::string, Text>(Digest));
}

ArrayPtr PlacesOf(const Entries& entries) {
  Vector places(Bits(entries.total(), true));
  auto* next = places.Allocate<int64_t>();
  for (int64_t row = 0; row < entries.rows(); ++row) {
    for (int64_t place = 0; place < entries.size(row); ++place) *next++ = place;
  }
  return ToArrow(places, Kind::kBigInt);
}

}  // namespace

DigestRows& DigestRows::operator+=(const DigestRows& other) {
  rows += other.rows;
  null_rows += other.null_rows;
  if (other.place < place) failed_rows = 0;
  place = std::min(place, other.place);
  if (other.place == place) failed_rows += other.failed_rows;
  return *this;
}

std::shared_ptr<const ElementKeys::Shared> ElementKeys::Share(
    ExprPool& pool, const KeySpec& keys, const Expr* path, bool fail_nulls,
    const std::shared_ptr<KeyMemory>& memory) {
  KeySpec spec = keys;
  if (!keys.has_reference) spec.key = Joined(keys.by, keys.key);
  const Expr* key = PackedKey(pool, spec.key.values(), keys.key.values().size());
  const Expr* packed_keys = FlatElements(pool, path, key);
  const Expr* present =
      Apply(pool, "nullif", {Apply(pool, "isnotnull", {key}), pool.Literal(false, Kind::kBoolean)});
  const Expr* verdict = VerdictOfElements(pool, {{path, present}}, fail_nulls);
  const Expr* digest = Apply(
      pool, "if", {verdict, DigestOfKeys(pool, packed_keys), pool.Literal({}, Kind::kString)});
  // A KeyTest fails a row without a digest if nulls fail, so one that is skipped needs some.
  digest =
      Apply(pool, "if",
            {Apply(pool, "isnull", {verdict}), pool.Literal(std::string(), Kind::kString), digest});
  spec.by = Joined(keys.by, {{digest}, {"digest"}});
  return std::make_shared<const Shared>(
      Shared{StoresFor<DigestRows>(spec, memory), keys, EntriesOf(pool, packed_keys), verdict});
}

KeySpec ElementKeys::TestOf(const Shared& shared) {
  return {.key = {{shared.spec.by.values().back()}, {"digest"}},
          .by = shared.of_check.by,
          .where = shared.spec.where};
}

Measure ElementKeys::Over(const std::shared_ptr<const Shared>& shared, const std::string& name) {
  Exprs args = shared->spec.by.values();
  args.insert(args.end(), {shared->packed_keys, shared->is_judged});
  return {.name = "keys of elements" + name,
          .aggregator = [shared] { return std::make_unique<ElementKeys>(shared, nullptr); },
          .args = std::move(args),
          .filter = shared->spec.where,
          .holds_keys = true};
}

Measure ElementKeys::OverReference(const std::shared_ptr<const Shared>& shared,
                                   const KeyColumns& key) {
  const auto reference = std::make_shared<const KeyColumns>(key);
  return {.aggregator = [=] { return std::make_unique<ElementKeys>(shared, reference); },
          .args = key.values(),
          .holds_keys = true};
}

void ElementKeys::Reduce(Rows& rows, GroupIds /*groups*/) {
  Evaluator& evaluator = rows.evaluator();
  for (const Expr* arg : rows.args()) rows.Raise(*evaluator.Encoded(arg), rows.selected());
  const Type& type = spec().key.packed_type();
  if (reference_) return Add(KeysOfReference(*reference_, evaluator));
  CountRows(rows);
  const Entries& entries = EntriesIn(evaluator.Flat(shared_.packed_keys));
  if (entries.total() == 0) return;
  const VectorPtr keys = DecodeFlat(entries.Slice(0, entries.total()), type);
  const std::vector<uint32_t> row_of = entries.RowsOf(0, entries.total());
  const Bits chosen = keys->valid & Bits::From(entries.total(), [&](int64_t element) {
                        return rows.selected()[row_of[element]];
                      });
  // A row that a null has failed keeps its keys, which others may repeat.
  Vector digests = *spec().by.PackFlat(evaluator);
  digests.valid &= evaluator.Flat(shared_.is_judged).True();
  Add(BatchOf({{"key", Chosen(*keys, type, chosen)},
               {kGroupColumn, Filter(Take(ToArrow(digests, Kind::kBinary), row_of), chosen)},
               {"place", Filter(PlacesOf(entries), chosen)}}));
}

void ElementKeys::CountRows(const Rows& rows) {
  const KeyColumns& by = shared_.of_check.by;
  const Vector& verdicts = rows.evaluator().Flat(shared_.is_judged);
  const std::unique_ptr<KeyIndex> index = KeyIndex::For(by.packed_type());
  std::vector<uint32_t> groups;
  index->Assign(*by.Pack(rows.evaluator()), &groups);
  std::vector<DigestRows> totals(index->size());
  (rows.selected() & verdicts.True()).ForEach([&](int64_t row) { ++totals[groups[row]].rows; });
  (rows.selected() & verdicts.False()).ForEach([&](int64_t row) {
    ++totals[groups[row]].failed_rows;
  });
  (rows.selected() - verdicts.valid).ForEach([&](int64_t row) { ++totals[groups[row]].null_rows; });
  for (DigestRows& of_group : totals) of_group.rows += of_group.failed_rows;
  Arrays columns = by.Unpack(index->Keys(0, index->size()));
  columns.push_back(ToArrow(Repeat({}, Kind::kString, index->size()), Kind::kString));
  unsettled_findings().Add(*spec().by.PackArrays(columns), totals);
}

bool ElementKeys::Holds(const arrow::Schema& saved) const {
  const ArrowTypePtr type = TypeToArrow(spec().key.packed_type());
  return saved.Equals(arrow::Schema({arrow::field(kReferenceColumn, type)})) ||
         saved.Equals(
             arrow::Schema({arrow::field("key", type), arrow::field(kGroupColumn, arrow::binary()),
                            arrow::field("place", arrow::int64())}));
}

void ElementKeys::Examine(const std::shared_ptr<const Exchange>& keys, int64_t partition,
                          Findings<DigestRows>* found) const {
  // An index takes several times the bytes of its keys, which are a small part of a batch.
  constexpr int64_t kGrowth = 6;
  Exchange::Cursor cursor(keys, partition, kGrowth);
  while (const std::optional<Exchange::KeyRange> range = cursor.Next()) ExamineRange(*range, found);
}

void ElementKeys::ExamineRange(const Exchange::KeyRange& range, Findings<DigestRows>* found) const {
  const Type& type = spec().key.packed_type();
  const std::unique_ptr<KeyIndex> index = KeyIndex::For(type);
  std::vector<uint32_t> ids;
  // For each key, its elements and then its rows in the other table.
  std::vector<std::array<int64_t, 2>> counts;
  for (size_t i = 0; i < range.batches(); ++i) {
    const BatchPtr batch = range.Read(i);
    index->Assign(*DecodeFlat(batch->column_data(0), type), &ids);
    counts.resize(index->size());
    for (const uint32_t id : ids) ++counts[id][batch->num_columns() == 1 ? 1 : 0];
  }
  const Vector keys = index->Keys(0, index->size());
  const Bits fails = Bits::From(keys.size(), [&](int64_t key) {
    return spec().has_reference ? counts[key][0] > 0 && counts[key][1] == 0 : counts[key][0] > 1;
  });
  fails.ForEach([&](int64_t key) {
    if (found->samples.Admits(0, counts[key][0]))
      found->samples.Offer({counts[key][0], KeyBytes(keys, type, key)});
  });
  for (size_t i = 0; fails.Any() && i < range.batches(); ++i) {
    const BatchPtr batch = range.Read(i);
    if (batch->num_columns() == 1) continue;
    index->Assign(*DecodeFlat(batch->column_data(0), type), &ids);
    const VectorPtr digests = DecodeFlat(batch->column_data(1), Kind::kBinary);
    const Bits failing =
        digests->valid & Bits::From(digests->size(), [&](int64_t row) { return fails[ids[row]]; });
    const auto* places = batch->column_data(2)->GetValues<int64_t>(1);
    std::vector<DigestRows> totals;
    failing.ForEach(
        [&](int64_t row) { totals.push_back({.place = places[row], .failed_rows = 1}); });
    if (totals.empty()) continue;
    const VectorPtr chosen = SelectKeys(digests, Kind::kBinary, failing);
    found->Add(*chosen, totals);
    if (spec().keep_failing) KeepFailing(*chosen, &found->failing);
  }
}

void ElementKeys::KeepFailing(const Vector& digests, FailingKeys* failing) const {
  const KeyColumns& by = shared_.of_check.by;
  const Arrays columns = spec().by.Unpack(digests);
  const VectorPtr groups = by.empty() ? nullptr : by.PackArrays(columns);
  const VectorPtr own = DecodeFlat(columns.back(), Kind::kString);
  for (int64_t row = 0; row < digests.size(); ++row) {
    failing->Add(KeyIdentity(groups ? KeyBytes(*groups, by.packed_type(), row) : "",
                             KeyBytes(*own, Kind::kBinary, row)));
  }
}

KeySummary ElementKeys::Summary(const std::shared_ptr<KeyMemory>& memory) {
  const KeyColumns& by = shared_.of_check.by;
  KeySummary summary(StoresFor<KeyTotals>(shared_.of_check, memory));
  summary.samples = findings().samples;
  findings().groups->Visit([&](GroupTable& table) {
    if (table.groups() == 0) return;
    std::vector<KeyTotals> totals;
    for (int64_t i = 0; i < table.groups(); ++i) {
      const DigestRows& rows = Findings<DigestRows>::OfGroup(table.buffers(0), i);
      totals.push_back(
          {.rows = rows.rows, .null_rows = rows.null_rows, .failed_rows = rows.failed_rows});
    }
    const Arrays columns = spec().by.Unpack(table.Keys(0, table.groups()));
    summary.Add(by.empty() ? Vector() : *by.PackArrays(columns), totals);
  });
  return summary;
}

}  // namespace parshall
