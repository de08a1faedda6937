#include "parshall/source/text/csv/records.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <optional>

#include "parshall/base/simd.h"

namespace parshall {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool IsEscapePair(std::string_view text, size_t at, const CsvDialect& dialect) {
  if (at + 1 >= text.size()) return false;
  if (text[at] == dialect.quote) return text[at + 1] == dialect.quote;
  return dialect.backslashes && text[at] == '\\' &&
         (text[at + 1] == dialect.quote || text[at + 1] == '\\');
}

constexpr size_t kStride = 64;
/// More than a header can have. An empty cell takes 16 times its byte, so the rest are not kept.
constexpr size_t kMostCells = 1 << 20;

/// A bit for each of 64 bytes that is one of the characters.
template <class... Chars>
PARSHALL_INLINE uint64_t MarksOf(const char* bytes, Chars... wanted) {
  uint64_t marks = 0;
#ifdef __SSE2__
  // NOLINTBEGIN(portability-simd-intrinsics)
  for (size_t at = 0; at < kStride; at += sizeof(__m128i)) {
    const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + at));
    const __m128i hits = (_mm_cmpeq_epi8(part, _mm_set1_epi8(wanted)) | ...);
    marks |= static_cast<uint64_t>(_mm_movemask_epi8(hits)) << at;
  }
  // NOLINTEND(portability-simd-intrinsics)
#else
  std::array<uint8_t, kStride> hits;
  for (size_t at = 0; at < kStride; ++at) hits[at] = ((bytes[at] == wanted) | ...);
  for (size_t at = 0; at < kStride; at += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, &hits[at], 8);
    marks |= (eight * 0x0102040810204080 >> 56) << at;  // Gathers the low bit of each byte.
  }
#endif
  return marks;
}

template <class... Chars>
PARSHALL_INLINE uint64_t MarksAt(std::string_view text, size_t at, Chars... wanted) {
  if (at + kStride <= text.size()) [[likely]] {
    return MarksOf(text.data() + at, wanted...);
  }
  std::array<char, kStride> padded{};
  if (at < text.size()) std::memcpy(padded.data(), text.data() + at, text.size() - at);
  return MarksOf(padded.data(), wanted...);
}

/// FindEnd by counting quotes, which is right unless one stands in mid-cell. Then it is empty.
std::optional<size_t> FindEndByParity(std::string_view text, char delimiter, char newline,
                                      char quote) {
  size_t end = 0;
  uint64_t was_inside = 0;
  uint64_t was_mark = 1;
  for (size_t at = 0; at < text.size(); at += kStride) {
    const uint64_t quotes = MarksAt(text, at, quote);
    const uint64_t newlines = MarksAt(text, at, newline);
    const uint64_t marks = quotes | newlines | MarksAt(text, at, delimiter);
    uint64_t inside = quotes;
    for (size_t shift = 1; shift < kStride; shift *= 2) inside ^= inside << shift;
    inside ^= was_inside;
    if ((quotes & inside & ~(marks << 1 | was_mark)) != 0) return std::nullopt;
    if (const uint64_t ends = newlines & ~inside; ends != 0) end = at + std::bit_width(ends);
    was_inside = -(inside >> (kStride - 1));
    was_mark = marks >> (kStride - 1);
  }
  return end;
}

}  // namespace

size_t CsvDialect::ClosingQuote(std::string_view text, size_t from) const {
  const std::string marks = {quote, '\\'};
  while (true) {
    const size_t at = backslashes ? text.find_first_of(marks, from) : text.find(quote, from);
    if (at == kNone) return kNone;
    const bool pair = IsEscapePair(text, at, *this);
    if (!pair && text[at] == quote) return at;
    from = at + (pair ? 2 : 1);
  }
}

size_t CsvDialect::FindEnd(std::string_view text) const {
  if (text.find(quote) != kNone && !backslashes && !padded) {
    if (const std::optional<size_t> end = FindEndByParity(text, delimiter, newline, quote))
      return *end;
  }
  size_t end = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t next = text.find(quote, at);
    const size_t last = text.substr(at, next - at).rfind(newline);
    if (last != kNone) end = at + last + 1;
    if (next == kNone) break;
    // A quote in mid-cell, as in 5" nails, opens nothing.
    size_t start = next;
    while (padded && start > end && text[start - 1] == ' ') --start;
    const bool opens = start == end || text[start - 1] == delimiter;
    at = opens ? ClosingQuote(text, next + 1) : next;
    if (at == kNone) break;
  }
  return end;
}

CsvRecords::CsvRecords(std::string_view text, int64_t first_line, const CsvDialect& dialect)
    : text_(text), dialect_(dialect), cursor_(CursorAt(0)), next_line_(first_line), cells_(16) {}

CsvRecords::Cursor CsvRecords::CursorAt(size_t at) const {
  const char escape = dialect_.backslashes ? '\\' : dialect_.quote;
  return {at, MarksAt(text_, at, dialect_.delimiter, dialect_.newline, dialect_.quote, escape)};
}

PARSHALL_INLINE size_t CsvRecords::Advance(Cursor& cursor) const {
  while (cursor.marks == 0) {
    if (cursor.base + kStride >= text_.size()) return text_.size();
    cursor = CursorAt(cursor.base + kStride);
  }
  const size_t at = cursor.base + std::countr_zero(cursor.marks);
  cursor.marks &= cursor.marks - 1;
  return at;
}

bool CsvRecords::Next() {
  if (at_ >= text_.size()) return false;
  line_ = next_line_++;
  problem_ = nullptr;
  start_ = at_;
  // Copies, which stay in registers although the loop writes to memory.
  const std::string_view text = text_;
  const CsvDialect dialect = dialect_;
  Cursor cursor = cursor_;
  size_t at = at_;
  size_t count = 0;
  const auto char_at = [&](size_t place) {
    return place < text.size() ? text[place] : dialect.newline;
  };
  const auto ends_cell = [&](char c) { return c == dialect.delimiter || c == dialect.newline; };
  bool quoted = false;
  for (bool more = true; more;) {
    while (dialect.padded && char_at(at) == ' ') ++at;
    size_t stop = Advance(cursor);
    quoted = stop == at && char_at(at) == dialect.quote;
    std::string_view cell;
    if (!quoted) {
      while (!ends_cell(char_at(stop))) stop = Advance(cursor);
      cell = {text.data() + at, stop - at};
    } else {
      do {
        stop = Advance(cursor);
      } while (char_at(stop) == dialect.delimiter);
      if (char_at(stop) == dialect.quote && ends_cell(char_at(stop + 1))) {
        cell = {text.data() + at + 1, stop - at - 1};
        stop = Advance(cursor);
      } else {
        std::string_view hard;
        stop = ReadQuoted(at, &hard);
        cell = hard;
        cursor = CursorAt(stop + 1);
      }
    }
    if (count == cells_.size()) [[unlikely]] {
      if (count < kMostCells) {
        cells_.resize(2 * count);
      } else if (--count; !cut_) {
        problem_ = "this line has over 1,048,576 cells";
      }
    }
    cells_[count++] = cell;
    more = char_at(stop) == dialect.delimiter;
    at = stop + 1;
  }
  cursor_ = cursor;
  at_ = at;
  count_ = count;
  if (!quoted && cells_[count - 1].ends_with('\r')) cells_[count - 1].remove_suffix(1);
  blank_ = count == 1 && !quoted && cells_[0].find_first_not_of(' ') == kNone;
  return true;
}

bool CsvRecords::IsQuoted(std::string_view cell) const {
  // One that had escapes lies outside the text.
  const size_t at =
      reinterpret_cast<uintptr_t>(cell.data()) - reinterpret_cast<uintptr_t>(text_.data());
  return at > text_.size() || (at > 0 && text_[at - 1] == dialect_.quote);
}

std::string_view CsvRecords::written() const {
  const std::string_view record = text_.substr(start_, at_ - 1 - start_);
  return record.substr(0, record.size() - (record.ends_with('\r') ? 1 : 0));
}

size_t CsvRecords::ReadQuoted(size_t quote, std::string_view* cell) {
  const size_t close = dialect_.ClosingQuote(text_, quote + 1);
  if (close == kNone) {
    problem_ = "a quote is never closed; is the file cut short?";
    cut_ = true;
    return text_.size();
  }
  *cell = text_.substr(quote + 1, close - quote - 1);
  next_line_ += std::ranges::count(*cell, dialect_.newline);
  if (cell->find(dialect_.quote) != kNone || (dialect_.backslashes && cell->find('\\') != kNone)) {
    std::string& plain = unescaped_.emplace_back();
    for (size_t i = 0; i < cell->size(); ++i) {
      if (IsEscapePair(*cell, i, dialect_)) ++i;
      plain += (*cell)[i];
    }
    *cell = plain;
  }
  size_t end = close + 1;
  for (; end < text_.size() && text_[end] != dialect_.delimiter && text_[end] != dialect_.newline;
       ++end) {
    if (text_[end] == ' ' || text_[end] == '\r') continue;
    problem_ = "text follows a closing quote; a quote inside quotes has to be doubled";
  }
  return end;
}

}  // namespace parshall
