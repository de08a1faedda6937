#include "parshall/frame/aggregation.h"

#include <arrow/type.h>

#include <algorithm>
#include <numeric>

#include "parshall/base/strings.h"
#include "parshall/expr/nanoseconds.h"
#include "parshall/frame/frame_rows.h"
#include "parshall/source/source.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {
namespace {

/// Reads the values of `expr` back from the column in which they were unpacked.
const Expr* Unpacked(ExprPool& pool, int input, const Expr* expr, const ArrowTypePtr& arrow_type) {
  pool.set_text(expr->text);
  const Type type = TypeFromArrow(*arrow_type);
  const Expr* stored = pool.Input(input, type);
  if (type.is_opaque()) return stored;
  return pool.Add({.op = Op::kDecode, .type = type, .args = {stored}});
}

Exprs ExactKeys(ExprPool& pool, Exprs keys) {
  for (const Expr*& key : keys) key = ExactKey(pool, key);
  return keys;
}

}  // namespace

void Grouping::Reduce(const FrameBatch& batch, Evaluator& evaluator, GroupTable& table) const {
  // Larger than a check's, as each slice may cost a call into Python.
  constexpr int64_t kRows = 2 * kSliceRows;
  for (int64_t offset = 0; offset < batch.rows; offset += kRows) {
    const int64_t count = std::min(kRows, batch.rows - offset);
    const FrameRows rows(evaluator, batch, offset, count, first_input);
    VectorPtr packed;
    if (!keys.empty() || filter != nullptr) packed = codec.Pack(rows.Values(keys, filter), count);
    if (filter != nullptr) packed = SelectKeys(packed, codec.packed_type(), rows.Where(filter));
    table.Reduce(packed.get(), evaluator, rows);
  }
}

void Aggregation::SetKeys(const Exprs& keys, const std::vector<std::string>& names,
                          std::string text) {
  main_.emplace(ExactKeys(pool(), keys), nullptr, 0);
  keys_text_ = std::move(text);
  for (const ArrowTypePtr& type : main_->codec.arrow_types()) {
    fields_.push_back(arrow::field(names[fields_.size()], type));
  }
}

Aggregation::Distinct& Aggregation::DistinctFor(AggregateUse& use) {
  const auto key_count = std::ssize(main_->keys);
  Exprs values = main_->keys;
  std::ranges::copy_if(ExactKeys(pool(), use.args), std::back_inserter(values),
                       [](const Expr* arg) { return !arg->literal; });
  auto known = std::ranges::find_if(distincts_, [&](const Distinct& distinct) {
    return distinct.values.keys == values && distinct.values.filter == use.filter;
  });
  const int first = known != distincts_.end() ? known->folds.first_input : next_input_;
  const Grouping different(values, use.filter, 0);
  Exprs unpacked;
  for (int i = 0; i < std::ssize(values); ++i) {
    unpacked.push_back(Unpacked(pool(), first + i, values[i], different.codec.arrow_types()[i]));
  }
  if (known == distincts_.end()) {
    const Exprs keys(unpacked.begin(), unpacked.begin() + key_count);
    known =
        distincts_.insert(known, {different, Grouping(ExactKeys(pool(), keys), nullptr, first)});
    next_input_ += static_cast<int>(values.size()) + 1;
  }
  auto next = unpacked.begin() + key_count;
  for (const Expr*& arg : use.args) arg = arg->literal ? arg : *next++;
  use.filter = nullptr;
  return *known;
}

void Aggregation::AddCall(AggregateUse use, bool distinct, const Udafs& udafs,
                          const std::string& text) {
  Grouping& grouping = distinct ? DistinctFor(use).folds : *main_;
  AggregateCall call = BindAggregate(pool(), use, udafs, /*grouped=*/!main_->keys.empty());
  // Constant arguments would not tell it from the same call without DISTINCT.
  call.measure.name += " over " + std::to_string(grouping.first_input) + (distinct ? "" : " on");
  const size_t measure = plan_.Add(call.measure);
  if (std::ranges::count(grouping.measures, measure) == 0) grouping.measures.push_back(measure);
  const auto udaf = udafs.find(use.name);
  is_serial_ |= udaf != udafs.end() && udaf->second.parts()->is_serial;
  fields_.push_back(arrow::field(
      text, udaf != udafs.end() ? Workable(udaf->second.parts()->result) : TypeToArrow(call.type)));
  calls_.emplace_back(measure, std::move(call));
}

std::string Aggregation::CallsText() const {
  std::vector<std::string> texts;
  for (size_t i = main_->keys.size(); i < fields_.size(); ++i) texts.push_back(fields_[i]->name());
  return Join(texts, ", ");
}

Wanted Aggregation::Inputs() const {
  Wanted inputs;
  AddInputs(main_->keys, width_, &inputs);
  for (const Measure& measure : plan_.measures()) AddInputs(RootsOf(measure), width_, &inputs);
  for (const Distinct& distinct : distincts_) {
    AddInputs(distinct.values.keys, width_, &inputs);
    AddInputs({distinct.values.filter}, width_, &inputs);
  }
  return inputs;
}

GroupTable Aggregation::TableFor(const Grouping& grouping) const {
  return {grouping.codec.packed_type(), plan_.measures(), grouping.measures};
}

GroupTable Aggregation::FinalTable() const {
  std::vector<size_t> all(plan_.measures().size());
  std::iota(all.begin(), all.end(), 0);
  return {main_->codec.packed_type(), plan_.measures(), all};
}

FrameBatch Aggregation::Finish(GroupTable& table, int64_t first, int64_t count) const {
  FrameBatch batch{.rows = count, .columns = main_->codec.Unpack(table.Keys(first, count))};
  for (const auto& [measure, call] : calls_) {
    batch.columns.push_back(call.finish(table.buffers(measure), first, count));
  }
  return batch;
}

}  // namespace parshall
