#include "parshall/source/parquet/parts.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include "parshall/source/element_field.h"
#include "parshall/types/lower_name.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

using SchemaField = parquet::arrow::SchemaField;

void CollectLeaves(const SchemaField& field, std::vector<int>* leaves) {
  if (field.is_leaf()) leaves->push_back(field.column_index);
  for (const auto& child : field.children) CollectLeaves(child, leaves);
}

bool IsStruct(const SchemaField& field) {
  return field.field->type()->id() == arrow::Type::STRUCT && !field.children.empty();
}

bool IsMap(const SchemaField& field) { return field.field->type()->id() == arrow::Type::MAP; }

/// Of those that Arrow's reader gives with offsets and without gaps.
bool IsListOrMap(const SchemaField& field) {
  const arrow::Type::type id = field.field->type()->id();
  return field.children.size() == 1 &&
         (IsMap(field) ? field.children[0].children.size() == 2
                       : id == arrow::Type::LIST || id == arrow::Type::LARGE_LIST);
}

SharedBuffer NarrowOffsets(const arrow::ArrayData& lists) {
  if (lists.type->id() != arrow::Type::LARGE_LIST) return lists.buffers[1];
  return Conform(
             arrow::ArrayData::Make(arrow::int64(), lists.length + 1, {nullptr, lists.buffers[1]}),
             arrow::int32())
      ->buffers[1];
}

class PartFinder {
 public:
  explicit PartFinder(const parquet::RowGroupMetaData& group) : group_(group) {}

  void Add(const SchemaField& field, const Need& need) {
    path_.push_back(&field);
    if (need.use == Use::kNulls && IsStruct(field)) {
      AddFields(field, need);
    } else if (need.use == Use::kNulls && IsListOrMap(field) &&
               need.fields.contains(kElementField)) {
      const Need& element = need.fields.at(kElementField);
      IsMap(field) ? AddEntries(field.children[0], element) : Add(field.children[0], element);
    } else {
      ColumnPart& part = parts_.emplace_back(path_, need.fields.empty() ? need.use : Use::kArray);
      CollectLeaves(field, &part.leaves);
    }
    path_.pop_back();
  }

  std::vector<ColumnPart> Finish() { return std::move(parts_); }

 private:
  void AddEntries(const SchemaField& entries, const Need& need) {
    static const Need kWhole{.use = Use::kArray};
    const bool is_whole = need.use != Use::kNulls;
    path_.push_back(&entries);
    Add(entries.children[0], kWhole);
    if (is_whole || need.fields.contains("value"))
      Add(entries.children[1], is_whole ? kWhole : need.fields.at("value"));
    path_.pop_back();
  }

  /// A file may have a name in another case than the dataset has, and then may have both.
  void AddFields(const SchemaField& parent, const Need& need) {
    static const Need kWhole{.use = Use::kArray};
    std::map<std::string, const Need*> wanted;
    for (const auto& [name, own] : need.fields) {
      if (!wanted.try_emplace(LowerName(name), &own).second) wanted[LowerName(name)] = &kWhole;
    }
    const size_t before = parts_.size();
    for (const SchemaField& child : parent.children) {
      const auto found = wanted.find(LowerName(child.field->name()));
      if (found != wanted.end()) Add(child, *found->second);
    }
    // Any of its fields shows where a struct is null.
    if (parts_.size() > before) return;
    Add(*std::ranges::min_element(parent.children, {},
                                  [&](const SchemaField& child) { return StoredBytes(child); }),
        {});
  }

  int64_t StoredBytes(const SchemaField& field) const {
    if (field.is_leaf()) return group_.ColumnChunk(field.column_index)->total_compressed_size();
    return field.children.empty() ? INT64_MAX : StoredBytes(field.children[0]);
  }

  const parquet::RowGroupMetaData& group_;
  std::vector<const SchemaField*> path_;
  std::vector<ColumnPart> parts_;
};

}  // namespace

bool ColumnPart::is_in_list() const {
  return std::any_of(path.begin(), path.end() - 1,
                     [](const SchemaField* step) { return !IsStruct(*step); });
}

DefinedLevels ColumnPart::Defined() const {
  DefinedLevels defined;
  for (const FieldLevels& step : Levels()) defined.push_back(step.defined);
  return defined;
}

std::vector<FieldLevels> ColumnPart::Levels() const {
  std::vector<FieldLevels> levels;
  int parent = 0;
  for (const SchemaField* step : path) {
    // The level of a list is that of one with an element.
    const int own = step->level_info.def_level;
    if (step->is_leaf() || IsStruct(*step)) {
      levels.push_back({own});
    } else {
      levels.push_back({parent + (step->field->nullable() ? 1 : 0), step->level_info.rep_level});
    }
    parent = own;
  }
  return levels;
}

std::vector<ColumnPart> PartsOf(const SchemaField& column, const Need* need,
                                const parquet::RowGroupMetaData& group) {
  PartFinder finder(group);
  finder.Add(column, need != nullptr ? *need : Need{.use = Use::kArray});
  return finder.Finish();
}

PartRows RowsOfPart(const ColumnPart& part, ArrayPtr column) {
  PartRows rows{.part = &part, .array = std::move(column)};
  for (size_t depth = 1; depth < part.path.size(); ++depth) {
    const arrow::ArrayData& own = *rows.array;
    rows.around.push_back({own.length, own.buffers[0],
                           IsStruct(*part.path[depth - 1]) ? nullptr : NarrowOffsets(own)});
    rows.array = ArrayPtr(rows.array->child_data.at(0));
  }
  return rows;
}

ArrayPtr Assemble(std::span<const PartRows> parts, size_t depth) {
  if (parts[0].part->path.size() == depth + 1) return parts[0].array;
  const SchemaField& parent = *parts[0].part->path[depth];
  const auto& [rows, validity, offsets] = parts[0].around[depth];
  if (std::ranges::any_of(parts,
                          [&](const PartRows& part) { return part.around[depth].length != rows; }))
    throw Error(ErrorKind::kData, "the fields of a list's elements do not have as many values");
  if (!IsStruct(parent)) {
    ArrayPtr elements = Assemble(parts, depth + 1);
    const auto field = parent.children[0].field->WithType(elements->type);
    const ArrowTypePtr type =
        IsMap(parent) ? std::make_shared<arrow::MapType>(field) : arrow::list(field);
    return arrow::ArrayData::Make(type, rows, {validity, offsets}, {std::move(elements)});
  }
  const bool is_entry = depth > 0 && IsMap(*parts[0].part->path[depth - 1]);
  const ArrayPtr absent = arrow::ArrayData::Make(arrow::null(), rows, {nullptr}, rows);
  arrow::FieldVector fields;
  Arrays children;
  for (const SchemaField& child : parent.children) {
    size_t own = 0;
    while (own < parts.size() && parts[own].part->path[depth + 1] == &child) ++own;
    children.push_back(own == 0 ? absent : Assemble(parts.first(own), depth + 1));
    fields.push_back(arrow::field(child.field->name(), children.back()->type,
                                  /*nullable=*/!is_entry || !fields.empty(),
                                  child.field->metadata()));
    parts = parts.subspan(own);
  }
  return arrow::ArrayData::Make(arrow::struct_(fields), rows, {validity}, std::move(children));
}

}  // namespace parshall
