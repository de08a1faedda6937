#include "parshall/state/buffers.h"

#include <arrow/array/array_binary.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/builder_binary.h>
#include <arrow/type.h>

#include <array>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/arrow_status.h"
#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

/// For each row of an array, whose it is; null outside the slice that is wanted.
using Owners = std::vector<const SampleOrigin*>;

std::string Relabelled(const std::string& text, const SampleOrigin& where) {
  if (where.old_label.empty()) return Concat(where.label, text.empty() ? "" : ", ", text);
  if (!text.starts_with(where.old_label)) return text;
  return Concat(where.label, text.substr(where.old_label.size()));
}

/// A state keeps only an error's text, so its place is read back from the start of that. What has a
/// quotation mark after the label is not taken for a place, as it may be part of a value.
DataError LoadError(const std::string& text, const SampleOrigin& where) {
  const size_t label = text.starts_with(where.old_label) ? where.old_label.size() : 0;
  const size_t end = text.find(": ", label);
  const std::string place = text.substr(0, end);
  const std::string words = ", " + place.substr(0, place.find_last_not_of("0123456789") + 1);
  const bool is_place =
      end < text.find('\'', label) && (words.ends_with(", line ") || words.ends_with(", row "));
  return DataError(Relabelled(text, where), OnlyThePlace(is_place ? Relabelled(place, where) : ""));
}

/// Calls `change` on each element of a buffer's member that is a vector of T.
template <class T, class Change>
ArrayPtr Rewritten(const ArrayPtr& member, const Owners& owners, Change change) {
  const arrow::LargeBinaryArray stored(member);
  arrow::LargeBinaryBuilder rewritten;
  for (int64_t row = 0; row < stored.length(); ++row) {
    std::string bytes;
    if (owners[row] != nullptr) {
      std::string_view view = stored.GetView(row);
      auto elements = internal::Read<std::vector<T>>(view);
      for (T& element : elements) change(element, *owners[row]);
      internal::WriteBytes(elements, bytes);
    }
    Require(rewritten.Append(bytes));
  }
  return Unwrap(rewritten.Finish())->data();
}

bool HoldsSamples(const arrow::DataType& type) {
  return std::ranges::any_of(type.fields(), [](const auto& field) {
    return field->name() == "sample_positions" || HoldsSamples(*field->type());
  });
}

/// Partitions are numbered, and files named, afresh in each run.
ArrayPtr Relocated(const ArrayPtr& buffers, const Owners& owners) {
  if (buffers->type->id() != arrow::Type::STRUCT || !HoldsSamples(*buffers->type)) return buffers;
  Arrays members;
  for (const auto& field : buffers->type->fields()) {
    ArrayPtr member = buffers->child_data[members.size()]->Slice(buffers->offset, buffers->length);
    const bool is_bytes = member->type->id() == arrow::Type::LARGE_BINARY;
    if (is_bytes && field->name() == "sample_positions") {
      member = Rewritten<std::array<int64_t, 2>>(member, owners, [](auto& position, auto& where) {
        position[0] = (where.rank << 32) + (position[0] & UINT32_MAX);
      });
    } else if (is_bytes && field->name() == "sample_places") {
      member = Rewritten<std::string>(
          member, owners, [](auto& place, auto& where) { place = Relabelled(place, where); });
    }
    members.push_back(Relocated(member, owners));
  }
  return arrow::ArrayData::Make(buffers->type, buffers->length, {nullptr}, members, 0);
}

/// Takes an array of one buffer.
ArrayPtr WithoutSamples(const ArrayPtr& buffer) {
  std::string nothing;
  internal::WriteBytes(std::vector<std::string>(), nothing);
  ArrayPtr bare = buffer->Copy();
  for (int i = 0; i < buffer->type->num_fields(); ++i) {
    if (!buffer->type->field(i)->name().starts_with("sample_")) continue;
    arrow::LargeBinaryBuilder member;
    Require(member.Append(nothing));
    bare->child_data[i] = Unwrap(member.Finish())->data();
  }
  return bare;
}

}  // namespace

KeptColumn SaveSlot(const MeasureKey& key, Partial::Slot& slot) {
  KeptColumn column{.key = key.text, .written = Now()};
  try {
    if (!slot.error) column.values = slot.buffer->Save(0, 1);
  } catch (const UserError& error) {
    slot.error.emplace(error.what());
  }
  column.holds_errors = slot.error.has_value();
  if (slot.error) column.values = TextCell(slot.error->what());
  // What never has a cell stays under its usual key, for any run to use.
  if (!key.without_cells.empty() && (slot.error || HoldsSamples(*column.values->type))) {
    column.values =
        slot.error ? TextCell(slot.error->without_values()) : WithoutSamples(column.values);
    column.key = key.without_cells;
  }
  return column;
}

void MergeCells(std::span<const KeptCell> cells, Partial::Slot& slot) {
  while (!cells.empty() && !slot.error) {
    const KeptCell& first = cells[0];
    if (first.column->holds_errors) {
      slot.error = LoadError(TextAt(*first.column, first.row), first.where);
      return;
    }
    Owners owners;
    for (const KeptCell& cell : cells) {
      if (cell.column != first.column || cell.row != first.row + std::ssize(owners)) break;
      owners.push_back(&cell.where);
    }
    const ArrayPtr buffers = first.column->values->Slice(first.row, std::ssize(owners));
    try {
      slot.buffer->Merge(Relocated(buffers, owners), std::vector<uint32_t>(owners.size()));
    } catch (const UserError& error) {
      slot.error.emplace(error.what());
    }
    cells = cells.subspan(owners.size());
  }
}

}  // namespace parshall
