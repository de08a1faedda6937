#include "parshall/source/read_options.h"

#include "parshall/base/strings.h"
#include "parshall/types/text_traits.h"
#include "parshall/types/to_arrow.h"

namespace parshall {

std::string TheSetting(std::string_view key, std::string_view value) {
  return Concat("the source setting ", key, ": ", value, " (--source ", key, "=", value, ")");
}

std::string Fingerprint(const ReadOptions& options) {
  std::string key;
  // Only what differs from its default, so that an option added later changes no key.
  const auto add = [&](std::string_view name, const std::string& value) {
    if (!value.empty()) key += Concat(name, std::to_string(value.size()), "=", value);
  };
  const auto mark = [](char c) { return std::string(c == 0 ? 0 : 1, c); };
  const auto& [encoding, delimiter, header_row, sheet, count_ragged, quote, footer_rows, records] =
      options.text;
  add("encoding", encoding);
  add("delimiter", mark(delimiter));
  add("header_row", header_row == TextOptions::kGuessedRow ? "" : std::to_string(header_row));
  add("sheet", sheet);
  add("ragged_lines", count_ragged ? "fail" : "");
  add("quote", quote == TextOptions::kNoQuote ? "none" : mark(quote));
  add("footer_rows", footer_rows == TextOptions::kGuessedRow ? "" : std::to_string(footer_rows));
  add("records", records);
  const auto& [types, null_values, decimal, date_format, date_formats] = options.cells;
  for (const auto& [name, type] : types) add("types", Concat(name, " ", TypeOf(type).ToString()));
  for (const std::string& value : null_values) add("null_values", value);
  add("decimal", mark(decimal));
  add("date_format", date_format);
  for (const auto& [name, pattern] : date_formats) add("date_of", Concat(name, "\n", pattern));
  add("strict", options.strict ? "true" : "");
  return key;
}

Type TypeOf(const DeclaredType& declared) {
  Type type = declared.kind == Kind::kDecimal ? Type::Decimal(declared.precision, declared.scale)
                                              : Type(declared.kind);
  type.stored = TypeToArrow(type);
  return Guessed(type);
}

}  // namespace parshall
