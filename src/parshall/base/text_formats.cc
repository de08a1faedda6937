#include "parshall/base/text_formats.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"

namespace parshall {
namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// Some bytes, as a table.
class ByteClass {
 public:
  constexpr ByteClass() = default;
  constexpr ByteClass With(std::string_view bytes) const {
    ByteClass more = *this;
    for (const char c : bytes) more.has_[static_cast<unsigned char>(c)] = true;
    return more;
  }
  constexpr ByteClass WithNonAscii() const {
    ByteClass more = *this;
    std::fill(more.has_.begin() + 0x80, more.has_.end(), true);
    return more;
  }

  bool Has(char c) const { return has_[static_cast<unsigned char>(c)]; }
  bool HasAll(std::string_view text) const {
    return std::ranges::all_of(text, [this](char c) { return Has(c); });
  }

 private:
  std::array<bool, 256> has_{};
};

constexpr ByteClass kDecimalBytes = ByteClass().With("0123456789");
constexpr ByteClass kHexBytes = kDecimalBytes.With("abcdefABCDEF");
constexpr ByteClass kLabelBytes =
    kDecimalBytes.With("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-");
constexpr ByteClass kMailLabelBytes = kLabelBytes.WithNonAscii();
constexpr ByteClass kMailAtomBytes = kMailLabelBytes.With("!#$%&'*+/=?^_`{|}~");
constexpr ByteClass kSchemeBytes = kLabelBytes.With("+.");
constexpr ByteClass kUrlLabelBytes = kMailLabelBytes.With("_");
constexpr ByteClass kUrlUserBytes = kUrlLabelBytes.With(".~!$&'()*+,;=:%");
constexpr ByteClass kUrlPathBytes = kUrlUserBytes.With("@/");
constexpr ByteClass kUrlQueryBytes = kUrlPathBytes.With("?[]");

/// Whether every part between the separators fits. An empty text is one empty part.
template <class Fits>
bool AllPartsFit(std::string_view text, char separator, Fits fits) {
  for (size_t end = 0; (end = text.find(separator)) != kNowhere; text.remove_prefix(end + 1)) {
    if (!fits(text.substr(0, end))) return false;
  }
  return fits(text);
}

/// Takes the first `mark` and all that follows off the text, and gives what followed.
std::optional<std::string_view> CutTail(std::string_view& text, char mark) {
  const size_t at = text.find(mark);
  if (at == kNowhere) return std::nullopt;
  return std::exchange(text, text.substr(0, at)).substr(at + 1);
}

/// Whether it is UTF-8 without the spaces, controls and marks of damage that lie outside ASCII.
bool HasNothingInvisible(std::string_view text) {
  constexpr std::array<std::pair<char32_t, char32_t>, 9> kRefused = {{{0x80, 0xA0},
                                                                      {0xAD, 0xAD},
                                                                      {0x1680, 0x1680},
                                                                      {0x2000, 0x200F},
                                                                      {0x2028, 0x202F},
                                                                      {0x205F, 0x206F},
                                                                      {0x3000, 0x3000},
                                                                      {0xFEFF, 0xFEFF},
                                                                      {0xFFF0, 0xFFFF}}};
  if (IsAscii(text)) return true;
  if (FindInvalidUtf8(text) != kNowhere) return false;
  for (size_t at = 0; at < text.size();) {
    const char32_t c = DecodeUtf8(text, &at);
    for (const auto& [first, last] : kRefused) {
      if (c >= first && c <= last) return false;
    }
  }
  return true;
}

bool IsNoLongerThan(std::string_view text, int64_t characters) {
  return std::ssize(text) <= characters || CountCharacters(text) <= characters;
}

/// A last label of digits is refused, or 10.0.0.256 would be a name.
bool IsDomainName(std::string_view text, const ByteClass& bytes) {
  return IsNoLongerThan(text, 253) && !kDecimalBytes.HasAll(text.substr(text.rfind('.') + 1)) &&
         AllPartsFit(text, '.', [&](std::string_view label) {
           return !label.empty() && IsNoLongerThan(label, 63) && label.front() != '-' &&
                  label.back() != '-' && bytes.HasAll(label);
         });
}

std::string_view WithoutRootDot(std::string_view name) {
  return name.substr(0, name.size() - (name.ends_with('.') ? 1 : 0));
}

bool IsDecimalUpTo(std::string_view digits, int most) {
  int value = 0;
  for (const char c : digits) {
    if (!IsDigit(c)) return false;
    value = value * 10 + (c - '0');
    if (value > most) return false;
  }
  return !digits.empty();
}

bool IsHostAndPort(std::string_view text) {
  if (const size_t colon = text.rfind(':'); colon != kNowhere && !text.ends_with(']')) {
    if (!IsDecimalUpTo(text.substr(colon + 1), 65'535)) return false;
    text = text.substr(0, colon);
  }
  if (text.starts_with('[') && text.ends_with(']')) {
    return IsIpv6Address(text.substr(1, text.size() - 2));
  }
  return IsDomainName(WithoutRootDot(text), kUrlLabelBytes) || IsIpv4Address(text);
}

/// The groups of 16 bits on one side of an IPv6 address's ::, or -1 if they are malformed.
int64_t CountIpv6Groups(std::string_view text, bool ends_address) {
  int64_t groups = 0;
  const auto fits = [&](std::string_view group) {
    const bool is_ipv4 = ends_address && group.end() == text.end() && IsIpv4Address(group);
    groups += is_ipv4 ? 2 : 1;
    return is_ipv4 || (!group.empty() && group.size() <= 4 && kHexBytes.HasAll(group));
  };
  return text.empty() || AllPartsFit(text, ':', fits) ? groups : -1;
}

/// RFC 8259 to the letter and to any depth. JsonWalk reads files, and so also takes NaN, leading
/// zeros and raw control characters, and it stops at a depth.
class StrictJson {
 public:
  explicit StrictJson(std::string_view text) : rest_(text) {}

  bool IsOneValue() {
    std::string closers;
    do {
      if (!closers.empty() && closers.back() == '}' && !(String() && Token(':'))) return false;
      if (const bool is_object = Token('{'); is_object || Token('[')) {
        closers += is_object ? '}' : ']';
        if (!Token(closers.back())) continue;
        closers.pop_back();
      } else if (!Primitive()) {
        return false;
      }
      while (!closers.empty() && Token(closers.back())) closers.pop_back();
      if (!closers.empty() && !Token(',')) return false;
    } while (!closers.empty());
    Run(kBlanks);
    return rest_.empty();
  }

 private:
  static constexpr ByteClass kBlanks = ByteClass().With(" \t\r\n");
  static constexpr ByteClass kEscapes = ByteClass().With("\"\\/bfnrt");

  /// These take something off the front, and say whether it was there.
  bool Skip(std::string_view word) {
    const bool found = rest_.starts_with(word);
    if (found) rest_.remove_prefix(word.size());
    return found;
  }
  bool Run(const ByteClass& bytes) {
    const size_t before = rest_.size();
    while (!rest_.empty() && bytes.Has(rest_.front())) rest_.remove_prefix(1);
    return rest_.size() < before;
  }
  bool Token(char mark) {
    Run(kBlanks);
    return Skip({&mark, 1});
  }

  bool Primitive() {
    if (rest_.starts_with('"')) return String();
    if (Skip("true") || Skip("false") || Skip("null")) return true;
    Skip("-");
    if (!(Skip("0") || Run(kDecimalBytes)) || (Skip(".") && !Run(kDecimalBytes))) return false;
    if (!Skip("e") && !Skip("E")) return true;
    if (!Skip("+")) Skip("-");
    return Run(kDecimalBytes);
  }

  bool String() {
    if (!Token('"')) return false;
    while (!rest_.empty()) {
      const char c = rest_.front();
      rest_.remove_prefix(1);
      if (c == '"') return true;
      if (static_cast<unsigned char>(c) < ' ' || (c == '\\' && !Escape())) return false;
    }
    return false;
  }

  bool Escape() {
    const bool is_unicode = Skip("u");
    if (is_unicode ? ParseHex(rest_, 4) < 0 : rest_.empty() || !kEscapes.Has(rest_.front())) {
      return false;
    }
    rest_.remove_prefix(is_unicode ? 4 : 1);
    return true;
  }

  std::string_view rest_;
};

}  // namespace

bool IsEmailAddress(std::string_view text) {
  std::string_view local = text;
  const std::string_view domain = CutTail(local, '@').value_or("");
  const auto is_atom = [](std::string_view atom) {
    return !atom.empty() && kMailAtomBytes.HasAll(atom);
  };
  return IsNoLongerThan(text, 254) && IsNoLongerThan(local, 64) && domain.find('.') != kNowhere &&
         AllPartsFit(local, '.', is_atom) && IsDomainName(domain, kMailLabelBytes) &&
         HasNothingInvisible(text);
}

bool IsUuidText(std::string_view text) {
  constexpr std::string_view kShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
  return std::ranges::equal(text, kShape, [](char c, char wanted) {
    return wanted == '-' ? c == '-' : kHexBytes.Has(c);
  });
}

bool IsUrl(std::string_view text) {
  std::string_view scheme = text;
  std::string_view rest = CutTail(scheme, ':').value_or("");
  if (scheme.empty() || !IsLetter(scheme[0]) || !kSchemeBytes.HasAll(scheme) ||
      !rest.starts_with("//")) {
    return false;
  }
  rest.remove_prefix(2);
  if (!kUrlQueryBytes.HasAll(CutTail(rest, '#').value_or("")) ||
      !kUrlQueryBytes.HasAll(CutTail(rest, '?').value_or("")) ||
      !kUrlPathBytes.HasAll(CutTail(rest, '/').value_or(""))) {
    return false;
  }
  for (size_t at = 0; (at = text.find('%', at)) != kNowhere;) {
    if (ParseHex(text.substr(++at), 2) < 0) return false;
  }
  const std::optional<std::string_view> after_user = CutTail(rest, '@');
  return (!after_user || kUrlUserBytes.HasAll(rest)) && IsHostAndPort(after_user.value_or(rest)) &&
         HasNothingInvisible(text);
}

bool IsHostname(std::string_view text) { return IsDomainName(WithoutRootDot(text), kLabelBytes); }

bool IsIpv4Address(std::string_view text) {
  int parts = 0;
  // Some programs read a leading zero as octal.
  const auto fits = [&](std::string_view part) {
    return ++parts <= 4 && IsDecimalUpTo(part, 255) && (part.size() == 1 || part[0] != '0');
  };
  return AllPartsFit(text, '.', fits) && parts == 4;
}

bool IsIpv6Address(std::string_view text) {
  const size_t gap = text.find("::");
  if (gap == kNowhere) return CountIpv6Groups(text, /*ends_address=*/true) == 8;
  const int64_t before = CountIpv6Groups(text.substr(0, gap), /*ends_address=*/false);
  const int64_t after = CountIpv6Groups(text.substr(gap + 2), /*ends_address=*/true);
  return before >= 0 && after >= 0 && before + after < 8;
}

bool IsJsonText(std::string_view text) {
  return StrictJson(text).IsOneValue() && FindInvalidUtf8(text) == kNowhere;
}

}  // namespace parshall
