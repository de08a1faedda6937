#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <string>
#include <string_view>

namespace parshall {

enum class JsonKind : uint8_t { kNull, kBoolean, kNumber, kString, kObject, kArray };

struct JsonValue {
  JsonKind kind = JsonKind::kNull;
  /// A string's content, or for anything else the text as it was written.
  std::string_view text;
};

/// Splits JSON one level at a time, and both checks and keeps each value's own text. Arrow's reader
/// converts values as it reads, and simdjson does not check those that it gives as text.
class JsonScanner {
 public:
  /// Gets each member of an object, or each element of an array with an empty key.
  using Visit = std::function<void(std::string_view key, const JsonValue& value)>;

  /// Visits the top level of `text` and checks all of it. Returns false if it is not one valid
  /// value of `kind`, which is kObject or kArray. Views last as long as the text and the scanner.
  bool Scan(std::string_view text, JsonKind kind, const Visit& visit);

  /// Why Scan returned false.
  std::string problem() const;

 private:
  bool Container(char close, int depth, const Visit* visit);
  bool ReadValue(int depth, bool wanted, JsonValue* value);
  bool ReadString(bool wanted, std::string_view* content);
  bool ReadEscape(std::string* decoded);
  bool ReadNumber();
  bool Skip(std::string_view word);
  char Peek();
  bool Expected(const char* what);

  std::string_view text_;
  size_t at_ = 0;
  const char* expected_ = "";
  std::deque<std::string> unescaped_;
};

}  // namespace parshall
