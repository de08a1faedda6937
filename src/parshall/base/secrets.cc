// A URL parser would not do: the URLs lie in sentences, and the ones that leak are those that do
// not parse, as when a password holds a slash or a message has cut it short.

#include "parshall/base/secrets.h"

#include <algorithm>
#include <array>
#include <vector>

#include "parshall/base/strings.h"

namespace parshall::internal {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::string_view kBlanks = " \t\r\n";

struct UrlInText {
  std::string scheme;
  /// From the host's place to the next blank, and to the end of the line.
  std::string_view word;
  std::string_view line;
};

bool IsWordCharacter(char c) { return IsLetter(c) || IsDigit(c); }

std::string_view UpTo(std::string_view text, std::string_view stops) {
  return text.substr(0, text.find_first_of(stops));
}

/// The word without what a sentence puts after a URL.
std::string_view Unpunctuated(std::string_view word) {
  return word.substr(0, word.find_last_not_of(":,;'\")") + 1);
}

bool IsSecretName(std::string_view name) {
  constexpr std::array kParts = {"signature", "token", "secret", "passw", "credential"};
  constexpr std::array kEnds = {"sig", "key", "keyid", "key_id", "auth", "pwd", "pass", "jwt"};
  const std::string lower = Lower(name);
  return lower == "code" ||
         std::ranges::any_of(kParts, [&](auto part) { return lower.find(part) != kNowhere; }) ||
         std::ranges::any_of(kEnds, [&](auto end) { return lower.ends_with(end); });
}

std::vector<std::string_view> SecretParameters(const UrlInText& url, Query query) {
  const std::string_view word = Unpunctuated(url.word);
  const auto in_name = [](char c) {
    return IsWordCharacter(c) || c == '_' || c == '-' || c == '.';
  };
  std::vector<std::string_view> secrets;
  for (size_t at = 0; (at = word.find_first_of("?&;#", at)) != kNowhere;) {
    const bool whole = query == Query::kWhole && word[at] == '?';
    const std::string_view rest = word.substr(++at);
    const size_t length = std::ranges::find_if_not(rest, in_name) - rest.begin();
    const bool named = length > 0 && rest.substr(length).starts_with('=');
    // In a store's path, any other question mark is a glob's.
    if (whole && (named || url.scheme.starts_with("http"))) {
      secrets.push_back(rest);
      break;
    }
    if (!named || !IsSecretName(rest.substr(0, length))) continue;
    at += length + 1 + secrets.emplace_back(UpTo(rest.substr(length + 1), "&")).size();
  }
  return secrets;
}

/// What stands before the host, if it is secret.
std::vector<std::string_view> SecretUser(const UrlInText& url) {
  const std::string_view authority = UpTo(url.word, "/");
  const std::string_view start = UpTo(authority, "?;#,'\"[");
  if (const size_t colon = start.find(':'); colon != kNowhere) {
    const std::string_view after = UpTo(Unpunctuated(authority), "?;#");
    const bool port =
        after.size() <= colon || std::ranges::all_of(after.substr(colon + 1), IsDigit);
    // Only Hadoop's paths commonly have both a port and an @.
    const bool hadoop = url.scheme == "hdfs" || url.scheme == "viewfs";
    const size_t at = (port && hadoop ? authority : url.word).rfind('@');
    if (at != kNowhere && at > colon) return {url.word.substr(0, at)};
    if (!port) {
      const size_t later = url.line.find('@', url.word.size());
      return {later == kNowhere ? Unpunctuated(url.word) : url.line.substr(0, later)};
    }
  }
  // Here a lone name is a token or a key. Elsewhere it is a user, or Azure's container.
  const bool is_key = url.scheme.find("http") != kNowhere || url.scheme.starts_with("s3");
  const size_t at = start.rfind('@');
  if (!is_key || at == kNowhere) return {};
  return {start.substr(0, at)};
}

/// `find` gives the parts of one URL that are to be hidden, in order.
template <class Find>
std::string Masked(std::string_view text, const Find& find) {
  std::string shown;
  size_t copied = 0;
  std::string_view line;
  for (size_t at = 0; (at = text.find(":/", at)) != kNowhere; at = std::max(at, copied)) {
    size_t first = at;
    while (first > 0 && IsWordCharacter(text[first - 1])) --first;
    const std::string scheme = Lower(text.substr(first, at - first));
    // A path object makes s3:/bucket of s3://bucket.
    at += text.substr(at).starts_with("://") ? 3 : 2;
    if (scheme.size() < 2) continue;
    const size_t line_end = line.empty() ? 0 : line.data() + line.size() - text.data();
    line = line_end > at ? text.substr(at, line_end - at) : UpTo(text.substr(at), "\n");
    for (const std::string_view secret : find(UrlInText{scheme, UpTo(line, kBlanks), line})) {
      const size_t start = secret.data() - text.data();
      shown.append(text.substr(copied, start - copied)).append("***");
      copied = start + secret.size();
    }
  }
  return shown.append(text.substr(copied));
}

}  // namespace

std::string WithoutSecrets(std::string_view text, Query query) {
  // The parameters go first, as an @ in one would pass for the end of a password.
  return Masked(
      Masked(text, [query](const UrlInText& url) { return SecretParameters(url, query); }),
      SecretUser);
}

}  // namespace parshall::internal
