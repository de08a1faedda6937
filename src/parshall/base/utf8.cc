#include "parshall/base/utf8.h"

#include <array>
#include <bit>
#include <charconv>
#include <cstring>
#include <vector>

#include "parshall/base/simd.h"

namespace parshall {

namespace {

/// Of 64 bytes, those that continue a character, and how many do before them.
struct Continuations {
  uint64_t marks = 0;
  int64_t before = 0;
};

PARSHALL_INLINE uint64_t MarkContinuations(const char* block) {
  uint64_t marks = 0;
  for (size_t at = 0; at < 64; at += 8) {
    uint64_t word = 0;
    std::memcpy(&word, block + at, 8);
    // The product gathers the bytes' top bits.
    marks |= ((word & ~(word << 1) & 0x8080808080808080) * 0x0002040810204081 >> 56) << at;
  }
  return marks;
}

PARSHALL_VECTORIZED void CountInBlocks(std::string_view whole,
                                       std::span<const std::string_view> parts, int64_t* counts) {
  std::vector<Continuations> blocks(whole.size() / 64 + 1);
  std::array<char, 64> last{};
  whole.substr(whole.size() / 64 * 64).copy(last.data(), last.size());
  int64_t total = 0;
  for (size_t i = 0; i < blocks.size(); ++i) {
    blocks[i] = {MarkContinuations(i + 1 < blocks.size() ? &whole[i * 64] : last.data()), total};
    total += std::popcount(blocks[i].marks);
  }
  size_t end = 0;
  int64_t characters = 0;
  for (const std::string_view part : parts) {
    end += part.size();
    const Continuations& block = blocks[end / 64];
    const int64_t so_far = static_cast<int64_t>(end) - block.before -
                           std::popcount(block.marks & ((uint64_t{1} << end % 64) - 1));
    *counts++ = so_far - characters;
    characters = so_far;
  }
}

}  // namespace

void CountCharactersOfParts(std::string_view whole, std::span<const std::string_view> parts,
                            int64_t* counts) {
  CountInBlocks(whole, parts, counts);
}

bool IsAscii(std::string_view text) {
  unsigned char any = 0;
  for (const char c : text) any |= static_cast<unsigned char>(c);
  return any < 0x80;
}

size_t FindInvalidUtf8(std::string_view text) {
  if (IsAscii(text)) return std::string_view::npos;
  for (size_t at = 0; at < text.size();) {
    const size_t start = at;
    const auto lead = static_cast<unsigned char>(text[at]);
    if (lead < 0x80) {
      ++at;
      continue;
    }
    const char32_t c = DecodeUtf8(text, &at);
    const int shortest = c < 0x800 ? 2 : (c < 0x10000 ? 3 : 4);
    const bool whole = std::countl_one(lead) == shortest && at == start + shortest;
    if (!whole || c < 0x80 || c > 0x10FFFF || (c >= 0xD800 && c <= 0xDFFF)) return start;
  }
  return std::string_view::npos;
}

char32_t DecodeUtf8(std::string_view text, size_t* at) {
  const auto lead = static_cast<unsigned char>(text[(*at)++]);
  const int length = std::countl_one(lead);
  char32_t character = lead & (0x7FU >> length);
  for (int i = 1; i < length && *at < text.size() && IsContinuation(text[*at]); ++i) {
    character = (character << 6) | (text[(*at)++] & 0x3F);
  }
  return character;
}

void AppendUtf8(char32_t character, std::string* text) {
  if (character < 0x80) {
    text->push_back(static_cast<char>(character));
    return;
  }
  const int more = character < 0x800 ? 1 : (character < 0x10000 ? 2 : 3);
  text->push_back(static_cast<char>((0xFF80U >> more) | (character >> (6 * more))));
  for (int i = more - 1; i >= 0; --i) {
    text->push_back(static_cast<char>(0x80 | ((character >> (6 * i)) & 0x3F)));
  }
}

int64_t ParseHex(std::string_view text, size_t digits) {
  if (digits == 0 || text.size() < digits) return -1;
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + digits, value, 16);
  return error == std::errc() && end == text.data() + digits ? int64_t{value} : -1;
}

int64_t ReadUnicodeEscape(std::string_view text, size_t* at) {
  const int64_t high = ParseHex(text.substr(*at), 4);
  if (high < 0) return -1;
  *at += 4;
  if (high >= 0xD800 && high < 0xDC00 && text.substr(*at).starts_with("\\u")) {
    const int64_t low = ParseHex(text.substr(*at + 2), 4);
    if (low >= 0xDC00 && low < 0xE000) {
      *at += 6;
      return 0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00);
    }
  }
  return high;
}

}  // namespace parshall
