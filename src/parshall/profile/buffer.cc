#include "parshall/profile/buffer.h"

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

FieldBuffer& ElementOf(FieldBuffer& buffer) {
  return buffer.elements.empty() ? buffer.elements.emplace_back() : buffer.elements[0];
}

/// Null if there is no room for it. A name that is turned away once has too many before it in the
/// whole data as well, so those that stay have missed no row.
FieldBuffer* MemberOf(FieldBuffer& buffer, Text name) {
  std::vector<FieldBuffer>& members = buffer.members;
  const auto at = std::ranges::lower_bound(members, name, {}, &FieldBuffer::name) - members.begin();
  if (at < std::ssize(members) && members[at].name == name) return &members[at];
  if (members.size() == FieldBuffer::kMostMembers) {
    buffer.has_more_members = true;
    if (at == std::ssize(members)) return nullptr;
    members.pop_back();
  }
  return &*members.insert(members.begin() + at, {.name = std::string(name)});
}

void NoteShape(CellBuffer& cells, size_t shape, Text example, int64_t count) {
  cells.examples.resize(cells.shapes.counts.size());
  std::string& least = cells.examples[shape];
  if (cells.shapes.counts[shape] == 0) least = Kept(example);
  if (example < least) least = std::min(least, Kept(example));
  cells.shapes.counts[shape] += count;
}

void ReduceCells(FieldBuffer& buffer, const DistinctTexts& texts) {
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
    NoteShape(buffer.cells, static_cast<size_t>(shape), cell, count);
    if (shape == kInteger) wholes.insert(wholes.end(), count, *ParseInteger(cell));
    if (shape == kLongInteger) {
      wholes.insert(wholes.end(), count, ExactNumber::Parse(cell)->Scaled(0, Rounding::kFloor));
    }
    if (shape == kInteger || shape == kLongInteger || shape == kFraction) {
      reals.insert(reals.end(), count, *ParseDouble(cell));
    } else if (shape == kBoolean && EqualsIgnoreCase(Trim(cell), "true")) {
      buffer.cells.trues += count;
    }
  }
  buffer.values.text.Add(texts, false);
  buffer.values.reals.Add(reals);
  buffer.values.integers.Add(times);
  if (buffer.cells.shapes[kFraction] == 0) buffer.values.decimals.Add(wholes);
}

void ReduceTexts(FieldBuffer& buffer, HeldValues::Form form, const DistinctTexts& texts) {
  if (form == HeldValues::Form::kCells) return ReduceCells(buffer, texts);
  buffer.values.text.Add(texts, form == HeldValues::Form::kBinaries);
}

void ReduceHeld(FieldBuffer& buffer) {
  ValueBuffers& values = buffer.values;
  const HeldValues held = std::exchange(values.held, {});
  switch (held.form) {
    case HeldValues::Form::kIntegers:
      return values.integers.Add(held.Numbers<int64_t>());
    case HeldValues::Form::kDecimals:
      return values.decimals.Add(held.Numbers<Int128>());
    case HeldValues::Form::kReals:
      return values.reals.Add(held.Numbers<double>());
    default:
      return ReduceTexts(buffer, held.form, held.Texts());
  }
}

void AddTexts(FieldBuffer& buffer, HeldValues::Form form, const DistinctTexts& texts) {
  if (!buffer.values.held.Hold(form, texts)) ReduceTexts(buffer, form, texts);
  if (buffer.values.held.full()) ReduceHeld(buffer);
}

void AddJson(FieldBuffer& buffer, std::span<const JsonValue> values) {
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
    ++buffer.present;
    if (value.kind == JsonKind::kObject) {
      ++buffer.cells.objects;
      scanner.Scan(value.text, value.kind, [&](Text key, const JsonValue& held) {
        Member& member = members[key];
        // Of a key that is there twice, the last counts.
        if (std::exchange(member.object, &value) == &value) member.values.pop_back();
        member.values.push_back(held);
      });
    } else if (value.kind == JsonKind::kArray) {
      ++buffer.cells.arrays;
      const int64_t before = std::ssize(elements);
      scanner.Scan(value.text, value.kind,
                   [&](Text, const JsonValue& element) { elements.push_back(element); });
      buffer.sizes.Add(std::ssize(elements) - before, 1);
    } else {
      scalars.Add(value.text, 1);
    }
  }
  AddTexts(buffer, HeldValues::Form::kCells, scalars);
  for (const auto& [name, member] : members) {
    if (FieldBuffer* kept = MemberOf(buffer, name)) AddJson(*kept, member.values);
  }
  if (!elements.empty()) AddJson(ElementOf(buffer), elements);
}

void AddNestedCells(FieldBuffer& buffer, const Vector& cells) {
  std::vector<JsonValue> values;
  JsonScanner scanner;
  cells.valid.ForEach([&](int64_t row) {
    JsonValue& value = values.emplace_back(JsonKind::kString, cells.at<Text>(row));
    for (const JsonKind kind : {JsonKind::kObject, JsonKind::kArray}) {
      if (scanner.Scan(value.text, kind, [](Text, const JsonValue&) {})) value.kind = kind;
    }
  });
  AddJson(buffer, values);
}

template <class T>
void AddNumbers(FieldBuffer& buffer, HeldValues::Form form, NumberBuffer<T>& numbers,
                const Vector& values) {
  const auto count = static_cast<size_t>(values.valid.Count());
  std::vector<T> gathered(values.valid.All() ? 0 : count);
  if (T* next = gathered.data(); !gathered.empty())
    values.valid.ForEach([&](int64_t row) { *next++ = values.at<T>(row); });
  const std::span<const T> dense(gathered.empty() ? values.data<T>() : gathered.data(), count);
  if (!buffer.values.held.Hold(form, dense)) numbers.Add(dense);
  if (buffer.values.held.full()) ReduceHeld(buffer);
}

/// The entries of the lists in the valid rows. A null row may cover entries too.
template <class Lists>
ArrayPtr EntriesOf(const Vector& lists, LengthBuffer& sizes) {
  const std::shared_ptr<arrow::Array> any = arrow::MakeArray(lists.array);
  const auto& array = static_cast<const Lists&>(*any);
  arrow::ArrayVector slices;
  int64_t start = 0;
  int64_t end = 0;
  lists.valid.ForEach([&](int64_t row) {
    const int64_t size = array.value_length(row);
    sizes.Add(size, 1);
    if (size > 0 && array.value_offset(row) != end) {
      if (end > start) slices.push_back(array.values()->Slice(start, end - start));
      start = end = array.value_offset(row);
    }
    end += size;
  });
  slices.push_back(array.values()->Slice(start, end - start));
  return (slices.size() == 1 ? slices[0] : Unwrap(arrow::Concatenate(slices)))->data();
}

ArrayPtr EntriesOf(const Vector& lists, LengthBuffer& sizes) {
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

void AddWrapped(FieldBuffer& buffer, const Type& type, Vector wrapped);

void AddNested(FieldBuffer& buffer, const Type& type, const Vector& values) {
  if (type.is(Kind::kStruct)) {
    buffer.members.resize(type.fields->size());
    for (size_t i = 0; i < buffer.members.size(); ++i) {
      AddWrapped(buffer.members[i], (*type.fields)[i].type, FieldOf(values, i));
    }
  } else if (!type.is(Kind::kOther)) {
    const ArrayPtr entries = EntriesOf(values, buffer.sizes);
    const Type element = ElementType(type);
    for (int64_t offset = 0; offset < entries->length; offset += kSliceRows) {
      AddWrapped(ElementOf(buffer), element, Wrap(entries->Slice(offset, kSliceRows)));
    }
  }
}

void AddValues(FieldBuffer& buffer, const Type& type, const VectorPtr& values) {
  using enum HeldValues::Form;
  if (!values->valid.Any()) return;
  const Layout layout = type.is_guessed() ? Layout::kText : type.layout();
  const bool nested_cells = type.is_guessed() && type.is_opaque();
  if (values->dictionary && (layout != Layout::kText || nested_cells)) {
    return AddValues(buffer, type, std::make_shared<const Vector>(Flatten(values, layout)));
  }
  if (nested_cells) return AddNestedCells(buffer, *values);
  buffer.present += values->valid.Count();
  if (type.is_guessed()) return AddTexts(buffer, kCells, DistinctTexts::Of(*values));
  switch (layout) {
    case Layout::kBits:
      buffer.cells.trues += values->True().Count();
      return;
    case Layout::kInt64:
      return AddNumbers(buffer, kIntegers, buffer.values.integers, *values);
    case Layout::kInt128:
      return AddNumbers(buffer, kDecimals, buffer.values.decimals, *values);
    case Layout::kDouble:
      return AddNumbers(buffer, kReals, buffer.values.reals, *values);
    case Layout::kText:
      return AddTexts(buffer, type.is(Kind::kBinary) ? kBinaries : kStrings,
                      DistinctTexts::Of(*values));
    case Layout::kOpaque:
      return AddNested(buffer, type, *values);
  }
}

void AddWrapped(FieldBuffer& buffer, const Type& type, Vector wrapped) {
  Vector values = type.is_opaque() ? std::move(wrapped) : Decode(wrapped, type);
  AddValues(buffer, type, std::make_shared<const Vector>(std::move(values)));
}

struct ColumnFold {
  struct State {
    FieldBuffer buffer;
    void Fields(auto visit) { visit("buffer", buffer); }
  };

  Type type;

  void Reduce(State& state, Rows& rows) const {
    const VectorPtr& values = rows.evaluator().Encoded(rows.args()[0]);
    rows.Raise(*values, rows.selected());
    AddValues(state.buffer, type, values);
  }
  void Merge(State& state, const State& other) const {
    state.buffer.Merge(other.buffer, type.is_guessed());
  }
};

}  // namespace

void FieldBuffer::Merge(const FieldBuffer& other, bool guessed) {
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
  if (values.held.full()) ReduceHeld(*this);
  sizes.Merge(other.sizes);
  has_more_members |= other.has_more_members;
  if (!guessed) members.resize(std::max(members.size(), other.members.size()));
  for (size_t i = 0; i < other.members.size(); ++i) {
    FieldBuffer* member = guessed ? MemberOf(*this, other.members[i].name) : &members[i];
    if (member != nullptr) member->Merge(other.members[i], guessed);
  }
  for (const FieldBuffer& element : other.elements) ElementOf(*this).Merge(element, guessed);
}

FieldBuffer FieldBuffer::Settled() const {
  FieldBuffer own{.values = values, .cells = cells, .sizes = sizes};
  ReduceHeld(own);
  return own;
}

Measure MeasureColumn(const Expr* values, const Type& type) {
  return MakeMeasure("profile", ColumnFold{type}, {values});
}

const FieldBuffer& FieldBufferOf(const Buffers& buffers) {
  return FoldBuffers<ColumnFold>::StateOf(buffers).buffer;
}

Type ElementType(const Type& type) { return TypeFromArrow(*type.stored->field(0)->type()); }

}  // namespace parshall
