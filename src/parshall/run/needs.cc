#include "parshall/run/needs.h"

#include <arrow/array/data.h>

#include <algorithm>

#include "parshall/expr/nested/values.h"
#include "parshall/source/element_field.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {

namespace {

/// Whether it stands for the same stored elements as its first argument.
bool IsElementOfEntries(const Expr* expr) { return IsVariable(expr) || expr->op.name == kPickOp; }

/// A column, or a field or the elements of one.
bool IsPlace(const Expr* expr) {
  while (expr->op == Op::kField || expr->op.name == kEntriesOp || IsElementOfEntries(expr))
    expr = expr->args[0];
  return expr->input.has_value();
}

Use UseOfArgument(const Expr* expr, size_t position) {
  if (expr->op == Op::kDecode) return Use::kValues;
  // What a body captures has its use in that body.
  if (IsEach(expr)) return position == 2 ? Use::kArray : Use::kNulls;
  const bool is_shape_enough = expr->op == Op::kIsNotNull || IsIndex(expr) ||
                               expr->op.name == kPositionOp ||
                               (expr->op.name == kWhereBothOp && position == 0);
  return is_shape_enough ? Use::kNulls : Use::kArray;
}

}  // namespace

StoredPlace PlaceOfStored(const Expr* stored) {
  if (stored->input) return {*stored->input};
  const Expr* parent = stored->args[0];
  StoredPlace place = PlaceOfStored(parent);
  if (stored->op == Op::kField) {
    place.path.push_back((*parent->type.fields)[std::get<int64_t>(stored->op.constants[0])].name);
  } else if (stored->op.name == kEntriesOp) {
    place.path.emplace_back(kElementField);
  }
  return place;
}

std::vector<StoredUse> UsesOf(const Exprs& roots, Use of_roots) {
  std::vector<StoredUse> uses;
  for (const Expr* root : roots) {
    if (root == nullptr) continue;
    const Expr* stored = root->op == Op::kDecode ? root->args[0] : root;
    if (IsPlace(stored)) uses.push_back({PlaceOfStored(stored), of_roots});
  }
  Walk(roots, [&](const Expr* expr) {
    // The position of an element is computed, so the walk goes on.
    if (IsPlace(expr)) return true;
    for (size_t i = 0; i < expr->args.size(); ++i) {
      const Expr* arg = expr->args[i];
      if (!IsPlace(arg)) continue;
      const StoredPlace place = PlaceOfStored(arg);
      if (expr->op == Op::kIsStructEmpty) {
        uses.push_back({place, Use::kNulls});
        for (const Field& field : *arg->type.fields)
          uses.emplace_back(place, Use::kNulls).place.path.push_back(field.name);
      } else if (expr->op.name == "size") {
        uses.emplace_back(place, Use::kNulls).place.path.emplace_back(kElementField);
      } else {
        uses.push_back({place, UseOfArgument(expr, i)});
      }
    }
    return true;
  });
  return uses;
}

Evaluator::ReadInput SliceOf(const Batch& batch, const Projection& projection, int64_t offset,
                             int64_t rows) {
  return [&batch, &columns = projection.columns, offset, rows](int column) {
    const auto position = std::ranges::lower_bound(columns, column) - columns.begin();
    return Wrap(batch.columns[position]->Slice(offset, rows));
  };
}

void Needs::Add(const std::vector<StoredUse>& uses) {
  for (const auto& [place, use] : uses) {
    Need* need = &columns_[place.column];
    for (const std::string& name : place.path) need = &need->fields[name];
    need->use = std::max(need->use, use);
  }
}

bool Needs::HasValues(const StoredPlace& place) const {
  const auto column = columns_.find(place.column);
  if (column == columns_.end()) return false;
  const Need* need = &column->second;
  for (const std::string& name : place.path) {
    const auto field = need->fields.find(name);
    if (need->use != Use::kNulls || field == need->fields.end()) break;
    need = &field->second;
  }
  return need->use != Use::kNulls;
}

Projection Needs::ToProjection() const {
  Projection projection;
  for (const auto& [column, need] : columns_) {
    projection.columns.push_back(column);
    projection.needs.push_back(need);
  }
  return projection;
}

}  // namespace parshall
