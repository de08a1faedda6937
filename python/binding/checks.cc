#include "checks.h"

#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "parshall/base/secrets.h"

namespace parshall::python {
namespace {

template <class T>
T Attribute(const nb::object& object, const char* name) {
  return nb::cast<T>(object.attr(name));
}

CheckOptions OptionsOf(const nb::object& adapter) {
  return {
      .id = Attribute<std::string>(adapter, "id"),
      .severity = Attribute<bool>(adapter, "warning") ? Severity::kWarning : Severity::kCritical,
      .where = Attribute<std::string>(adapter, "where"),
      .tolerance = Attribute<double>(adapter, "tolerance"),
      .fail_nulls = Attribute<bool>(adapter, "fail_nulls"),
      .allow_empty = Attribute<bool>(adapter, "allow_empty"),
      .by = Attribute<std::vector<std::string>>(adapter, "by"),
      .max_failed_rows = Attribute<std::optional<int64_t>>(adapter, "max_failed_rows")};
}

Verdict VerdictOf(const nb::object& verdict) {
  return {.passed = Attribute<bool>(verdict, "passed"),
          .value = ValueFromPython(verdict.attr("value")),
          .message = Attribute<std::string>(verdict, "message")};
}

template <class Contract>
class Wrapped : public Contract {
 public:
  explicit Wrapped(const nb::object& adapter)
      : Contract(Attribute<std::string>(adapter, "name"), OptionsOf(adapter)),
        adapter_(Share(adapter)) {}

  std::string Parameters() const override { return Get<std::string>("parameters"); }

 protected:
  template <class T>
  T Get(const char* method) const {
    return CallPython(ErrorKind::kSuite, [&] { return nb::cast<T>(adapter_->attr(method)()); });
  }

  template <class MakeArgument>
  Verdict Ask(const char* method, MakeArgument argument) const {
    return CallPython(ErrorKind::kSuite,
                      [&] { return VerdictOf(adapter_->attr(method)(argument())); });
  }

 private:
  SharedObject adapter_;
};

class WrappedRowCheck final : public Wrapped<RowCheck> {
 public:
  using Wrapped::Wrapped;
  std::string Predicate() const override { return Get<std::string>("predicate"); }
};

class WrappedObservableCheck final : public Wrapped<ObservableCheck> {
 public:
  using Wrapped::Wrapped;
  std::map<std::string, std::string> Aggregations() const override {
    return Get<std::map<std::string, std::string>>("aggregations");
  }
  Verdict Judge(const std::map<std::string, Value>& values) const override {
    return Ask("judge", [&] {
      nb::dict named;
      for (const auto& [name, value] : values) named[ToPython(name)] = ValueToPython(value);
      return named;
    });
  }
};

class WrappedClassicCheck final : public Wrapped<ClassicCheck> {
 public:
  using Wrapped::Wrapped;
  Verdict Evaluate(const OpenStream& open) const override {
    return Ask("evaluate", [&] { return ClassicData{open}; });
  }
};

nb::dict ResultToPython(const CheckResult& result) {
  nb::dict fields;
  fields["id"] = ToPython(result.id);
  fields["check"] = ToPython(result.check);
  fields["severity"] = ToPython(ToString(result.severity));
  fields["status"] = ToPython(ToString(result.status));
  fields["message"] = ToPython(result.message);
  fields["value"] = ValueToPython(result.value);
  if (result.rows) {
    fields["judged_rows"] = result.rows->judged;
    fields["failed_rows"] = result.rows->failed;
    fields["skipped_rows"] = result.rows->skipped;
  }
  if (result.groups) {
    fields["judged_groups"] = result.groups->judged;
    fields["failed_groups"] = result.groups->failed;
    nb::list worst;
    for (const FailedGroup& group : result.groups->worst) {
      worst.append(nb::make_tuple(ToPython(group.key), ToPython(group.message)));
    }
    fields["worst_groups"] = worst;
    fields["group_values"] = TupleOf(result.groups->values, [](const GroupValue& of) {
      return nb::make_tuple(ToPython(of.group), ValueToPython(of.value), of.passed);
    });
  }
  if (const auto& found = result.differences) {
    fields["only_here"] = found->only_here;
    fields["only_in_ref"] = found->only_in_ref;
    fields["changed"] = found->changed;
    fields["repeated_here"] = found->repeated_here;
    fields["repeated_in_ref"] = found->repeated_in_ref;
    nb::list columns;
    for (const auto& [column, rows] : found->columns)
      columns.append(nb::make_tuple(ToPython(column), rows));
    fields["changed_columns"] = columns;
  }
  if (result.distributions) {
    fields["value_error"] = result.distributions->error;
    nb::list bins;
    for (const DistributionBin& bin : result.distributions->bins)
      bins.append(nb::make_tuple(ToPython(bin.label), bin.here, bin.in_ref));
    fields["distributions"] = bins;
  }
  nb::list samples;
  for (const Sample& sample : result.samples) {
    samples.append(nb::make_tuple(ToPython(sample.place), ToPython(sample.values)));
  }
  fields["samples"] = samples;
  return fields;
}

nb::dict FieldsOf(const Report& report) {
  nb::list notes;
  for (const std::string& note : report.notes) notes.append(ToPython(note));
  nb::list checks;
  for (const CheckResult& result : report.checks) checks.append(ResultToPython(result));
  nb::dict fields;
  fields["status"] = ToPython(ToString(report.status));
  fields["scans"] = report.scans;
  fields["notes"] = notes;
  fields["checks"] = checks;
  fields["lacks_rows"] = report.lacks_rows;
  if (report.rows) fields["rows"] = *report.rows;
  if (report.left_out) {
    fields["left_out_rows"] = report.left_out->rows;
    fields["left_out_files"] = report.left_out->files;
  }
  if (report.error) {
    fields["error"] = nb::dict();
    fields["error"]["kind"] = ToPython(ToString(report.error->kind));
    fields["error"]["message"] = ToPython(report.error->message);
  }
  return fields;
}

/// A URL may have come from a parameter or from a cell.
Report WithSecretsHidden(Report report) {
  const auto hide = [](std::string& text) {
    text = internal::WithoutSecrets(text, internal::Query::kSecretNames);
  };
  for (std::string& note : report.notes) hide(note);
  if (report.error) hide(report.error->message);
  for (CheckResult& result : report.checks) {
    hide(result.message);
    for (Sample& sample : result.samples) {
      hide(sample.place);
      hide(sample.values);
    }
    if (result.distributions) {
      for (DistributionBin& bin : result.distributions->bins) hide(bin.label);
    }
    if (!result.groups) continue;
    for (GroupValue& value : result.groups->values) hide(value.group);
    for (FailedGroup& group : result.groups->worst) {
      hide(group.key);
      hide(group.message);
    }
  }
  return report;
}

}  // namespace

nb::object ReportToPython(const Report& report) { return nb::cast(WithSecretsHidden(report)); }

void DefineCheckReport(nb::module_& module) {
  nb::class_<Report>(module, "Report")
      .def("fields", FieldsOf)
      .def("add_note",
           [](Report& report, const std::string& note) { report.notes.push_back(note); })
      .def("to_json", &Report::ToJson);
}

CheckPtr WrapCheck(const nb::object& adapter) {
  const auto contract = Attribute<std::string>(adapter, "contract");
  if (contract == "row") return std::make_shared<WrappedRowCheck>(adapter);
  if (contract == "observable") return std::make_shared<WrappedObservableCheck>(adapter);
  return std::make_shared<WrappedClassicCheck>(adapter);
}

}  // namespace parshall::python
