#include "parshall/expr/nested/entries.h"

#include <arrow/array/array_base.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>
#include <arrow/buffer.h>
#include <arrow/type.h>

#include <algorithm>
#include <bit>
#include <string>

#include "parshall/base/arrow_status.h"
#include "parshall/base/json_walk.h"
#include "parshall/base/row_error.h"
#include "parshall/base/simd.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Compares how many bits are set before each offset, so that no branch depends on a row's size.
PARSHALL_VECTORIZED void MarkRanges(std::span<const uint64_t> bits,
                                    std::span<const int64_t> offsets, uint64_t* rows) {
  std::vector<uint64_t> words(bits.begin(), bits.end());
  words.push_back(0);
  std::vector<int64_t> before(words.size());
  for (size_t w = 1; w < words.size(); ++w) before[w] = before[w - 1] + std::popcount(words[w - 1]);
  int64_t last = 0;
  for (size_t first = 0; first + 1 < offsets.size(); first += 64) {
    uint64_t marks = 0;
    for (size_t i = 0, count = std::min<size_t>(64, offsets.size() - 1 - first); i < count; ++i) {
      const auto end = static_cast<uint64_t>(offsets[first + i + 1]);
      const int64_t rank =
          before[end / 64] + std::popcount(words[end / 64] & ((uint64_t{1} << (end % 64)) - 1));
      marks |= static_cast<uint64_t>(rank != last) << i;
      last = rank;
    }
    rows[first / 64] = marks;
  }
}

/// False if they are not the usual lists, in which a null row covers no element.
bool ReadPackedLists(const Vector& lists, Entries* entries) {
  const arrow::Type::type id = lists.array->type->id();
  if (id != arrow::Type::LIST && id != arrow::Type::MAP) return false;
  const std::span stored(lists.array->GetValues<int32_t>(1), lists.size() + 1);
  bool has_gaps = false;
  (~lists.valid).ForEach([&](int64_t row) { has_gaps |= stored[row] != stored[row + 1]; });
  if (has_gaps) return false;
  entries->starts.assign(stored.begin(), stored.end() - 1);
  entries->offsets.resize(stored.size());
  std::ranges::transform(stored, entries->offsets.begin(),
                         [first = stored[0]](int32_t offset) { return offset - first; });
  return true;
}

Vector EntriesOfLists(const Inputs& in) {
  const Vector& lists = *in[0];
  const bool has_rows = lists.valid.Any();
  Entries entries;
  entries.child =
      has_rows ? lists.array->child_data[0] : arrow::ArrayData::Make(arrow::null(), 0, {nullptr});
  if (has_rows && lists.array->type->id() == arrow::Type::MAP) {
    entries.child = entries.child->Copy();
    entries.child->type = KeyAndValue(*entries.child->type);
  }
  if (!has_rows || !ReadPackedLists(lists, &entries)) {
    for (int64_t row = 0; row < lists.size(); ++row) {
      const auto [start, size] =
          lists.valid[row] ? EntriesAt(*lists.array, row) : std::pair<int64_t, int64_t>();
      entries.AddRow(start, size);
    }
  }
  return Holding(lists.valid, std::move(entries));
}

Vector EntriesOfJson(const Inputs& in) {
  Vector rows(in[0]->valid);
  Entries entries;
  std::vector<Text> texts;
  std::string room;
  // A text without any address stands for null.
  const auto keep = [&](const JsonToken&, const JsonToken& value) {
    const Text text = value.has_escapes ? rows.Keep(value.Text(&room)) : value.written;
    texts.push_back(value.kind == JsonKind::kNull ? Text() : text);
  };
  for (int64_t row = 0; row < rows.size(); ++row) {
    const int64_t start = std::ssize(texts);
    const Text json = in[0]->at<Text>(row);
    if (rows.valid[row] && !JsonWalk(json, json).Walk<JsonKind::kArray>(keep)) {
      texts.resize(start);
      rows.Fail(row, "not a JSON array", /*is_parse_error=*/true);
    }
    entries.AddRow(start, std::ssize(texts) - start);
  }
  Vector elements(
      Bits::From(std::ssize(texts), [&](int64_t at) { return texts[at].data() != nullptr; }));
  elements.values = texts.data();
  entries.child = ToArrow(elements, Kind::kString);
  Vector out = Holding(rows.valid, std::move(entries));
  out.faults = rows.faults;
  return out;
}

}  // namespace

void Entries::AddRow(int64_t start, int64_t size) {
  if (size > 0 && total() == 0) std::ranges::fill(starts, start);
  const int64_t next = starts.empty() ? start : starts[0] + total();
  is_packed &= size == 0 || start == next;
  starts.push_back(size > 0 ? start : next);
  offsets.push_back(total() + size);
  if (total() > INT32_MAX) {
    throw RowError(0, "the arrays of one batch, or their pairs, are over 2 billion elements");
  }
}

int64_t Entries::RowOf(int64_t element) const {
  return std::ranges::upper_bound(offsets, element) - offsets.begin() - 1;
}

std::vector<uint32_t> Entries::RowsOf(int64_t first, int64_t end) const {
  std::vector<uint32_t> of_elements;
  of_elements.reserve(end - first);
  for (int64_t row = RowOf(first); std::ssize(of_elements) < end - first; ++row) {
    of_elements.resize(std::min(offsets[row + 1], end) - first, static_cast<uint32_t>(row));
  }
  return of_elements;
}

ArrayPtr Entries::Slice(int64_t first, int64_t end) const {
  if (first == end) return child->Slice(0, 0);
  if (is_packed) return child->Slice(starts[0] + first, end - first);
  std::vector<int64_t> places;
  places.reserve(end - first);
  for (const uint32_t row : RowsOf(first, end))
    places.push_back(starts[row] + first + std::ssize(places) - offsets[row]);
  return TakeOrNull(child, places);
}

Bits Entries::RowsWithAny(const Bits& elements) const {
  if (!elements.Any()) return {rows(), false};
  return Bits::FromWords(rows(),
                         [&](uint64_t* words) { MarkRanges(elements.words(), offsets, words); });
}

const Expr* EntriesOf(ExprPool& pool, const Expr* lists) {
  return CallNested(pool, std::string(kEntriesOp), Kind::kOther, {lists},
                    lists->type.is(Kind::kString) ? EntriesOfJson : EntriesOfLists,
                    Calling::kSeesNulls);
}

ArrowTypePtr KeyAndValue(const arrow::DataType& entry) {
  return arrow::struct_({entry.field(0)->WithName("key"), entry.field(1)->WithName("value")});
}

ArrayPtr TakeOrNull(const ArrayPtr& elements, std::span<const int64_t> places) {
  const Bits taken = Bits::From(std::ssize(places), [&](int64_t at) { return places[at] >= 0; });
  const arrow::BufferVector buffers = {ToBitmap(taken),
                                       arrow::Buffer::Wrap(places.data(), places.size())};
  if (!taken.Any())
    return Unwrap(arrow::MakeArrayOfNull(Workable(elements->type), taken.size()))->data();
  return CallArrow("take", {ToWorkable(elements),
                            arrow::ArrayData::Make(arrow::int64(), taken.size(), buffers)});
}

ArrayPtr Concatenated(const Arrays& parts, const ArrowTypePtr& type) {
  if (parts.empty()) return Unwrap(arrow::MakeEmptyArray(type))->data();
  if (parts.size() == 1) return parts[0];
  const ArrowTypePtr plain = WithoutDictionaries(Workable(parts[0]->type));
  const bool are_alike = std::ranges::all_of(
      parts, [&](const ArrayPtr& part) { return part->type->Equals(*parts[0]->type); });
  arrow::ArrayVector arrays;
  for (const ArrayPtr& part : parts)
    arrays.push_back(
        arrow::MakeArray(Conform(part, are_alike ? plain : WithoutDictionaries(type))));
  return Unwrap(arrow::Concatenate(arrays))->data();
}

Vector Listed(Bits valid, std::span<const int64_t> offsets, ArrayPtr child, Kind kind) {
  const ArrowTypePtr type =
      kind == Kind::kMap
          ? std::make_shared<arrow::MapType>(arrow::field("entries", child->type, false))
          : arrow::list(child->type);
  // Each step of an expression can double an array.
  constexpr int64_t kMostComputed = 250'000'000;
  if (offsets.back() > kMostComputed)
    throw RowError(0, "the computed arrays of one batch have over 250 million elements");
  std::vector<int32_t> ends(offsets.begin(), offsets.end());
  Vector out(std::move(valid));
  out.array = arrow::ArrayData::Make(
      type, out.size(), {ToBitmap(out.valid), arrow::Buffer::FromVector(std::move(ends))},
      {std::move(child)});
  return out;
}

Type ArrayOfType(const ArrowTypePtr& element) { return TypeFromArrow(*arrow::list(element)); }

const Expr* CallNested(ExprPool& pool, Operation op, Type type, Exprs args, Kernel kernel,
                       Calling calling) {
  return pool.Add({.op = std::move(op),
                   .type = std::move(type),
                   .args = std::move(args),
                   .kernel = std::move(kernel),
                   .calling = calling});
}

}  // namespace parshall
