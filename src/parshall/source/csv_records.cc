#include "parshall/source/csv_records.h"

#include <algorithm>

namespace parshall {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool IsEscapePair(std::string_view text, size_t at, bool backslashes) {
  if (at + 1 >= text.size()) return false;
  if (text[at] == '"') return text[at + 1] == '"';
  return backslashes && text[at] == '\\' && (text[at + 1] == '"' || text[at + 1] == '\\');
}

}  // namespace

size_t CsvDialect::ClosingQuote(std::string_view text, size_t from) const {
  while (true) {
    const size_t at = backslashes ? text.find_first_of("\"\\", from) : text.find('"', from);
    if (at == kNone) return kNone;
    const bool pair = IsEscapePair(text, at, backslashes);
    if (!pair && text[at] == '"') return at;
    from = at + (pair ? 2 : 1);
  }
}

size_t CsvDialect::FindEnd(std::string_view text) const {
  size_t end = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t quote = text.find('"', at);
    const size_t last = text.substr(at, quote - at).rfind(newline);
    if (last != kNone) end = at + last + 1;
    if (quote == kNone) break;
    // A quote in mid-cell, as in 5" nails, opens nothing.
    const bool opens = quote == end || text[quote - 1] == delimiter;
    at = opens ? ClosingQuote(text, quote + 1) : quote;
    if (at == kNone) break;
  }
  return end;
}

bool CsvRecords::Next() {
  if (at_ >= text_.size()) return false;
  cells_.clear();
  if (!unescaped_.empty()) unescaped_.clear();
  line_ = next_line_++;
  bool quoted = false;
  for (bool more = true; more; ++at_) {
    quoted = at_ < text_.size() && text_[at_] == '"';
    if (!quoted) {
      ReadBare();
    } else if (!ReadQuoted()) {
      return false;
    }
    more = at_ < text_.size() && text_[at_] == dialect_.delimiter;
  }
  if (!quoted && cells_.back().ends_with('\r')) cells_.back().remove_suffix(1);
  blank_ = !quoted && cells_.size() == 1 && cells_[0].find_first_not_of(' ') == kNone;
  return true;
}

void CsvRecords::ReadBare() {
  const char delimiter = dialect_.delimiter;
  const char newline = dialect_.newline;
  const std::string_view rest = text_.substr(at_);
  size_t length = 0;
  while (length < rest.size() && rest[length] != delimiter && rest[length] != newline) ++length;
  cells_.push_back(rest.substr(0, length));
  at_ += length;
}

bool CsvRecords::ReadQuoted() {
  const size_t close = dialect_.ClosingQuote(text_, at_ + 1);
  if (close == kNone) {
    problem_ = "a quote is never closed; is the file cut short?";
    return false;
  }
  std::string_view cell = text_.substr(at_ + 1, close - at_ - 1);
  next_line_ += std::ranges::count(cell, dialect_.newline);
  if (cell.find('"') != kNone || (dialect_.backslashes && cell.find('\\') != kNone)) {
    std::string& plain = unescaped_.emplace_back();
    for (size_t i = 0; i < cell.size(); ++i) {
      if (IsEscapePair(cell, i, dialect_.backslashes)) ++i;
      plain += cell[i];
    }
    cell = plain;
  }
  cells_.push_back(cell);
  at_ = close + 1;
  if (dialect_.newline == '\n' && text_.substr(at_).starts_with("\r\n")) ++at_;
  if (at_ < text_.size() && text_[at_] != dialect_.delimiter && text_[at_] != dialect_.newline) {
    problem_ = "text follows a closing quote; a quote inside quotes has to be doubled";
  }
  return problem_ == nullptr;
}

}  // namespace parshall
