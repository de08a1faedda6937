// The evaluator's short paths for conditions, which give bitmaps and no vector.

#include <utility>

#include "parshall/base/bit_kernels.h"
#include "parshall/expr/evaluator.h"
#include "parshall/expr/evaluator_slot.h"
#include "parshall/expr/narrow.h"

namespace parshall {

const Condition* Evaluator::Test(const Expr* expr) {
  Slot& slot = slots_[expr->id];
  if (slot.test_batch != batch_) {
    slot.condition.reset();
    if (slot.assumed_batch != batch_) {
      slot.condition = TestLogic(expr);
      if (!slot.condition) slot.condition = TestEntries(expr);
      if (!slot.condition) slot.condition = TestRanks(expr);
    }
    if (!slot.condition) {
      const Vector& plain = Flat(expr);
      if (plain.faults.empty() || !plain.Faulted().Any())
        slot.condition.emplace(&plain.valid, plain.truth);
    }
    slot.test_batch = batch_;
  }
  return slot.condition ? &*slot.condition : nullptr;
}

std::optional<Condition> Evaluator::TestLogic(const Expr* expr) {
  const Op op = expr->op.id;
  if (op == Op::kIsNotNull) {
    const Vector& values = *Encoded(expr->args[0]);
    if (!values.faults.empty()) return std::nullopt;
    return Condition(&all_rows_, values.valid);
  }
  if (op != Op::kNot && op != Op::kAnd && op != Op::kOr && op != Op::kCase) return std::nullopt;
  std::vector<const Condition*> args(expr->args.size());
  for (size_t i = 0; i < args.size(); ++i) {
    args[i] = Test(expr->args[i]);
    if (args[i] == nullptr) return std::nullopt;
  }
  return Condition::Of(op, args);
}

std::optional<Condition> Evaluator::TestEntries(const Expr* expr) {
  const Expr* argument = expr->op == Op::kDecode ? nullptr : DictionaryArgument(expr);
  if (argument == nullptr) return std::nullopt;
  const Vector& coded = *Encoded(argument);
  const Slot& slot = RunOnEntries(expr, coded.dictionary);
  if (!slot.is_total || !coded.faults.empty()) return std::nullopt;
  if (slot.sole_answer) return Condition(&coded.valid, Bits(rows_, *slot.sole_answer));
  const Bits& answers = slot.results->truth;
  if (const Expr* column = answers.size() <= kByteCodes ? CodedColumn(argument) : nullptr) {
    std::vector<uint8_t>& codes = slots_[column->id].SharedIn(batch_).codes;
    if (codes.empty()) {
      codes.resize(rows_);
      CodesToBytes(std::span(coded.codes, rows_), codes.data());
    }
    return Condition(&coded.valid, LookUpBits(answers, codes));
  }
  // In a large dictionary, one look-up of each number serves all of its ranges.
  Slot& of_argument = slots_[argument->id];
  if (expr->op == Op::kRange) {
    const Expr* other = std::exchange(of_argument.last_range, expr);
    of_argument.is_looked_up |= other != nullptr && other != expr;
    if (of_argument.is_looked_up) return std::nullopt;
  }
  return Condition(&coded.valid, Gather(answers, coded.codes, rows_));
}

std::optional<Condition> Evaluator::TestRanks(const Expr* expr) {
  std::optional<size_t>& place = slots_[expr->id].place;
  if (!place && !Ranking::Serves(*expr)) return std::nullopt;
  const Expr* value = expr->args[0];
  const Vector* values = value->type.is(Kind::kDecimal) ? Narrow(value) : &Flat(value);
  if (values == nullptr || !values->faults.empty()) return std::nullopt;
  SharedPass& shared = slots_[value->id].SharedIn(batch_);
  if (!place) {
    place = shared.tests.size();
    shared.tests.push_back(expr);
  }
  if (shared.asking++ == 0 && Ranking::Pays(value->type, shared.asked)) {
    if (!shared.ranking || shared.ranking->tests() < shared.tests.size()) {
      shared.ranking.emplace(shared.tests);
    }
    shared.ranks.resize(rows_);
    shared.ranking->Rank(*values, shared.ranks.data());
  }
  const Bits* answers = shared.ranks.empty() ? nullptr : shared.ranking->AnswersOf(*place);
  if (answers != nullptr) return Condition(&values->valid, LookUpBits(*answers, shared.ranks));
  if (expr->op != Op::kRange) return std::nullopt;
  const bool is_decimal = value->type.is(Kind::kDecimal);
  return Condition(&values->valid,
                   (is_decimal ? *RunNarrow(*expr, {values}) : expr->kernel({values})).truth);
}

}  // namespace parshall
