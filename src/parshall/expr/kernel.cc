#include "parshall/expr/kernel.h"

#include <algorithm>
#include <span>
#include <utility>

#include "parshall/base/bit_kernels.h"

namespace parshall {

Kernel OfFiniteTimes(Kernel kernel, const std::vector<Type>& parameters) {
  if (std::ranges::none_of(parameters, &Type::is_datetime)) return kernel;
  return [kernel = std::move(kernel), parameters](const Inputs& in) {
    Vector out = kernel(in);
    for (size_t i = 0; i < in.size(); ++i) {
      if (!parameters[i].is_datetime()) continue;
      const int64_t most = parameters[i].max_integer() - 1;
      const Bits finite = InRange(std::span(in[i]->data<int64_t>(), in[i]->size()), -most, most);
      (out.valid - finite).ForEach([&](int64_t row) {
        out.Fail(row, "an infinite date or timestamp", /*is_parse_error=*/false);
      });
    }
    return out;
  };
}

}  // namespace parshall
