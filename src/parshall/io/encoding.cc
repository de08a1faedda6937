#include "parshall/io/encoding.h"

#include <array>
#include <cerrno>
#include <cstdint>
#include <map>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

using namespace std::string_view_literals;

bool IsOpen(iconv_t converter) { return reinterpret_cast<intptr_t>(converter) != -1; }

}  // namespace

std::string KnownEncoding(std::string_view name) {
  static const std::map<std::string, std::string> kOtherNames = {
      {"UTF8", "UTF-8"},         {"UTF-8-SIG", "UTF-8"},    {"LATIN-1", "ISO-8859-1"},
      {"UTF-16", "UTF-16LE"},    {"UTF16", "UTF-16LE"},     {"UTF-16-LE", "UTF-16LE"},
      {"UTF-16-BE", "UTF-16BE"}, {"MAC-ROMAN", "MACINTOSH"}};
  std::string known = Upper(name);
  if (const auto other = kOtherNames.find(known); other != kOtherNames.end()) known = other->second;
  // After a slash come iconv's own options, such as one that drops bad bytes.
  if (known.empty() || known.find('/') != std::string::npos) return {};
  iconv_t converter = iconv_open("UTF-8", known.c_str());
  if (!IsOpen(converter)) return {};
  iconv_close(converter);
  return known;
}

std::string_view MarkedEncoding(std::string_view start) {
  constexpr std::array kMarks = {
      std::pair("\xEF\xBB\xBF"sv, kUtf8), std::pair("\xFF\xFE\0\0"sv, "UTF-32LE"sv),
      std::pair("\0\0\xFE\xFF"sv, "UTF-32BE"sv), std::pair("\xFF\xFE"sv, "UTF-16LE"sv),
      std::pair("\xFE\xFF"sv, "UTF-16BE"sv)};
  for (const auto& [mark, encoding] : kMarks) {
    if (start.starts_with(mark)) return encoding;
  }
  return {};
}

Transcoder::Transcoder(const std::string& encoding)
    : converter_(iconv_open("UTF-8", encoding.c_str())) {
  if (!IsOpen(converter_)) {
    throw Error(ErrorKind::kInternal, "this system's iconv cannot read " + encoding);
  }
}

Transcoder::~Transcoder() { iconv_close(converter_); }

bool Transcoder::Append(std::string_view bytes, bool last, std::string* text) {
  unfinished_ += bytes;
  char* from = unfinished_.data();
  size_t left = unfinished_.size();
  int problem = E2BIG;
  while (problem == E2BIG) {
    size_t room = 2 * left + 16;
    text->resize(text->size() + room);
    char* to = text->data() + text->size() - room;
    problem = iconv(converter_, &from, &left, &to, &room) == static_cast<size_t>(-1) ? errno : 0;
    text->resize(text->size() - room);
  }
  unfinished_.erase(0, unfinished_.size() - left);
  return problem == 0 || (problem == EINVAL && !last);
}

}  // namespace parshall
