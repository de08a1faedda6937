#include "parshall/expr/evaluator.h"

#include <algorithm>

#include "parshall/base/strings.h"
#include "parshall/expr/cells/text_shapes.h"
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

}  // namespace

void Evaluator::StartBatch(int64_t rows, ReadInput read) {
  ++batch_;
  rows_ = rows;
  read_ = std::move(read);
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
  VectorPtr& flat = slots_[expr->id].flat;
  if (!flat) flat = std::make_shared<const Vector>(Flatten(encoded, expr->type.layout()));
  return *flat;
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
  const Expr* argument = DictionaryArgument(expr);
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

const Expr* Evaluator::DictionaryArgument(const Expr* expr) {
  if (expr->calling != Calling::kStrict) return nullptr;
  const Expr* variable = nullptr;
  for (const Expr* arg : expr->args) {
    if (arg->literal || arg == variable) continue;
    if (variable != nullptr) return nullptr;
    variable = arg;
  }
  if (variable == nullptr) return nullptr;
  // A dictionary usually serves many batches, so it may be some times larger than one.
  const VectorPtr& entries = Encoded(variable)->dictionary;
  return entries && entries->size() <= 8 * rows_ ? variable : nullptr;
}

Vector Evaluator::ComputeEntries(const Expr* expr, const Expr* argument) {
  const VectorPtr& encoded = Encoded(argument);
  Slot& slot = slots_[expr->id];
  if (slot.entries != encoded->dictionary) {
    std::vector<VectorPtr> arguments;
    for (const Expr* arg : expr->args) {
      arguments.push_back(arg->literal ? std::make_shared<const Vector>(Repeat(
                                             *arg->literal, arg->type, encoded->dictionary->size()))
                                       : encoded->dictionary);
    }
    slot.results = std::make_shared<const Vector>(Run(expr, arguments));
    slot.entries = encoded->dictionary;
  }
  Vector out(encoded->valid);
  if (!slot.results->valid.All()) out.valid &= Gather(slot.results->valid, encoded->codes, rows_);
  out.dictionary = slot.results;
  out.codes = encoded->codes;
  out.owners = {encoded};
  for (Fault fault : slot.results->faults) {
    fault.rows = Gather(fault.rows, out.codes, rows_) & encoded->valid;
    if (fault.rows.Any()) out.faults.push_back(std::move(fault));
  }
  return out;
}

std::string Evaluator::Describe(const Fault& fault, int64_t row) {
  std::vector<std::string> values;
  for (const Expr* arg : fault.origin->args) {
    values.push_back(Display(ScalarAt(*Encoded(arg), arg->type, row), arg->type));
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
