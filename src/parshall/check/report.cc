#include "parshall/check/report.h"

#include <array>

#include "parshall/base/json_text.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

using parshall::JsonOf;

std::string MembersOf(const Differences& found) {
  std::vector<std::string> columns;
  columns.reserve(found.columns.size());
  for (const auto& [column, rows] : found.columns)
    columns.push_back(Concat(JsonString(column), ": ", std::to_string(rows)));
  return Concat(
      R"(, "only_here": )", std::to_string(found.only_here), R"(, "only_in_ref": )",
      std::to_string(found.only_in_ref), R"(, "changed": )", std::to_string(found.changed),
      R"(, "repeated_here": )", std::to_string(found.repeated_here), R"(, "repeated_in_ref": )",
      std::to_string(found.repeated_in_ref), R"(, "changed_columns": {)", Join(columns, ", "), "}");
}

std::string MembersOf(const Distributions& found) {
  std::vector<std::string> bins;
  bins.reserve(found.bins.size());
  for (const DistributionBin& bin : found.bins) {
    bins.push_back(Concat(R"({"label": )", JsonString(bin.label), R"(, "here": )",
                          JsonOf(Value(bin.here)), R"(, "in_ref": )", JsonOf(Value(bin.in_ref)),
                          "}"));
  }
  return Concat(R"(, "value_error": )", JsonOf(Value(found.error)), R"(, "distributions": [)",
                Join(bins, ", "), "]");
}

std::string JsonOf(const CheckResult& result) {
  std::string json =
      Concat(R"({"id": )", JsonString(result.id), R"(, "check": )", JsonString(result.check),
             R"(, "severity": )", JsonString(ToString(result.severity)), R"(, "status": )",
             JsonString(ToString(result.status)), R"(, "message": )", JsonString(result.message));
  if (result.groups) {
    std::vector<std::string> worst;
    for (const FailedGroup& group : result.groups->worst) {
      worst.push_back(Concat(R"({"key": )", JsonString(group.key), R"(, "message": )",
                             JsonString(group.message), "}"));
    }
    json += Concat(R"(, "judged_groups": )", std::to_string(result.groups->judged),
                   R"(, "failed_groups": )", std::to_string(result.groups->failed),
                   R"(, "worst_groups": [)", Join(worst, ", "), "]");
  }
  if (result.differences) json += MembersOf(*result.differences);
  if (result.distributions) json += MembersOf(*result.distributions);
  if (!result.rows) return Concat(json, R"(, "value": )", JsonOf(result.value), "}");
  return Concat(json, R"(, "judged_rows": )", std::to_string(result.rows->judged),
                R"(, "failed_rows": )", std::to_string(result.rows->failed),
                R"(, "skipped_rows": )", std::to_string(result.rows->skipped), "}");
}

template <class Item, class ToText>
std::string JsonList(const std::vector<Item>& items, ToText to_text) {
  std::string json;
  for (const Item& item : items) json += Concat(json.empty() ? "\n    " : ",\n    ", to_text(item));
  return Concat("[", json, json.empty() ? "]" : "\n  ]");
}

}  // namespace

std::string_view ToString(Status status) {
  constexpr std::array kNames = {"passed", "warned", "failed", "error"};
  return kNames[static_cast<size_t>(status)];
}

std::string_view ToString(Severity severity) {
  return severity == Severity::kWarning ? "warning" : "critical";
}

Report Report::OfError(const Error& error) {
  return {.status = Status::kError,
          .error = Problem{.kind = error.kind(), .message = error.what()}};
}

std::string Report::ToJson() const {
  std::vector<std::string> members = {
      R"("status": )" + JsonString(ToString(status)),
      R"("rows": )" + (rows ? std::to_string(*rows) : "null"),
      R"("scans": )" + std::to_string(scans), R"("notes": )" + JsonList(notes, JsonString),
      R"("checks": )" + JsonList(checks, [](const CheckResult& result) { return JsonOf(result); })};
  if (left_out) {
    members.insert(members.begin() + 2,
                   {R"("left_out_rows": )" + std::to_string(left_out->rows),
                    R"("left_out_files": )" + std::to_string(left_out->files)});
  }
  if (error) {
    members.push_back(Concat(R"("error": {"kind": )", JsonString(ToString(error->kind)),
                             R"(, "message": )", JsonString(error->message), "}"));
  }
  return Concat("{\n  ", Join(members, ",\n  "), "\n}");
}

}  // namespace parshall
