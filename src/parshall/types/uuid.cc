#include "parshall/types/uuid.h"

#include <cstdint>

#include "parshall/base/strings.h"

namespace parshall {
namespace {

constexpr size_t kUuidBytes = 16;
constexpr size_t kUuidLength = 36;
constexpr Text kHexDigits = "0123456789abcdef";

void WriteUuid(Text bytes, char* text) {
  for (size_t i = 0; i < kUuidBytes; ++i) {
    if (i == 4 || i == 6 || i == 8 || i == 10) *text++ = '-';
    const auto byte = static_cast<unsigned char>(bytes[i]);
    *text++ = kHexDigits[byte >> 4];
    *text++ = kHexDigits[byte & 15];
  }
}

}  // namespace

void SpellUuids(Vector* bytes) {
  const Text* stored = bytes->data<Text>();
  char* next = static_cast<char*>(bytes->Reserve(bytes->size() * int64_t{kUuidLength}));
  Text* texts = bytes->Allocate<Text>();
  for (int64_t row = 0; row < bytes->size(); ++row) {
    texts[row] = Text(next, bytes->valid[row] ? kUuidLength : 0);
    if (bytes->valid[row]) WriteUuid(stored[row], next);
    next += texts[row].size();
  }
}

std::optional<std::string> UuidSpelling(Text text) {
  if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
  std::string digits = Lower(text);
  std::erase(digits, '-');
  if (digits.size() != 2 * kUuidBytes || digits.find_first_not_of(kHexDigits) != Text::npos) {
    return std::nullopt;
  }
  for (const size_t at : {8, 13, 18, 23}) digits.insert(at, 1, '-');
  return digits;
}

std::optional<std::string> UuidOfBytes(Text bytes) {
  if (bytes.size() != kUuidBytes) return std::nullopt;
  std::string text(kUuidLength, '-');
  WriteUuid(bytes, text.data());
  return text;
}

}  // namespace parshall
