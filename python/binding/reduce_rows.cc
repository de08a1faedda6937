// With many groups, a row's time goes to cache misses and the garbage collector, and a loop in
// Python can avoid neither.

#include "reduce_rows.h"

#include <algorithm>
#include <array>
#include <span>

namespace parshall::python {
namespace {

std::span<PyObject*> ItemsOf(PyObject* tuple) {
  if (!PyTuple_CheckExact(tuple)) return {};
  return {&PyTuple_GET_ITEM(tuple, 0), static_cast<size_t>(PyTuple_GET_SIZE(tuple))};
}

/// A list's slot leads to a tuple, and that to its values, so each is fetched some rows earlier.
void Prefetch(PyObject** buffers, std::span<const uint32_t> ahead) {
  if (ahead.size() <= 6) return;
  __builtin_prefetch(static_cast<const void*>(buffers + ahead[6]));
  __builtin_prefetch(buffers[ahead[4]]);
  for (const PyObject* item : ItemsOf(buffers[ahead[2]])) __builtin_prefetch(item);
}

/// A tuple of plain values cannot be part of a cycle. The collector would find that out too, but
/// only once the tuple has left the cache.
void Untrack(PyObject* buffer) {
  const auto is_plain = [](PyObject* item) { return !PyType_IS_GC(Py_TYPE(item)); };
  if (PyTuple_CheckExact(buffer) && std::ranges::all_of(ItemsOf(buffer), is_plain)) {
    PyObject_GC_UnTrack(buffer);
  }
}

}  // namespace

void ReduceRows(nb::handle reduce, const nb::list& buffers, const nb::bytes& groups,
                nb::handle rows) {
  const std::span ids(static_cast<const uint32_t*>(groups.data()),
                      groups.size() / sizeof(uint32_t));
  PyObject** const slots = &PyList_GET_ITEM(buffers.ptr(), 0);
  const nb::iterator next = nb::iter(rows);
  for (size_t row = 0; row < ids.size(); ++row) {
    Prefetch(slots, ids.subspan(row));
    const nb::object values = nb::steal(PyIter_Next(next.ptr()));
    if (!values.is_valid()) throw nb::python_error();
    // The spare slot lets a bound method put its object there, and so copy nothing.
    std::array<PyObject*, 3> args = {nullptr, slots[ids[row]], values.ptr()};
    PyObject* buffer =
        PyObject_Vectorcall(reduce.ptr(), &args[1], 2 | PY_VECTORCALL_ARGUMENTS_OFFSET, nullptr);
    if (buffer == nullptr) throw nb::python_error();
    Untrack(buffer);
    Py_SETREF(slots[ids[row]], buffer);
  }
}

}  // namespace parshall::python
