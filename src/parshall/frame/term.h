#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "parshall/expr/parse/syntax.h"

namespace parshall {

/// A column as parsed: an expression and its name, or a star.
struct Term {
  /// A kStar's argument, if it has one, is the struct whose fields it stands for.
  Syntax syntax;
  std::shared_ptr<const std::string> source;
  std::string name;
  bool has_alias = false;

  /// The text of its expression or of a part, as people are shown it.
  std::string TextOf(const Syntax& part) const;
  /// The term's text, with its alias.
  std::string Describe() const;
};

using Terms = std::vector<Term>;

/// Reads `expression [[AS] name]`, `*` or `path.*` from token `*next`, which is moved past it.
Term ParseTerm(const std::shared_ptr<const std::string>& source, const std::vector<Token>& tokens,
               size_t* next);
/// Reads a whole text as one term.
Term ParseTerm(const std::string& text);

/// Stands for a step's input column.
Term InputTerm(int column, const std::string& name);
void MakeInput(Syntax& node, int64_t column);

/// Visits the arguments and the filter.
void ForEachChild(Syntax& node, const std::function<void(Syntax&)>& visit);
bool Contains(const Syntax& node, const std::function<bool(const Syntax&)>& test);

/// Whether the token is that word, in any case, or that symbol.
bool Is(const Token& token, std::string_view word);

}  // namespace parshall
