// get_json_object, which reads and writes JSON as Spark's Jackson does.

#include <algorithm>
#include <cmath>
#include <span>
#include <variant>

#include "parshall/base/json_scanner.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/nested/functions.h"
#include "parshall/expr/registry.h"

namespace parshall {
namespace {

using JsonStep = std::variant<std::string, int64_t>;

/// Spark gives NULL for a path that it cannot read, under which a check would judge nothing.
std::vector<JsonStep> StepsOfJsonPath(Text path) {
  const auto refuse = [whole = Quoted(path)] {
    TypeError(Concat(whole, " is not $ followed by .name, ['name'] or [0]; there is no wildcard"));
  };
  if (!path.starts_with('$') || path.find('*') != Text::npos) refuse();
  std::vector<JsonStep> steps;
  for (path.remove_prefix(1); !path.empty();) {
    const bool is_dotted = path[0] == '.';
    const bool is_quoted = path.starts_with("['");
    if (!is_dotted && path[0] != '[') refuse();
    path.remove_prefix(is_quoted ? 2 : 1);
    const Text close = is_dotted ? "" : is_quoted ? "']" : "]";
    const size_t end =
        is_dotted ? std::min(path.find_first_of(".["), path.size()) : path.find(close);
    if (end == 0 || end == Text::npos) refuse();
    const Text step = path.substr(0, end);
    if (is_dotted || is_quoted) {
      steps.emplace_back(std::string(step));
    } else {
      if (!std::ranges::all_of(step, IsDigit) || !ParseInteger(step)) refuse();
      steps.emplace_back(*ParseInteger(step));
    }
    path.remove_prefix(end + close.size());
  }
  return steps;
}

/// The first value of the text, within an array and in double quotes. Jackson takes single quotes
/// and ignores what follows, but refuses NaN and leading zeros, for which this is empty.
std::string AsJacksonReads(Text text) {
  std::string json = "[";
  char quote = 0;
  int64_t depth = 0;
  text = Trim(text);
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : '\0';
    if (quote != 0 && c == '\\') {
      json += next == '\'' ? std::string("'") : std::string{c, next};
      ++at;
    } else if (quote != 0 && c != quote) {
      json.append(c == '"' ? "\\" : "").push_back(c);
    } else if (c == '"' || c == '\'') {
      quote = quote == 0 ? c : '\0';
      json += '"';
      if (quote == 0 && depth == 0) break;
    } else {
      const size_t sign = json.ends_with('-') ? 1 : 0;
      const bool starts_number = Text("[:, \t\r\n").find(json.rbegin()[sign]) != Text::npos;
      if (c == 'N' || c == 'I' || (c == '0' && IsDigit(next) && starts_number)) return {};
      if (depth == 0 && c == ',') return {};
      if (depth == 0 && c <= ' ') break;
      json += c;
      depth += c == '{' || c == '[' ? 1 : 0;
      if ((c == '}' || c == ']') && --depth <= 0) break;
    }
  }
  return json + "]";
}

void WriteJsonString(Text text, std::string* json) {
  constexpr Text kEscaped = "\"\\\b\t\n\f\r";
  *json += '"';
  for (const char c : text) {
    if (kEscaped.find(c) != Text::npos) {
      *json += {'\\', "\"\\btnfr"[kEscaped.find(c)]};
    } else if (static_cast<unsigned char>(c) < ' ') {
      *json += {'\\', 'u', '0', '0', static_cast<char>('0' + (c >> 4)), "0123456789ABCDEF"[c & 15]};
    } else {
      *json += c;
    }
  }
  *json += '"';
}

/// Without blanks, and with each fraction as the double that it is read as.
void WriteCompact(const JsonValue& value, std::string* json) {
  if (value.kind == JsonKind::kString) return WriteJsonString(value.text, json);
  if (value.kind == JsonKind::kNumber && value.text.find_first_of(".eE") != Text::npos) {
    const double number = ParseDouble(value.text).value_or(0);
    return std::isinf(number) ? WriteJsonString(FormatLikeJava(number, false), json)
                              : static_cast<void>(*json += FormatLikeJava(number, false));
  }
  if (value.kind < JsonKind::kObject) {
    *json += value.text == "-0" ? "0" : value.text;
    return;
  }
  *json += value.text.front();
  const size_t empty = json->size();
  JsonScanner().Scan(value.text, value.kind, [&](Text key, const JsonValue& part) {
    if (json->size() > empty) *json += ',';
    if (value.kind == JsonKind::kObject) {
      WriteJsonString(key, json);
      *json += ':';
    }
    WriteCompact(part, json);
  });
  *json += value.text.back();
}

std::optional<std::string> AtJsonPath(const JsonValue& value, std::span<const JsonStep> steps) {
  std::optional<std::string> found;
  if (steps.empty()) {
    if (value.kind == JsonKind::kString) return std::string(value.text);
    WriteCompact(value, &found.emplace());
    return found;
  }
  const auto* name = std::get_if<std::string>(steps.data());
  if (value.kind != (name != nullptr ? JsonKind::kObject : JsonKind::kArray)) return found;
  int64_t index = 0;
  const auto visit = [&](Text key, const JsonValue& part) {
    // Of a key that is there twice, the first that leads anywhere counts.
    const bool is_it = name != nullptr ? key == *name && part.kind != JsonKind::kNull
                                       : index++ == std::get<int64_t>(steps[0]);
    if (is_it && !found) found = AtJsonPath(part, steps.subspan(1));
  };
  return JsonScanner().Scan(value.text, value.kind, visit) ? found : std::nullopt;
}

const Expr* GetJsonObject(const Nesting& nesting, const Exprs& args) {
  const std::optional<std::string> path = ConstantText(args[1], "the path");
  if (!path) return nesting.pool.Literal({}, Kind::kString);
  std::vector<JsonStep> steps = StepsOfJsonPath(*path);
  steps.insert(steps.begin(), int64_t{0});
  const auto get = [steps](Text text) {
    return Outcome<std::string>(AtJsonPath({JsonKind::kArray, AsJacksonReads(text)}, steps), {});
  };
  return CallWith(nesting.pool, {"get_json_object", {*path}}, {Kind::kString}, Kind::kString,
                  {args[0]->type.is_opaque() ? Written(args[0]) : args[0]},
                  RowKernel<std::string, Text>(get));
}

}  // namespace

NestedFunctions JsonPathFunctions() { return {{"get_json_object", {2, 2, GetJsonObject}}}; }

}  // namespace parshall
