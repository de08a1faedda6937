// simdjson's On-Demand API in place of Parshall's JSON scanner. It does less: it does not check
// the spelling of numbers and literals, nor what is nested.

#include <simdjson.h>

#include <utility>
#include <vector>

#include "parshall/base/json_scanner.h"

namespace parshall {

bool JsonScanner::Scan(std::string_view text, JsonKind kind, const Visit& visit) {
  using simdjson::ondemand::json_type;
  thread_local simdjson::ondemand::parser parser;
  thread_local std::string padded;
  // A visit may scan again with this parser, so the members are gathered first.
  thread_local std::vector<std::pair<std::string_view, JsonValue>> members;
  const size_t first = members.size();
  padded.reserve(text.size() + simdjson::SIMDJSON_PADDING);
  padded.assign(text);

  const auto in_text = [&](std::string_view token) {
    while (!token.empty() && static_cast<unsigned char>(token.back()) <= ' ')
      token.remove_suffix(1);
    return text.substr(token.data() - padded.data(), token.size());
  };
  const auto content = [&](std::string_view quoted, auto unescape) -> std::string_view {
    if (quoted.find('\\') == std::string_view::npos) return quoted.substr(1, quoted.size() - 2);
    return unescaped_.emplace_back(unescape().value());
  };
  const auto read = [&](simdjson::ondemand::value value) -> JsonValue {
    const std::string_view token = in_text(value.raw_json_token());
    switch (value.type().value()) {
      case json_type::object:
        return {JsonKind::kObject, in_text(value.raw_json())};
      case json_type::array:
        return {JsonKind::kArray, in_text(value.raw_json())};
      case json_type::string:
        return {JsonKind::kString, content(token, [&] { return value.get_string(true); })};
      case json_type::number:
        return {JsonKind::kNumber, token};
      case json_type::boolean:
        return {JsonKind::kBoolean, token};
      default:
        return {JsonKind::kNull, token};
    }
  };
  try {
    simdjson::ondemand::document document = parser.iterate(padded);
    if (kind == JsonKind::kObject) {
      for (simdjson::ondemand::field field : document.get_object()) {
        const std::string_view key =
            content(in_text(field.key_raw_json_token()), [&] { return field.unescaped_key(true); });
        members.emplace_back(key, read(field.value()));
      }
    } else {
      for (auto element : document.get_array()) members.emplace_back("", read(element.value()));
    }
  } catch (const simdjson::simdjson_error& error) {
    members.resize(first);
    expected_ = error.what();
    return false;
  }
  for (size_t i = first; i < members.size(); ++i) {
    const auto [key, value] = members[i];
    visit(key, value);
  }
  members.resize(first);
  return true;
}

std::string JsonScanner::problem() const { return expected_; }

}  // namespace parshall
