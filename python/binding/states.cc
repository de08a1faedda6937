#include "states.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>

#include "checks.h"
#include "parshall/monitor/state.h"
#include "run_options.h"
#include "user_code.h"

namespace parshall::python {
namespace {

std::string TextOf(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

}  // namespace

std::shared_ptr<Keeper> KeeperOf(nb::handle run) {
  const nb::object state = run.attr("state");
  if (state.is_none()) return nullptr;
  return Unlocked(
      [options = nb::cast<StateOptions>(state)] { return internal::KeeperFor(options); });
}

void DefineStates(nb::module_& module) {
  nb::class_<StateOptions>(module, "State")
      .def(
          "__init__",
          [](StateOptions* self, const nb::bytes& directory, nb::handle partition, bool judges_all,
             std::map<std::string, std::string> versions) {
            StateOptions state{.directory = TextOf(directory),
                               .scope = judges_all ? Scope::kAll : Scope::kPartition,
                               .aggregator_versions = std::move(versions)};
            if (!partition.is_none()) state.partition = TextOf(nb::cast<nb::bytes>(partition));
            new (self) StateOptions(std::move(state));
          },
          nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("run_with_state", [](const Suite& suite, const Data& data, const StateOptions& state,
                                  nb::handle run) {
    const RunOptions options = RunOptionsOf(run);
    return ReportToPython(Unlocked([&] { return RunWithState(suite, data, state, options); }));
  });
  module.def("judge_kept", [](const Suite& suite, const StateOptions& state, nb::handle run) {
    const RunOptions options = RunOptionsOf(run);
    return ReportToPython(Unlocked([&] { return JudgeKept(suite, state, options); }));
  });
  module.def("kept_partitions", [](const nb::bytes& directory) {
    nb::list names;
    for (const auto& name : Unlocked([path = TextOf(directory)] { return KeptPartitions(path); })) {
      names.append(nb::bytes(name.data(), name.size()));
    }
    return names;
  });
  module.def("drop_partition", [](const nb::bytes& directory, const nb::bytes& partition) {
    return Unlocked(
        [path = TextOf(directory), name = TextOf(partition)] { return DropPartition(path, name); });
  });
}

}  // namespace parshall::python
