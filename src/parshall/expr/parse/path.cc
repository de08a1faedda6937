#include "parshall/expr/parse/path.h"

#include <string>
#include <utility>

namespace parshall {

bool IsElementPath(const Schema& schema, std::string_view path) {
  bool quoted = false;
  for (size_t at = 0; at < path.size(); ++at) {
    quoted ^= path[at] == '`';
    if (!quoted && path.substr(at).starts_with("[]")) return !FindField(schema, path);
  }
  return false;
}

Syntax ParsePath(std::string_view path) {
  constexpr int kMostSteps = 200;
  Syntax node{.form = Syntax::kColumn};
  const auto add_step = [&](Syntax::Form form, std::string_view name, size_t at) {
    if (node.depth == kMostSteps) ErrorAt(path, at, "the path is over 200 steps long");
    Syntax step{.form = form, .name = std::string(name), .at = at, .depth = node.depth + 1};
    step.args.push_back(std::move(node));
    node = std::move(step);
  };
  bool quoted = false;
  for (size_t at = 0; at < path.size(); node.end = ++at) {
    if (!quoted && path.substr(at).starts_with("[]")) {
      add_step(Syntax::kCall, kElementCall, at++);
    } else if (!quoted && path[at] == '.') {
      add_step(Syntax::kField, "", at + 1);
      node.value = true;
    } else if (node.form == Syntax::kCall) {
      ErrorAt(path, at, "expected a dot after []");
    } else if (quoted && path.substr(at).starts_with("``")) {
      node.name += path[at++];
    } else if (path[at] == '`') {
      quoted = !quoted;
    } else {
      node.name += path[at];
    }
  }
  return node;
}

}  // namespace parshall
