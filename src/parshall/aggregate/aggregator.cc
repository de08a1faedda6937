#include "parshall/aggregate/aggregator.h"

#include <array>

#include "parshall/expr/kernel.h"
#include "parshall/types/arrow_vector.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

void Buffers::MergeFirst(Buffers& other) { Merge(other.Save(0, 1), std::array<uint32_t, 1>{0}); }

Vector FinishFirst(const AggregateCall& call, Buffers& buffers) {
  Vector wrapped = Wrap(call.finish(buffers, 0, 1));
  return call.type.is_opaque() ? wrapped : Decode(wrapped, call.type);
}

ArrayPtr ScalarsToArrow(const Type& type, int64_t rows,
                        const std::function<Scalar(int64_t)>& value) {
  return WithLayout(type.layout(), [&]<class T>(T) {
    const auto held = [&](int64_t row) -> Outcome<Owned<T>> {
      Scalar scalar = value(row);
      if (IsNull(scalar)) return std::nullopt;
      return std::get<Owned<T>>(std::move(scalar));
    };
    return ToArrow(Produce<Owned<T>>(Bits(rows, true), held), type);
  });
}

}  // namespace parshall
