// Runs a compiled `reduce` without the GIL. Python is called only to make room for more groups, and
// for the rows that the native loop hands back.

#include "compiled_buffers.h"

#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/compute/cast.h>
#include <arrow/datum.h>
#include <arrow/type.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <bit>

#include "python_buffers.h"

namespace parshall::python {
namespace {

/// LoopColumn and ReduceLoop are as in parshall/_aggregate/compile/loops.py.
struct LoopColumn {
  const uint8_t* values;
  const uint8_t* validity;
  int64_t offset;
};
using ReduceLoop = int64_t (*)(void* words, const uint32_t* groups, int64_t rows,
                               const LoopColumn* columns);

ArrowTypePtr LoopType(const ArrowTypePtr& type) {
  if (type->id() == arrow::Type::BOOL) return type;
  return arrow::is_floating(type->id()) ? arrow::float64() : arrow::int64();
}

class CompiledBuffers final : public PythonBuffers {
 public:
  using PythonBuffers::PythonBuffers;

  void Reduce(const Arrays& args, GroupIds groups) override {
    if (groups.empty()) return;
    if (group_count() > room_) Prepare(args);
    const int64_t done = RunLoop(args, groups);
    if (done == std::ssize(groups)) return;
    Arrays rest;
    for (const ArrayPtr& arg : args) rest.push_back(arg->Slice(done, arg->length - done));
    PythonBuffers::Reduce(rest, groups.subspan(done));
  }

  int64_t Bytes() override { return group_count() <= room_ ? bytes_ : PythonBuffers::Bytes(); }

 private:
  void Prepare(const Arrays& args) {
    using Prepared = std::tuple<uintptr_t, uintptr_t, int64_t, int64_t>;
    const auto [loop, words, room, bytes] =
        CallUser([&] { return nb::cast<Prepared>(Call("prepare", ArraysToPython(args))); });
    loop_ = std::bit_cast<ReduceLoop>(loop);
    words_ = std::bit_cast<void*>(words);
    room_ = room;
    bytes_ = bytes;
  }

  /// Returns how many rows it did.
  int64_t RunLoop(Arrays args, GroupIds groups) const {
    std::vector<LoopColumn> columns;
    for (ArrayPtr& arg : args) {
      const ArrowTypePtr type = LoopType(arg->type);
      if (!arg->type->Equals(*type)) {
        const arrow::Result<arrow::Datum> cast = arrow::compute::Cast(arg, type);
        if (!cast.ok()) return 0;  // An unsigned number that needs all 64 bits.
        arg = cast->array();
      }
      const uint8_t* validity = arg->GetNullCount() > 0 ? arg->buffers[0]->data() : nullptr;
      columns.push_back({arg->buffers[1]->data(), validity, arg->offset});
    }
    return loop_(words_, groups.data(), std::ssize(groups), columns.data());
  }

  ReduceLoop loop_ = nullptr;
  /// The buffers' memory, which stays in its place as long as there are at most `room_` groups.
  void* words_ = nullptr;
  int64_t room_ = -1;
  int64_t bytes_ = 0;
};

}  // namespace

Udaf WrapCompiledAggregator(const nb::object& make_buffers, nb::handle result) {
  return Udaf(internal::UserAggregator{
      .result = TypeFromPython(result),
      .make = [make = Share(make_buffers)](const std::vector<std::string>& names) {
        return CallUser([&] { return std::make_unique<CompiledBuffers>((*make)(names)); });
      }});
}

}  // namespace parshall::python
