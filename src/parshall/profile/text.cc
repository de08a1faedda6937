#include "parshall/profile/text.h"

#include <bit>

#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"

namespace parshall {
namespace {

constexpr std::string_view kEmailPattern = "^[^@ ]+@[^@ ]+$";

bool IsEmail(Text text) {
  const size_t at = text.find('@');
  return at != Text::npos && at > 0 && at + 1 < text.size() && text.find('@', at + 1) == Text::npos;
}

/// The letters and marks with which every text starts, as in `SKU-`. Digits may be a year's.
std::string SharedPrefix(Text least, Text most) {
  const auto differs = std::ranges::mismatch(least, most).in1;
  const auto end = std::find_if(least.begin(), differs, IsDigit);
  // A text that was only the prefix would be the least.
  if (end - least.begin() < 2 || end == least.end()) return {};
  return IsDigit(*end) || !IsLetter(end[-1]) ? std::string(least.begin(), end) : "";
}

std::string Escaped(Text text) {
  std::string escaped;
  for (const char c : text) {
    if (!IsLetter(c) && !IsDigit(c) && c != '_') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace

DistinctTexts::DistinctTexts(int64_t most) : slots_(std::bit_ceil<size_t>(3 * most + 1)) {
  values_.reserve(most);
  hashes_.reserve(most);
}

DistinctTexts DistinctTexts::Of(const Vector& texts) {
  const Vector* entries = texts.dictionary.get();
  if (entries == nullptr || entries->size() > texts.size()) {
    DistinctTexts distinct(texts.size());
    texts.valid.ForEach([&](int64_t row) {
      distinct.Add(entries != nullptr ? entries->at<Text>(texts.codes[row]) : texts.at<Text>(row),
                   1);
    });
    return distinct;
  }
  std::vector<int64_t> counts(entries->size());
  texts.valid.ForEach([&](int64_t row) { ++counts[texts.codes[row]]; });
  DistinctTexts distinct(entries->size());
  for (int64_t code = 0; code < entries->size(); ++code) {
    if (counts[code] > 0) distinct.Add(entries->at<Text>(code), counts[code]);
  }
  return distinct;
}

// This layer exhausts GCC's budget for inlining, so the hot loops ask for it.
[[gnu::flatten]] void DistinctTexts::Add(Text text, int64_t times) {
  rows_ += times;
  const uint64_t hash = DistinctHash(text);
  const size_t mask = slots_.size() - 1;
  size_t slot = hash & mask;
  for (; slots_[slot] != 0; slot = (slot + 1) & mask) {
    const size_t known = slots_[slot] - 1;
    if (hashes_[known] == hash && values_[known].value == text) {
      values_[known].count += times;
      return;
    }
  }
  values_.push_back({text, times});
  hashes_.push_back(hash);
  slots_[slot] = static_cast<uint32_t>(values_.size());
}

[[gnu::flatten]] void TextBuffer::Add(const DistinctTexts& texts, bool binary) {
  if (texts.rows() == 0) return;
  Text low = texts.values()[0].value;
  Text high = low;
  LengthBuffer batch;
  for (const auto& [text, count] : texts.values()) {
    low = std::min(low, text);
    high = std::max(high, text);
    uint8_t bits = 0;
    for (const char c : text) {
      alphabet[static_cast<uint8_t>(c)] = true;
      bits |= static_cast<uint8_t>(c);
    }
    batch.Add(binary || bits < 0x80 ? std::ssize(text) : CountCharacters(text), count);
    not_emails = not_emails || !IsEmail(text);
  }
  least = lengths.count == 0 ? Kept(low) : std::min(least, Kept(low));
  most = std::max(most, Kept(high));
  lengths.Merge(batch);
  frequent.Add(texts.values(), texts.rows(), Kept);
  for (const uint64_t hash : texts.hashes()) DistinctSketch<Text>().Add(distinct, hash);
}

void TextBuffer::Merge(const TextBuffer& other) {
  if (other.lengths.count == 0) return;
  least = lengths.count == 0 ? other.least : std::min(least, other.least);
  most = std::max(most, other.most);
  lengths.Merge(other.lengths);
  frequent.Merge(other.frequent);
  DistinctSketch<Text>().Merge(distinct, other.distinct);
  std::ranges::transform(alphabet, other.alphabet, alphabet.begin(), std::logical_or());
  not_emails |= other.not_emails;
}

std::string TextBuffer::Pattern() const {
  constexpr int64_t kLongestCode = 64;
  constexpr size_t kMostMarks = 3;
  const auto has = [&](int first, int last) {
    return std::any_of(alphabet.begin() + first, alphabet.begin() + last + 1, std::identity());
  };
  if (lengths.count == 0 || lengths.least == 0 || has(0, ' ')) return {};
  if (!not_emails) return std::string(kEmailPattern);
  // Lower-case letters without digits are words, and the next word may have an accent or a space.
  const bool words = has('a', 'z') && !has('0', '9');
  std::string marks;
  for (char c = '!'; c <= '~'; ++c) {
    if (has(c, c) && !IsLetter(c) && !IsDigit(c)) marks += c;
  }
  if (words || has(0x7F, 0xFF) || lengths.most > kLongestCode || marks.size() > kMostMarks)
    return {};
  const std::string prefix = least == most ? "" : SharedPrefix(least, most);
  return Concat("^", Escaped(prefix), "[", has('A', 'Z') ? "A-Z" : "", has('a', 'z') ? "a-z" : "",
                has('0', '9') ? "0-9" : "", Escaped(marks), "]+$");
}

}  // namespace parshall
