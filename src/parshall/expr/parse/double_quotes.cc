#include "parshall/expr/parse/double_quotes.h"

#include <string>
#include <variant>

#include "parshall/base/strings.h"
#include "parshall/expr/expr.h"
#include "parshall/expr/parse/lexer.h"
#include "parshall/types/lower_name.h"

namespace parshall {

void RefuseQuotedColumn(const Syntax& literal, const Schema& schema) {
  if (!literal.double_quoted) return;
  const std::string name = LowerName(std::get<std::string>(literal.value));
  for (const Field& field : schema) {
    if (name.empty() || LowerName(field.name) != name) continue;
    const std::string written = QuoteName(field.name);
    TypeError(Concat("double quotes make text, but there is a column of this name; write ",
                     written.starts_with('`') ? written : Concat("`", written, "`"),
                     " in backticks for the column, or use single quotes for the text"));
  }
}

}  // namespace parshall
