#include "parshall/check/report.h"

#include <array>
#include <cmath>

#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"

namespace parshall {
namespace {

/// Bytes that are not UTF-8, as a file's name may have, become U+FFFD.
std::string JsonString(std::string_view text) {
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string json = "\"";
  while (true) {
    const size_t invalid = FindInvalidUtf8(text);
    for (const char c : text.substr(0, invalid)) {
      if (c == '"' || c == '\\' || c == '\n') {
        json += {'\\', c == '\n' ? 'n' : c};
      } else if (static_cast<unsigned char>(c) < ' ' || c == 0x7F) {
        json += {'\\', 'u', '0', '0', kHex[c >> 4], kHex[c & 15]};
      } else {
        json += c;
      }
    }
    if (invalid == std::string_view::npos) return json + '"';
    json += "\uFFFD";
    text.remove_prefix(invalid + 1);
  }
}

std::string JsonOf(const Value& value) {
  if (value == Value()) return "null";
  if (const auto* single = std::get_if<float>(&value)) return JsonOf(double{*single});
  const std::string text = ToString(value);
  const bool finite_number = ToDouble(value) && ExactNumber::Parse(text);
  return finite_number || std::holds_alternative<bool>(value) ? text : JsonString(text);
}

std::string JsonOf(const CheckResult& result) {
  std::string json =
      Concat(R"({"id": )", JsonString(result.id), R"(, "check": )", JsonString(result.check),
             R"(, "severity": )", JsonString(ToString(result.severity)), R"(, "status": )",
             JsonString(ToString(result.status)), R"(, "message": )", JsonString(result.message));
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
  if (error) {
    members.push_back(Concat(R"("error": {"kind": )", JsonString(ToString(error->kind)),
                             R"(, "message": )", JsonString(error->message), "}"));
  }
  return Concat("{\n  ", Join(members, ",\n  "), "\n}");
}

}  // namespace parshall
