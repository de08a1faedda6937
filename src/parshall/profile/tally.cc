#include "parshall/profile/tally.h"

#include <arrow/array/array_nested.h>
#include <arrow/array/concatenate.h>
#include <arrow/array/util.h>

#include <map>
#include <span>
#include <utility>

#include "parshall/aggregate/fold.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/calendar.h"
#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/expr/functions/nested.h"
#include "parshall/source/source.h"

namespace parshall {
namespace {

FieldTally& ElementOf(FieldTally& tally) {
  return tally.elements.empty() ? tally.elements.emplace_back() : tally.elements[0];
}

/// Null if there is no room for it. A name that is turned away once has too many before it in the
/// whole data as well, so those that stay have missed no row.
FieldTally* MemberOf(FieldTally& tally, Text name) {
  std::vector<FieldTally>& members = tally.members;
  const auto at = std::ranges::lower_bound(members, name, {}, &FieldTally::name) - members.begin();
  if (at < std::ssize(members) && members[at].name == name) return &members[at];
  if (members.size() == FieldTally::kMostMembers) {
    tally.has_more_members = true;
    if (at == std::ssize(members)) return nullptr;
    members.pop_back();
  }
  return &*members.insert(members.begin() + at, {.name = std::string(name)});
}

void NoteShape(CellTally& cells, size_t shape, Text example, int64_t count) {
  cells.examples.resize(cells.shapes.counts.size());
  std::string& least = cells.examples[shape];
  if (cells.shapes.counts[shape] == 0) least = Kept(example);
  if (example < least) least = std::min(least, Kept(example));
  cells.shapes.counts[shape] += count;
}

void TallyCells(FieldTally& tally, const DistinctTexts& texts) {
  using enum CellShape;
  std::vector<Int128> wholes;
  std::vector<double> reals;
  std::vector<int64_t> times;
  for (const auto& [cell, count] : texts.values()) {
    CellShape shape = ShapeOf(cell);
    if (shape == kDate || shape == kTimestamp) {
      const std::optional<int64_t> time = ParseTimestamp(cell, DateSyntax::kStrict);
      if (time) times.insert(times.end(), count, *time);
      if (!time) shape = kText;  // Its year is beyond 64 bits of microseconds.
    }
    NoteShape(tally.cells, static_cast<size_t>(shape), cell, count);
    if (shape == kInteger) wholes.insert(wholes.end(), count, *ParseInteger(cell));
    if (shape == kLongInteger) {
      wholes.insert(wholes.end(), count, ExactNumber::Parse(cell)->Scaled(0, Rounding::kFloor));
    }
    if (shape == kInteger || shape == kLongInteger || shape == kFraction) {
      reals.insert(reals.end(), count, *ParseDouble(cell));
    } else if (shape == kBoolean && EqualsIgnoreCase(Trim(cell), "true")) {
      tally.cells.trues += count;
    }
  }
  tally.values.text.Add(texts, false);
  tally.values.reals.Add(reals);
  tally.values.integers.Add(times);
  if (tally.cells.shapes[kFraction] == 0) tally.values.decimals.Add(wholes);
}

void TallyTexts(FieldTally& tally, HeldValues::Form form, const DistinctTexts& texts) {
  if (form == HeldValues::Form::kCells) return TallyCells(tally, texts);
  tally.values.text.Add(texts, form == HeldValues::Form::kBinaries);
}

void TallyHeld(FieldTally& tally) {
  ValueTallies& values = tally.values;
  const HeldValues held = std::exchange(values.held, {});
  switch (held.form) {
    case HeldValues::Form::kIntegers:
      return values.integers.Add(held.Numbers<int64_t>());
    case HeldValues::Form::kDecimals:
      return values.decimals.Add(held.Numbers<Int128>());
    case HeldValues::Form::kReals:
      return values.reals.Add(held.Numbers<double>());
    default:
      return TallyTexts(tally, held.form, held.Texts());
  }
}

void AddTexts(FieldTally& tally, HeldValues::Form form, const DistinctTexts& texts) {
  if (!tally.values.held.Hold(form, texts)) TallyTexts(tally, form, texts);
  if (tally.values.held.full()) TallyHeld(tally);
}

void AddJson(FieldTally& tally, std::span<const JsonValue> values) {
  struct Member {
    std::vector<JsonValue> values;
    const JsonValue* object = nullptr;
  };
  JsonScanner scanner;
  DistinctTexts scalars(std::ssize(values));
  std::map<Text, Member> members;
  std::vector<JsonValue> elements;
  for (const JsonValue& value : values) {
    if (value.kind == JsonKind::kNull) continue;
    ++tally.present;
    if (value.kind == JsonKind::kObject) {
      ++tally.cells.objects;
      scanner.Scan(value.text, value.kind, [&](Text key, const JsonValue& held) {
        Member& member = members[key];
        // Of a key that is there twice, the last counts.
        if (std::exchange(member.object, &value) == &value) member.values.pop_back();
        member.values.push_back(held);
      });
    } else if (value.kind == JsonKind::kArray) {
      ++tally.cells.arrays;
      const int64_t before = std::ssize(elements);
      scanner.Scan(value.text, value.kind,
                   [&](Text, const JsonValue& element) { elements.push_back(element); });
      tally.sizes.Add(std::ssize(elements) - before, 1);
    } else {
      scalars.Add(value.text, 1);
    }
  }
  AddTexts(tally, HeldValues::Form::kCells, scalars);
  for (const auto& [name, member] : members) {
    if (FieldTally* kept = MemberOf(tally, name)) AddJson(*kept, member.values);
  }
  if (!elements.empty()) AddJson(ElementOf(tally), elements);
}

void AddNestedCells(FieldTally& tally, const Vector& cells) {
  std::vector<JsonValue> values;
  JsonScanner scanner;
  cells.valid.ForEach([&](int64_t row) {
    JsonValue& value = values.emplace_back(JsonKind::kString, cells.at<Text>(row));
    for (const JsonKind kind : {JsonKind::kObject, JsonKind::kArray}) {
      if (scanner.Scan(value.text, kind, [](Text, const JsonValue&) {})) value.kind = kind;
    }
  });
  AddJson(tally, values);
}

template <class T>
void AddNumbers(FieldTally& tally, HeldValues::Form form, NumberTally<T>& numbers,
                const Vector& values) {
  const auto count = static_cast<size_t>(values.valid.Count());
  std::vector<T> gathered(values.valid.All() ? 0 : count);
  if (T* next = gathered.data(); !gathered.empty())
    values.valid.ForEach([&](int64_t row) { *next++ = values.at<T>(row); });
  const std::span<const T> dense(gathered.empty() ? values.data<T>() : gathered.data(), count);
  if (!tally.values.held.Hold(form, dense)) numbers.Add(dense);
  if (tally.values.held.full()) TallyHeld(tally);
}

/// The entries of the lists in the valid rows. A null row may cover entries too.
template <class Lists>
ArrayPtr EntriesOf(const Vector& lists, LengthTally& sizes) {
  const std::shared_ptr<arrow::Array> any = arrow::MakeArray(lists.array);
  const auto& array = static_cast<const Lists&>(*any);
  arrow::ArrayVector pieces;
  int64_t start = 0;
  int64_t end = 0;
  lists.valid.ForEach([&](int64_t row) {
    const int64_t size = array.value_length(row);
    sizes.Add(size, 1);
    if (size > 0 && array.value_offset(row) != end) {
      if (end > start) pieces.push_back(array.values()->Slice(start, end - start));
      start = end = array.value_offset(row);
    }
    end += size;
  });
  pieces.push_back(array.values()->Slice(start, end - start));
  return (pieces.size() == 1 ? pieces[0] : Unwrap(arrow::Concatenate(pieces)))->data();
}

ArrayPtr EntriesOf(const Vector& lists, LengthTally& sizes) {
  switch (lists.array->type->id()) {
    case arrow::Type::FIXED_SIZE_LIST:
      return EntriesOf<arrow::FixedSizeListArray>(lists, sizes);
    case arrow::Type::LIST_VIEW:
      return EntriesOf<arrow::ListViewArray>(lists, sizes);
    case arrow::Type::LARGE_LIST_VIEW:
      return EntriesOf<arrow::LargeListViewArray>(lists, sizes);
    case arrow::Type::LARGE_LIST:
      return EntriesOf<arrow::LargeListArray>(lists, sizes);
    default:
      return EntriesOf<arrow::ListArray>(lists, sizes);
  }
}

void AddWrapped(FieldTally& tally, const Type& type, Vector wrapped);

void AddNested(FieldTally& tally, const Type& type, const Vector& values) {
  if (type.is(Kind::kStruct)) {
    tally.members.resize(type.fields->size());
    for (size_t i = 0; i < tally.members.size(); ++i) {
      AddWrapped(tally.members[i], (*type.fields)[i].type, FieldOf(values, i));
    }
  } else if (!type.is(Kind::kOther)) {
    const ArrayPtr entries = EntriesOf(values, tally.sizes);
    const Type element = ElementType(type);
    for (int64_t offset = 0; offset < entries->length; offset += kSliceRows) {
      AddWrapped(ElementOf(tally), element, Wrap(entries->Slice(offset, kSliceRows)));
    }
  }
}

void AddValues(FieldTally& tally, const Type& type, const VectorPtr& values) {
  using enum HeldValues::Form;
  if (!values->valid.Any()) return;
  const Layout layout = type.is_guessed() ? Layout::kText : type.layout();
  const bool nested_cells = type.is_guessed() && type.is_opaque();
  if (values->dictionary && (layout != Layout::kText || nested_cells)) {
    return AddValues(tally, type, std::make_shared<const Vector>(Flatten(values, layout)));
  }
  if (nested_cells) return AddNestedCells(tally, *values);
  tally.present += values->valid.Count();
  if (type.is_guessed()) return AddTexts(tally, kCells, DistinctTexts::Of(*values));
  switch (layout) {
    case Layout::kBits:
      tally.cells.trues += values->True().Count();
      return;
    case Layout::kInt64:
      return AddNumbers(tally, kIntegers, tally.values.integers, *values);
    case Layout::kInt128:
      return AddNumbers(tally, kDecimals, tally.values.decimals, *values);
    case Layout::kDouble:
      return AddNumbers(tally, kReals, tally.values.reals, *values);
    case Layout::kText:
      return AddTexts(tally, type.is(Kind::kBinary) ? kBinaries : kStrings,
                      DistinctTexts::Of(*values));
    case Layout::kOpaque:
      return AddNested(tally, type, *values);
  }
}

void AddWrapped(FieldTally& tally, const Type& type, Vector wrapped) {
  Vector values = type.is_opaque() ? std::move(wrapped) : Decode(wrapped, type);
  AddValues(tally, type, std::make_shared<const Vector>(std::move(values)));
}

struct ColumnFold {
  struct State {
    FieldTally tally;
    void Fields(auto visit) { visit("tally", tally); }
  };

  Type type;

  void Reduce(State& state, Rows& rows) const {
    const VectorPtr& values = rows.evaluator().Encoded(rows.args()[0]);
    rows.Raise(*values, rows.selected());
    AddValues(state.tally, type, values);
  }
  void Merge(State& state, const State& other) const {
    state.tally.Merge(other.tally, type.is_guessed());
  }
};

}  // namespace

void FieldTally::Merge(const FieldTally& other, bool guessed) {
  present += other.present;
  values.text.Merge(other.values.text);
  values.integers.Merge(other.values.integers);
  values.decimals.Merge(other.values.decimals);
  values.reals.Merge(other.values.reals);
  for (size_t shape = 0; shape < other.cells.examples.size(); ++shape) {
    const int64_t count = other.cells.shapes.counts[shape];
    if (count > 0) NoteShape(cells, shape, other.cells.examples[shape], count);
  }
  cells.trues += other.cells.trues;
  cells.objects += other.cells.objects;
  cells.arrays += other.cells.arrays;
  values.held.Merge(other.values.held);
  if (values.held.full()) TallyHeld(*this);
  sizes.Merge(other.sizes);
  has_more_members |= other.has_more_members;
  if (!guessed) members.resize(std::max(members.size(), other.members.size()));
  for (size_t i = 0; i < other.members.size(); ++i) {
    FieldTally* member = guessed ? MemberOf(*this, other.members[i].name) : &members[i];
    if (member != nullptr) member->Merge(other.members[i], guessed);
  }
  for (const FieldTally& element : other.elements) ElementOf(*this).Merge(element, guessed);
}

FieldTally FieldTally::Settled() const {
  FieldTally own{.values = values, .cells = cells, .sizes = sizes};
  TallyHeld(own);
  return own;
}

Measure MeasureColumn(const Expr* values, const Type& type) {
  return MakeMeasure("profile", ColumnFold{type}, {values});
}

const FieldTally& TallyOf(const Buffers& buffer) {
  return FoldBuffers<ColumnFold>::StateOf(buffer).tally;
}

Type ElementType(const Type& type) { return TypeFromArrow(*type.stored->field(0)->type()); }

}  // namespace parshall
