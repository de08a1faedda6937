#include "run_options.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "user_code.h"

namespace parshall::python {

RunOptions RunOptionsOf(nb::handle run) {
  const auto spill_directory = nb::cast<nb::bytes>(run.attr("spill_directory"));
  RunOptions options{.threads = nb::cast<int>(run.attr("threads")),
                     .now = Timestamp{nb::cast<int64_t>(run.attr("now"))},
                     .samples = nb::cast<int>(run.attr("samples")),
                     .memory_limit = nb::cast<int64_t>(run.attr("memory_limit")),
                     .spill_directory = {spill_directory.c_str(), spill_directory.size()}};
  for (const auto [name, data] : nb::cast<nb::dict>(run.attr("local_references")())) {
    options.references.emplace(nb::cast<std::string>(name), nb::cast<Data>(data));
  }
  options.on_progress = [run](const Progress& progress) {
    CheckSignals();
    const nb::gil_scoped_acquire gil;
    const nb::object listener = run.attr("on_progress");
    if (!listener.is_none()) listener(progress.rows, progress.share);
  };
  if (run.attr("past").is_none()) return options;
  options.past = [run](const std::string& id) {
    return CallPython(ErrorKind::kIo, [&] {
      std::vector<PastValue> past;
      for (const nb::handle entry : run.attr("past")(ToPython(id))) {
        past.push_back({{nb::cast<int64_t>(entry[0])}, nb::cast<double>(entry[1])});
      }
      return past;
    });
  };
  return options;
}

}  // namespace parshall::python
