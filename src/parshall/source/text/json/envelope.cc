#include "parshall/source/text/json/envelope.h"

#include <algorithm>

#include "parshall/base/json_walk.h"
#include "parshall/base/strings.h"
#include "parshall/expr/binder.h"
#include "parshall/source/text/json/object_end.h"

namespace parshall {
namespace {

constexpr size_t kUnfinished = std::string_view::npos;

size_t EndOfString(std::string_view text, size_t quote) {
  for (size_t at = quote + 1; at < text.size(); at += text[at] == '\\' ? 2 : 1) {
    if (text[at] == '"') return at + 1;
  }
  return kUnfinished;
}

/// Whether it is one string, number or word. `content` gets it as JsonValue::text has it.
bool ReadScalar(std::string_view token, std::string* content) {
  const std::string array = Concat("[", token, "]");
  std::string room;
  const auto keep = [&](const JsonToken&, const JsonToken& value) { *content = value.Text(&room); };
  return !token.empty() && JsonWalk(array, array).Walk<JsonKind::kArray>(keep);
}

size_t Stop(JsonEnvelope::Piece* piece, std::string problem) {
  piece->problem = std::move(problem);
  return kUnfinished;
}

}  // namespace

JsonEnvelope::JsonEnvelope(const std::string& records)
    : records_(records), path_(SplitPath(records)) {}

JsonEnvelope::Piece JsonEnvelope::Read(std::string_view text, bool is_last) {
  Piece piece;
  while (true) {
    piece.end = std::min(text.find_first_not_of(" \t\r\n", piece.end), text.size());
    const size_t end =
        piece.end < text.size() ? ReadToken(text, piece.end, is_last, &piece) : kUnfinished;
    if (end == kUnfinished) break;
    piece.end = end;
  }
  if (is_last && piece.problem.empty() && !open_.empty())
    piece.problem = "an object is never closed; is the file cut short?";
  return piece;
}

size_t JsonEnvelope::ReadToken(std::string_view text, size_t at, bool is_last, Piece* piece) {
  const bool may_close =
      next_ == Next::kFirstValue || next_ == Next::kFirstKey || next_ == Next::kComma;
  if (may_close && text[at] == open_.back()) return Close(at, piece);
  switch (next_) {
    case Next::kColon:
      next_ = Next::kValue;
      return text[at] == ':' ? at + 1 : Stop(piece, "expected a colon");
    case Next::kComma:
      next_ = open_.back() == '}' ? Next::kKey : Next::kValue;
      return text[at] == ',' ? at + 1
                             : Stop(piece, std::string("expected a comma or ") + open_.back());
    case Next::kKey:
    case Next::kFirstKey:
      return ReadKey(text, at, piece);
    default:
      return ReadValue(text, at, is_last, piece);
  }
}

size_t JsonEnvelope::ReadKey(std::string_view text, size_t at, Piece* piece) {
  constexpr size_t kMostKeys = 100;
  if (text[at] != '"') return Stop(piece, "expected a quoted key");
  const size_t end = EndOfString(text, at);
  if (end == kUnfinished) return end;
  std::string key;
  if (!ReadScalar(text.substr(at, end - at), &key)) return Stop(piece, "expected a valid key");
  if (on_path_ == open_.size()) {
    is_next_on_path_ = key == path_[on_path_ - 1];
    if (other_keys_.size() < kMostKeys) other_keys_.push_back(key);
  }
  next_ = Next::kColon;
  return end;
}

size_t JsonEnvelope::ReadValue(std::string_view text, size_t at, bool is_last, Piece* piece) {
  constexpr size_t kDeepest = 1000;
  const char first = text[at];
  size_t end = kUnfinished;
  if (on_path_ > path_.size()) {
    if (first != '{')
      return Stop(piece,
                  Concat("expected an object, as each element of ", Quoted(records_), " is a row"));
    end = EndOfObject(text, at);
    if (end != kUnfinished) piece->rows.emplace_back(at, end);
  } else if (is_next_on_path_ && first != (on_path_ == path_.size() ? '[' : '{')) {
    return Stop(piece, Concat("expected ", on_path_ == path_.size() ? "an array" : "an object",
                              ", as the source setting records is ", Quoted(records_)));
  } else if (first == '{' || first == '[') {
    if (open_.size() == kDeepest) return Stop(piece, "this is nested over 1,000 levels deep");
    on_path_ += std::exchange(is_next_on_path_, false) ? 1 : 0;
    if (on_path_ > path_.size() && std::exchange(has_rows_, true))
      return Stop(piece, Concat("the object has ", Quoted(records_), " twice"));
    open_ += first == '{' ? '}' : ']';
    next_ = first == '{' ? Next::kFirstKey : Next::kFirstValue;
    return at + 1;
  } else {
    end = first == '"' ? EndOfString(text, at) : text.find_first_of(",]} \t\r\n", at);
    if (end == kUnfinished && is_last && first != '"') end = text.size();
    std::string unused;
    if (end != kUnfinished && !ReadScalar(text.substr(at, end - at), &unused))
      return Stop(piece, "expected a value");
  }
  if (end != kUnfinished) next_ = Next::kComma;
  return end;
}

size_t JsonEnvelope::Close(size_t at, Piece* piece) {
  if (on_path_ == open_.size() && !has_rows_) {
    return Stop(piece, Concat("the object that ends here has no ", Quoted(path_[on_path_ - 1]),
                              ", which the source setting records names",
                              Suggestion(path_[on_path_ - 1], other_keys_)));
  }
  open_.pop_back();
  on_path_ = std::min(on_path_, open_.size());
  next_ = open_.empty() ? Next::kValue : Next::kComma;
  if (open_.empty()) {
    is_next_on_path_ = true;
    has_rows_ = false;
    other_keys_.clear();
  }
  return at + 1;
}

}  // namespace parshall
