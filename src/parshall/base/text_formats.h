#pragma once

// The formats that a text can be checked for. Each judges the whole text, so a space around it
// fails, except around JSON. docs/reference/types.md defines them.

#include <array>
#include <string_view>

namespace parshall {

bool IsEmailAddress(std::string_view text);
bool IsUuidText(std::string_view text);
bool IsUrl(std::string_view text);
bool IsHostname(std::string_view text);
bool IsIpv4Address(std::string_view text);
bool IsIpv6Address(std::string_view text);
/// Any one value, so also a bare number.
bool IsJsonText(std::string_view text);

struct TextFormat {
  std::string_view name;
  /// What follows "is" in a sentence.
  std::string_view noun;
  bool (*accepts)(std::string_view text);
};

inline constexpr std::array<TextFormat, 7> kTextFormats = {
    {{"email", "an email address", IsEmailAddress},
     {"uuid", "a UUID", IsUuidText},
     {"url", "a URL", IsUrl},
     {"hostname", "a hostname", IsHostname},
     {"ipv4", "an IPv4 address", IsIpv4Address},
     {"ipv6", "an IPv6 address", IsIpv6Address},
     {"json", "JSON", IsJsonText}}};

}  // namespace parshall
