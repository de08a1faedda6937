#include "parshall/check/suite/settings.h"

#include <algorithm>

#include "parshall/base/error.h"
#include "parshall/base/spans.h"
#include "parshall/base/strings.h"
#include "parshall/expr/params.h"

namespace parshall {

Settings::Settings(const JsonValue& mapping, Locate locate)
    : text_(mapping.text), locate_(std::move(locate)) {
  if (mapping.kind != JsonKind::kObject) Fail("", "expected a mapping of keys to values");
  const auto add = [&](std::string_view key, const JsonValue& value) {
    if (!positions_.emplace(key, members_.size()).second) {
      throw Mistake(Concat(locate_(key), "the key ", Quoted(key), " is given twice"));
    }
    members_.emplace_back(key, value);
  };
  if (!scanner_.Scan(text_, JsonKind::kObject, add)) Fail("", scanner_.problem());
}

void Settings::AllowOnly(const std::vector<std::string>& keys, const std::string& owner) const {
  for (const auto& [key, value] : members_) {
    if (std::ranges::count(keys, key) > 0) continue;
    const std::string hint = Suggestion(key, keys);
    Fail(key, Concat("unknown key ", Quoted(key),
                     hint.empty() ? Concat("; ", owner, " takes ", Join(keys, ", ")) : hint));
  }
}

std::vector<std::string> Settings::Keys() const {
  std::vector<std::string> keys;
  keys.reserve(members_.size());
  for (const Member& member : members_) keys.emplace_back(member.first);
  return keys;
}

bool Settings::Holds(std::string_view key, JsonKind kind) const {
  const Member* member = Find(key);
  return member != nullptr && member->second.kind == kind;
}

Settings Settings::Mapping(std::string_view key) {
  const JsonValue& mapping = Required(key);
  if (mapping.kind != JsonKind::kObject) Fail(key, Concat(key, " must be a mapping"));
  return {mapping, locate_};
}

std::string Settings::Text(std::string_view key) { return TextOf(key, Required(key)); }

std::vector<std::string> Settings::Texts(std::string_view key) {
  std::vector<std::string> texts;
  for (const JsonValue& item : List(key)) texts.push_back(TextOf(key, item));
  return texts;
}

std::vector<JsonValue> Settings::List(std::string_view key) {
  const JsonValue& list = Required(key);
  if (list.kind != JsonKind::kArray) Fail(key, Concat(key, " must be a list"));
  std::vector<JsonValue> items;
  scanner_.Scan(list.text, JsonKind::kArray,
                [&](std::string_view, const JsonValue& item) { items.push_back(item); });
  return items;
}

std::vector<Value> Settings::Scalars(std::string_view key) {
  std::vector<Value> values;
  for (const JsonValue& item : List(key)) values.push_back(ScalarOf(key, item));
  return values;
}

Value Settings::Scalar(std::string_view key) {
  if (!Has(key)) return {};
  return ScalarOf(key, Required(key));
}

bool Settings::NamesParam(std::string_view key) const {
  return params_ != nullptr && Holds(key, JsonKind::kString) && Required(key).text.starts_with(':');
}

Value Settings::Bound(std::string_view key) {
  if (!NamesParam(key)) return Scalar(key);
  const Value& value = ParamNamed(*params_, Text(key).substr(1));
  if (value == Value()) Fail(key, Concat(key, " is a parameter that is null"));
  if (const auto* duration = std::get_if<Duration>(&value)) return FormatSpan(duration->micros);
  return value;
}

std::string Settings::Span(std::string_view key) {
  return NamesParam(key) ? ToString(Bound(key)) : Text(key);
}

bool Settings::Choice(std::string_view key, std::string_view first, std::string_view second) {
  const std::string word = Has(key) ? Text(key) : std::string(first);
  if (word != first && word != second) {
    Fail(key, Concat(key, " must be ", first, " or ", second, ", not ", Quoted(word)));
  }
  return word == second;
}

void Settings::Fail(std::string_view key, const std::string& message) const {
  const Member* member = Find(key);
  throw Mistake(locate_(member != nullptr ? member->first : text_) + message);
}

const Settings::Member* Settings::Find(std::string_view key) const {
  const auto position = positions_.find(key);
  return position == positions_.end() ? nullptr : &members_[position->second];
}

const JsonValue& Settings::Required(std::string_view key) const {
  const Member* member = Find(key);
  if (member == nullptr) Fail(key, Concat("the key ", Quoted(key), " is missing"));
  // `max:` with nothing after it is a slip, and must not turn into no bound.
  if (member->second.kind == JsonKind::kNull) Fail(key, Concat(key, " is empty"));
  return member->second;
}

Value Settings::ScalarOf(std::string_view key, const JsonValue& value) const {
  switch (value.kind) {
    case JsonKind::kNull:
      return {};
    case JsonKind::kBoolean:
      return value.text == "true";
    case JsonKind::kNumber:
      return Decimal{std::string(value.text)};
    case JsonKind::kString:
      return std::string(value.text);
    default:
      Fail(key, Concat(key, " holds a list or a mapping where one value belongs"));
  }
}

std::string Settings::TextOf(std::string_view key, const JsonValue& value) const {
  if (ScalarOf(key, value) == Value()) Fail(key, Concat(key, " holds null where text belongs"));
  return std::string(value.text);
}

}  // namespace parshall
