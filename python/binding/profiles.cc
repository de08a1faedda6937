#include "profiles.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "arrays.h"
#include "parshall/profile/suggest.h"
#include "parshall/remote/profile.h"
#include "user_code.h"

namespace parshall::python {
namespace {

using internal::ProfileTask;

template <class Item, class Convert>
nb::tuple TupleOf(const std::vector<Item>& items, Convert convert) {
  nb::list list;
  for (const Item& item : items) list.append(convert(item));
  return nb::tuple(list);
}

/// The fields of a parshall.ColumnProfile.
nb::dict ColumnToPython(const ColumnProfile& column) {
  nb::dict fields;
  fields["name"] = ToPython(column.name);
  fields["type"] = column.type;
  fields["guessed"] = column.guessed;
  fields["count"] = column.count;
  fields["nulls"] = column.nulls;
  fields["placeholders"] = column.placeholders;
  fields["misfits"] = column.misfits;
  fields["misfit_examples"] = TupleOf(column.misfit_examples, ToPython);
  fields["nans"] = column.nans;
  fields["infinities"] = column.infinities;
  fields["min"] = ValueToPython(column.min);
  fields["max"] = ValueToPython(column.max);
  fields["mean"] = nb::cast(column.mean);
  fields["stddev"] = nb::cast(column.stddev);
  fields["lengths"] = nb::none();
  if (const auto& of = column.lengths)
    fields["lengths"] = nb::make_tuple(of->min, of->max, of->mean);
  fields["pattern"] = column.pattern.empty() ? nb::none() : nb::object(ToPython(column.pattern));
  fields["estimated"] = column.estimated;
  fields["distinct"] = nb::cast(column.distinct);
  fields["quantiles"] = TupleOf(column.quantiles, [](const ColumnProfile::Quantile& at) {
    return nb::make_tuple(at.percent, ValueToPython(at.value));
  });
  fields["histogram"] = TupleOf(column.histogram, [](const ColumnProfile::Bin& bin) {
    return nb::make_tuple(ValueToPython(bin.low), ValueToPython(bin.high), bin.count);
  });
  fields["frequent"] = TupleOf(column.frequent, [](const ColumnProfile::Frequent& entry) {
    return nb::make_tuple(ValueToPython(entry.value), entry.count);
  });
  return fields;
}

RunOptions OptionsOf(int threads, nb::handle listener) {
  return {.threads = threads, .on_progress = [listener](const Progress& progress) {
            CheckSignals();
            const nb::gil_scoped_acquire gil;
            if (!listener.is_none()) listener(progress.rows, progress.share);
          }};
}

/// `run(scan)` gives a list of partials.
internal::RunRemotely ProfileRunner(nb::handle run) {
  return [run](const internal::RemoteScan& scan) {
    return CallUser([&] {
      internal::RemoteResult result;
      for (const nb::handle partial : nb::list(run(internal::RemoteScan(scan)))) {
        const auto bytes = nb::cast<nb::bytes>(partial);
        result.partials.emplace_back(bytes.c_str(), bytes.size());
      }
      return result;
    });
  };
}

void DefineProfileTask(nb::module_& module) {
  nb::class_<ProfileTask>(module, "ProfileTask")
      .def("__init__",
           [](ProfileTask* self, const nb::bytes& plan) {
             new (self) ProfileTask({plan.c_str(), plan.size()});
           })
      .def("add_shard",
           [](ProfileTask& self, const nb::bytes& shard) {
             const std::string_view bytes(shard.c_str(), shard.size());
             Unlocked([&] { self.AddShard(bytes); });
           })
      .def("add_rows",
           [](ProfileTask& self, const nb::list& columns, int64_t rows) {
             Arrays arrays;
             for (const nb::handle column : columns) arrays.push_back(ArrayFromPython(column));
             Unlocked([&] { self.AddRows(arrays, rows); });
           })
      .def("take", [](const ProfileTask& self) {
        const std::string bytes = self.Take();
        return nb::bytes(bytes.data(), bytes.size());
      });
}

}  // namespace

void DefineProfiles(nb::module_& module) {
  DefineProfileTask(module);
  nb::class_<Profile>(module, "Profile")
      .def_ro("rows", &Profile::rows)
      .def("notes", [](const Profile& self) { return TupleOf(self.notes, ToPython); })
      .def("columns", [](const Profile& self) { return TupleOf(self.columns, ColumnToPython); })
      .def("to_json", &Profile::ToJson)
      .def("suggest", [](const Profile& self, int64_t now, const std::string& settings,
                         nb::handle try_suite) {
        return internal::SuggestSuite(self, Timestamp{now}, settings, [&](const std::string& json) {
          return nb::cast<std::optional<std::vector<std::string>>>(try_suite(json));
        });
      });
  module.def(
      "profile",
      [](const Data& data, int threads, nb::handle listener) {
        return Unlocked([&] { return ProfileOf(data, OptionsOf(threads, listener)); });
      },
      nb::arg(), nb::arg(), nb::arg().none());
  module.def("profile_on_files", [](const Data& files, nb::handle run) {
    const RunOptions options = OptionsOf(0, nb::none());
    return Unlocked([&] { return ProfileOnFiles(files, ProfileRunner(run), options); });
  });
  module.def("profile_on_frame", [](nb::handle schema, nb::handle run) {
    const auto fields = SchemaFromPython(schema);
    return Unlocked([&] { return ProfileOnFrame(*fields, ProfileRunner(run)); });
  });
}

}  // namespace parshall::python
