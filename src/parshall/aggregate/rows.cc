#include "parshall/aggregate/rows.h"

#include "parshall/base/row_error.h"
#include "parshall/base/strings.h"

namespace parshall {

Rows::Rows(Evaluator& evaluator, const RowOrigin& origin, const Exprs& args, const Expr* filter)
    : evaluator_(evaluator), origin_(origin), args_(args), selected_(evaluator.rows(), true) {
  if (filter == nullptr) return;
  const Vector& condition = evaluator.Flat(filter);
  Raise(condition, selected_);
  selected_ = condition.True();
}

Bits Rows::Present() const {
  Bits present = selected_;
  for (const Expr* arg : args_) {
    const Vector& values = *evaluator_.Encoded(arg);
    Raise(values, selected_);
    present &= values.valid;
  }
  return present;
}

void Rows::Raise(const Vector& values, const Bits& rows, bool misfits_too) const {
  const Fault* first = nullptr;
  int64_t first_row = rows.size();
  for (const Fault& fault : values.faults) {
    const int64_t row = (fault.rows & rows).Next(0);
    if (row < first_row && (misfits_too || !fault.misfit)) {
      first = &fault;
      first_row = row;
    }
  }
  if (first == nullptr) return;
  const std::string place = origin_.Place(first_row);
  throw RowError(origin_.Position(first_row).second,
                 Concat(place, place.empty() ? "" : ": ", evaluator_.Describe(*first, first_row)));
}

}  // namespace parshall
