#pragma once

#include "arrays.h"
#include "user_code.h"

namespace parshall::python {

/// Forwards to a parshall._aggregate.buffers.Buffers.
class PythonBuffers : public internal::UserBuffers {
 public:
  using GroupIds = internal::GroupIds;

  explicit PythonBuffers(nb::object buffers) : buffers_(Share(std::move(buffers))) {}

  void Resize(int64_t groups) override { groups_ = groups; }
  void Reduce(const Arrays& args, GroupIds groups) override {
    CallUser([&] { Call("reduce", ArraysToPython(args), BytesOf(groups)); });
  }
  void ReduceRuns(const Arrays& args, GroupIds groups, GroupIds ends) override {
    CallUser([&] { Call("reduce_runs", ArraysToPython(args), BytesOf(groups), BytesOf(ends)); });
  }
  void Merge(const ArrayPtr& saved, GroupIds groups) override {
    CallUser([&] { Call("merge", ArrayToPython(saved), BytesOf(groups)); });
  }
  ArrayPtr Save(int64_t first, int64_t count) override {
    return CallUser([&] { return ArrayFromPython(Call("save", first, count)); });
  }
  ArrayPtr Finish(int64_t first, int64_t count) override {
    return CallUser([&] { return ArrayFromPython(Call("finish", first, count)); });
  }
  int64_t Bytes() override {
    return CallUser([&] { return nb::cast<int64_t>(Call("memory")); });
  }

 protected:
  template <class... Args>
  nb::object Call(const char* method, const Args&... args) const {
    return buffers_->attr(method)(groups_, args...);
  }
  int64_t group_count() const { return groups_; }

 private:
  static nb::bytes BytesOf(GroupIds ids) { return nb::bytes(ids.data(), ids.size_bytes()); }

  SharedObject buffers_;
  int64_t groups_ = 0;
};

}  // namespace parshall::python
