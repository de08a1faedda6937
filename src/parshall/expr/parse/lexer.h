#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace parshall {

struct Token {
  enum Kind : uint8_t { kWord, kQuotedName, kNumber, kString, kSymbol, kEnd };
  Kind kind = kEnd;
  /// The token's text, without quotes and with escapes resolved.
  std::string text;
  size_t begin = 0;
  size_t end = 0;
};

/// The tokens of Spark SQL text, then one kEnd.
std::vector<Token> Tokenize(std::string_view source);

/// Throws `message` with the source's line under it and a caret at `offset`.
[[noreturn]] void ErrorAt(std::string_view source, size_t offset, const std::string& message);

/// A name as it has to be written in an expression.
std::string QuoteName(std::string_view name);

}  // namespace parshall
