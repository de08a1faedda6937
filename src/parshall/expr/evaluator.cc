#include "parshall/expr/evaluator.h"

#include <arrow/array/data.h>
#include <arrow/type.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "parshall/base/strings.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/evaluator_slot.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/narrow.h"
#include "parshall/expr/nested/each.h"
#include "parshall/expr/wrapped_times.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

Vector Run(const Expr* expr, const std::vector<VectorPtr>& arguments) {
  Inputs inputs;
  inputs.reserve(arguments.size());
  for (const VectorPtr& argument : arguments) inputs.push_back(argument.get());
  Vector out = expr->kernel(inputs);
  for (Fault& fault : out.faults) {
    if (fault.origin == nullptr) fault.origin = expr;
  }
  // A kernel may return views of its arguments' memory.
  if (!expr->type.is(Kind::kBoolean)) {
    out.owners.insert(out.owners.end(), arguments.begin(), arguments.end());
  }
  return out;
}

/// The only argument of a strict function that is not a literal.
const Expr* SoleVariable(const Expr* expr) {
  if (expr->calling != Calling::kStrict) return nullptr;
  const Expr* variable = nullptr;
  for (const Expr* arg : expr->args) {
    if (arg->literal || arg == variable) continue;
    if (variable != nullptr) return nullptr;
    variable = arg;
  }
  return variable;
}

VectorPtr SharedIfAny(std::optional<Vector> vector) {
  return vector ? std::make_shared<const Vector>(std::move(*vector)) : nullptr;
}

}  // namespace

Evaluator::Evaluator(const ExprPool& pool) : slots_(pool.size() + 1) {}
Evaluator::Evaluator(Evaluator&&) noexcept = default;
Evaluator::~Evaluator() = default;

void Evaluator::StartBatch(int64_t rows, ReadInput read) {
  ++batch_;
  if (all_rows_.size() != rows) all_rows_ = Bits(rows, true);
  rows_ = rows;
  read_ = std::move(read);
}

void Evaluator::Assume(const Expr* expr, Vector values) {
  Slot& slot = slots_[expr->id];
  slot.encoded = slot.flat = std::make_shared<const Vector>(std::move(values));
  slot.batch = slot.assumed_batch = batch_;
}

void Evaluator::AssumeTrue(const Expr* condition) {
  Assume(condition, Booleans(all_rows_, all_rows_));
  Slot& slot = slots_[condition->id];
  slot.condition.emplace(&all_rows_, all_rows_);
  slot.test_batch = batch_;
}

const VectorPtr& Evaluator::Encoded(const Expr* expr) {
  Slot& slot = slots_[expr->id];
  const bool reusable = expr->literal && slot.encoded && slot.encoded->size() == rows_;
  if (slot.batch != batch_ && !reusable) {
    slot.encoded = std::make_shared<const Vector>(Compute(expr));
    slot.flat = slot.encoded->dictionary ? nullptr : slot.encoded;
    slot.batch = batch_;
  }
  return slot.encoded;
}

const Vector& Evaluator::Flat(const Expr* expr) {
  const VectorPtr& encoded = Encoded(expr);
  Slot& slot = slots_[expr->id];
  if (!slot.flat) {
    slot.flat = std::make_shared<const Vector>(Flatten(encoded, expr->type.layout()));
    slot.is_looked_up = true;
  }
  return *slot.flat;
}

Vector Evaluator::Compute(const Expr* expr) {
  if (expr->literal) return Repeat(*expr->literal, expr->type, rows_);
  if (expr->input) return read_(*expr->input);
  if (expr->op == Op::kDecode) {
    const Vector& wrapped = *Encoded(expr->args[0]);
    Vector values = Decode(wrapped, expr->type, slots_[expr->id].encoded.get());
    values.faults = wrapped.faults;  // Those of a computed struct that it is a field of.
    return values;
  }
  if (IsEach(expr)) return Slot::ComputeEach(*this, expr);
  const Expr* argument = DictionaryArgument(expr);
  if (argument == nullptr && HasNarrowKernel(*expr)) {
    if (!expr->type.is(Kind::kDecimal)) {
      if (std::optional<Vector> out = RunIfNarrow(expr)) return std::move(*out);
    } else if (CodedColumn(expr) == nullptr) {
      if (const Vector* narrow = Narrow(expr)) return Widened(*narrow);
    }
  }
  Vector out = argument != nullptr ? ComputeEntries(expr, argument) : ComputeRows(expr);
  const auto is_sound = [this](const Expr* arg) { return Encoded(arg)->faults.empty(); };
  if (expr->calling == Calling::kLazy || std::ranges::all_of(expr->args, is_sound)) return out;
  // Spark stops at a strict function's first null argument, so later ones raise nothing there.
  Bits reached(rows_, true);
  for (const Expr* arg : expr->args) {
    const Vector& values = *Encoded(arg);
    if (!values.faults.empty()) {
      Bits rows = reached;
      for (const Fault& fault : values.faults) {
        if (fault.is_parse_error) rows |= fault.rows;
      }
      out.Inherit(values, rows);
    }
    if (expr->calling == Calling::kStrict) reached &= values.valid;
  }
  return out;
}

Vector Evaluator::ComputeRows(const Expr* expr) {
  std::vector<VectorPtr> arguments;
  arguments.reserve(expr->args.size());
  for (const Expr* arg : expr->args) {
    Flat(arg);
    arguments.push_back(slots_[arg->id].flat);
  }
  return Run(expr, arguments);
}

const Expr* Evaluator::CodedColumn(const Expr* expr) {
  for (;; expr = SoleVariable(expr)) {
    if (expr == nullptr || slots_[expr->id].assumed_batch == batch_) return nullptr;
    if (expr->op == Op::kDecode) break;
  }
  const ArrayPtr& array = Encoded(expr->args[0])->array;
  return array && array->type->id() == arrow::Type::DICTIONARY ? expr : nullptr;
}

const Expr* Evaluator::DictionaryArgument(const Expr* expr) {
  const Expr* variable = SoleVariable(expr);
  // Looking at a flat decimal would widen it.
  if (variable == nullptr || (variable->type.is(Kind::kDecimal) && !CodedColumn(variable))) {
    return nullptr;
  }
  // A dictionary usually serves many batches, so it may be some times larger than one.
  const VectorPtr& entries = Encoded(variable)->dictionary;
  return entries && entries->size() <= 8 * rows_ ? variable : nullptr;
}

const Evaluator::Slot& Evaluator::RunOnEntries(const Expr* expr, const VectorPtr& entries) {
  Slot& slot = slots_[expr->id];
  if (slot.entries == entries) return slot;
  std::vector<VectorPtr> arguments;
  for (const Expr* arg : expr->args) {
    arguments.push_back(arg->literal ? std::make_shared<const Vector>(
                                           Repeat(*arg->literal, arg->type, entries->size()))
                                     : entries);
  }
  slot.results = std::make_shared<const Vector>(Run(expr, arguments));
  slot.entries = entries;
  slot.is_total = !(entries->valid - slot.results->valid).Any();
  slot.sole_answer.reset();
  if (expr->type.is(Kind::kBoolean)) {
    if (!slot.results->True().Any()) slot.sole_answer = false;
    if (!slot.results->False().Any()) slot.sole_answer = true;
  }
  return slot;
}

Vector Evaluator::ComputeEntries(const Expr* expr, const Expr* argument) {
  const VectorPtr& encoded = Encoded(argument);
  const Slot& slot = RunOnEntries(expr, encoded->dictionary);
  Vector out(encoded->valid);
  if (!slot.is_total) out.valid &= Gather(slot.results->valid, encoded->codes, rows_);
  out.dictionary = slot.results;
  out.codes = encoded->codes;
  out.owners = {encoded};
  for (Fault fault : slot.results->faults) {
    fault.rows = Gather(fault.rows, out.codes, rows_) & encoded->valid;
    if (fault.rows.Any()) out.faults.push_back(std::move(fault));
  }
  return out;
}

const Vector* Evaluator::Narrow(const Expr* expr) {
  Slot& slot = slots_[expr->id];
  const bool reusable = expr->literal && slot.narrow && slot.narrow->size() == rows_;
  if (slot.narrow_batch != batch_ && !reusable) {
    slot.narrow = ComputeNarrow(expr);
    slot.narrow_batch = batch_;
  }
  return slot.narrow.get();
}

VectorPtr Evaluator::ComputeNarrow(const Expr* expr) {
  if (slots_[expr->id].assumed_batch != batch_ && CodedColumn(expr) == nullptr) {
    if (HasNarrowKernel(*expr)) return SharedIfAny(RunIfNarrow(expr));
    if (expr->op == Op::kDecode) {
      VectorPtr stored = SharedIfAny(DecodeNarrow(*Encoded(expr->args[0]), expr->type));
      if (stored) return stored;
    }
  }
  const VectorPtr& wide = Encoded(expr);
  if (!wide->dictionary || wide->dictionary->size() > 8 * rows_) {
    return SharedIfAny(Narrowed(Flat(expr)));
  }
  Slot& slot = slots_[expr->id];
  if (slot.wide_entries != wide->dictionary) {
    slot.narrow_entries = SharedIfAny(Narrowed(*wide->dictionary));
    slot.wide_entries = wide->dictionary;
  }
  if (!slot.narrow_entries || !wide->faults.empty()) return nullptr;
  slot.is_looked_up = true;
  const auto coded = std::make_shared<Vector>(*wide);
  coded->dictionary = slot.narrow_entries;
  return SharedIfAny(Flatten(coded, Layout::kInt64));
}

std::optional<Vector> Evaluator::RunIfNarrow(const Expr* expr) {
  Inputs inputs;
  for (const Expr* arg : expr->args) {
    inputs.push_back(arg->type.is(Kind::kDecimal) ? Narrow(arg) : &Flat(arg));
    if (inputs.back() == nullptr || !inputs.back()->faults.empty()) return std::nullopt;
  }
  return RunNarrow(*expr, inputs);
}

std::string Evaluator::Describe(const Fault& fault, int64_t row) {
  if (std::string inner = Slot::DescribeInElements(*this, fault, row); !inner.empty()) return inner;
  std::vector<std::string> values;
  for (const Expr* arg : fault.origin->args) {
    if (arg->op.name == kEntriesOp) {
      values.push_back(Counted(EntriesIn(*Encoded(arg)).size(row), "element"));
      continue;
    }
    values.push_back(DisplayAt(*Encoded(arg), arg->type, row));
  }
  if (fault.is_parse_error) {
    const Expr* cell = fault.origin->args[0];
    const bool may_be_null =
        cell->type.is(Kind::kString) && IsPlaceholder(Flat(cell).at<Text>(row));
    return Concat(cell->text, " is ", values[0], ", which is ", fault.reason,
                  may_be_null ? "; to read it as null, list it in the source's null_values" : "");
  }
  return Concat(fault.reason, " in ", fault.origin->text, ", given ", Join(values, " and "));
}

}  // namespace parshall
