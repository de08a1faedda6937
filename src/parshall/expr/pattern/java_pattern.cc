// The parser of java.util.regex syntax.

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/expr/pattern/pattern.h"

namespace parshall {
namespace {

using Node = PatternNode;

/// Each pair of characters is a range.
Ranges Spans(std::u32string_view ends) {
  Ranges ranges;
  for (size_t i = 0; i + 1 < ends.size(); i += 2) ranges.emplace_back(ends[i], ends[i + 1]);
  return Normalized(ranges);
}

/// Java's classes are ASCII unless they name a Unicode category.
const std::map<std::string, Ranges, std::less<>>& NamedClasses() {
  static const std::map<std::string, Ranges, std::less<>> kClasses = {
      {"d", Spans(U"09")},
      {"w", Spans(U"azAZ09__")},
      {"s", Spans(U"\t\r  ")},
      {"h",
       Spans(U"\t\t  "
             U"\xA0\xA0\u1680\u1680\u180E\u180E\u2000\u200A\u202F\u202F\u205F\u205F\u3000\u3000")},
      {"v", Spans(U"\n\r\x85\x85\u2028\u2029")},
      {"Lower", Spans(U"az")},
      {"Upper", Spans(U"AZ")},
      {"ASCII", {{0, 0x7F}}},
      {"Alpha", Spans(U"azAZ")},
      {"Digit", Spans(U"09")},
      {"Alnum", Spans(U"azAZ09")},
      {"Punct", Spans(U"!/:@[`{~")},
      {"Graph", Spans(U"!~")},
      {"Print", Spans(U" ~")},
      {"Blank", Spans(U"\t\t  ")},
      {"Cntrl", {{0, 0x1F}, {0x7F, 0x7F}}},
      {"XDigit", Spans(U"09afAF")},
      {"Space", Spans(U"\t\r  ")}};
  return kClasses;
}

/// Code points, and Unicode categories, which only RE2 has the tables for.
struct CharacterSet {
  Ranges ranges;
  std::string categories;

  std::optional<char32_t> single;
  static CharacterSet Of(char32_t c) { return {.ranges = {{c, c}}, .single = c}; }
};

class JavaParser {
 public:
  explicit JavaParser(std::string_view source) : source_(source) {}

  Pattern Parse() {
    constexpr size_t kLongestPattern = 1 << 20;
    if (source_.size() > kLongestPattern) Refuse("a length of over 1 MB");
    if (FindInvalidUtf8(source_) != std::string_view::npos) Fail("it is not UTF-8");
    pattern_.root = Choice();
    if (!done()) Fail("this ) closes nothing");
    if (pattern_.has_dollar && (has_strict_end_ || !EndsAreLast(pattern_.root, true))) {
      Refuse("$ before more of the pattern, or together with \\z,");
    }
    return std::move(pattern_);
  }

 private:
  struct Flags {
    bool ignore_case = false;
    bool dot_all = false;
  };

  bool done() const { return at_ == source_.size(); }
  std::string_view rest() const { return source_.substr(at_); }
  bool Skip(std::string_view text) {
    const bool found = rest().starts_with(text);
    if (found) at_ += text.size();
    return found;
  }
  char32_t Take() {
    if (done()) Fail("it ends too early");
    return DecodeUtf8(source_, &at_);
  }
  [[noreturn]] void Fail(const std::string& why) const {
    throw Error(ErrorKind::kSuite,
                Concat("in the pattern ", Quoted(source_), ", near character ",
                       std::to_string(CountCharacters(source_.substr(0, at_))), ": ", why));
  }
  [[noreturn]] void Refuse(const std::string& what) const { Fail(what + " is not supported"); }

  /// Whether nothing can be matched after any kEnd.
  static bool EndsAreLast(const Node& node, bool last) {
    if (node.form == Node::kEnd) return last;
    if (node.form == Node::kRepeat && node.most != 1) last = false;
    for (auto child = node.children.rbegin(); child != node.children.rend(); ++child) {
      if (!EndsAreLast(*child, last)) return false;
      if (node.form == Node::kSequence && child->form != Node::kEnd) last = false;
    }
    return true;
  }

  Node Choice() {
    if (depth_++ > 100) Refuse("nesting over 100 levels deep");
    Node choice{.form = Node::kChoice};
    do {
      Node& sequence = choice.children.emplace_back();
      while (!done() && source_[at_] != '|' && source_[at_] != ')') Term(&sequence.children);
    } while (Skip("|"));
    --depth_;
    return choice;
  }

  void Term(std::vector<Node>* sequence) {
    const size_t before = sequence->size();
    if (Skip("\\Q")) {
      while (!done() && !Skip("\\E")) sequence->push_back(SetNode(CharacterSet::Of(Take())));
    } else if (std::optional<Node> atom = Atom()) {
      sequence->push_back(std::move(*atom));
    }
    if (sequence->size() > before) Quantify(&sequence->back());
  }

  int Count() {
    if (done() || !IsDigit(source_[at_])) Fail("{ must start a count such as {2,5}");
    int count = 0;
    while (!done() && IsDigit(source_[at_])) {
      count = count * 10 + (source_[at_++] - '0');
      if (count > 1000) Refuse("a count over 1000");
    }
    return count;
  }

  void Quantify(Node* atom) {
    Node repeat{.form = Node::kRepeat};
    if (Skip("{")) {
      repeat.least = repeat.most = Count();
      if (Skip(",")) repeat.most = rest().starts_with('}') ? -1 : Count();
      if (!Skip("}") || (repeat.most >= 0 && repeat.most < repeat.least))
        Fail("this count is wrong");
    } else if (Skip("+")) {
      repeat.least = 1;
    } else if (Skip("?")) {
      repeat.most = 1;
    } else if (!Skip("*")) {
      return;
    }
    repeat.lazy = Skip("?");
    if (Skip("+")) Refuse("a possessive quantifier");
    repeat.children.push_back(std::move(*atom));
    *atom = std::move(repeat);
  }

  /// Empty for a change of flags.
  std::optional<Node> Atom() {
    if (Skip("(")) return Group();
    if (Skip("[")) return Class();
    if (Skip("^") || Skip("\\A")) return Node{.form = Node::kStart};
    if (Skip("$") || Skip("\\Z")) {
      pattern_.has_dollar = true;
      return Node{.form = Node::kEnd};
    }
    if (Skip("\\z")) {
      has_strict_end_ = true;
      return Node{.form = Node::kEnd};
    }
    if (Skip("\\b")) return Node{.form = Node::kRe2Only, .re2 = "\\b"};
    if (Skip("\\B")) return Node{.form = Node::kRe2Only, .re2 = "\\B"};
    if (Skip(".")) {
      const Ranges breaks = Spans(flags_.dot_all ? U"" : U"\n\n\r\r\x85\x85\u2028\u2029");
      return Node{.form = Node::kSet, .ranges = Complement(breaks)};
    }
    if (Skip("*") || Skip("+") || Skip("?") || Skip("{")) Fail("there is nothing to repeat");
    return SetNode(Member());
  }

  std::optional<Node> Group() {
    const Flags outer = flags_;
    Node group{.form = Node::kGroup};
    if (Skip("?=") || Skip("?!") || Skip("?<=") || Skip("?<!")) Refuse("look-around");
    if (Skip("?>")) Refuse("an atomic group");
    if (Skip("?<")) {
      while (Take() != '>') {
      }
    } else if (Skip("?")) {
      group.form = Node::kSequence;
      for (bool on = true; !Skip(":");) {
        const char32_t flag = Take();
        if (flag == ')') return std::nullopt;
        if (flag != 'i' && flag != 's' && flag != '-') Refuse("a flag other than i and s");
        if (flag == '-') on = false;
        if (flag == 'i') flags_.ignore_case = on;
        if (flag == 's') flags_.dot_all = on;
      }
    }
    if (group.form == Node::kGroup) group.group = ++pattern_.groups;
    group.children.push_back(Choice());
    if (!Skip(")")) Fail("a ( is never closed");
    flags_ = outer;
    return group;
  }

  Node Class() {
    const bool negated = Skip("^");
    CharacterSet set;
    for (bool first = true; first || !Skip("]"); first = false) {
      if (done()) Fail("a [ is never closed");
      if (Skip("[") || Skip("&&")) Refuse("a class inside a class (write \\[ for a bracket)");
      CharacterSet member = Member();
      if (member.single && !rest().starts_with("-]") && Skip("-")) {
        if (Skip("[")) Refuse("a class inside a class");
        const std::optional<char32_t> high = Member().single;
        if (!high || *high < *member.single) Fail("this range is wrong");
        member.ranges[0].second = *high;
      }
      set.ranges.insert(set.ranges.end(), member.ranges.begin(), member.ranges.end());
      set.categories += member.categories;
    }
    return SetNode(set, negated);
  }

  /// One character or one escape.
  CharacterSet Member() {
    if (!Skip("\\")) return CharacterSet::Of(Take());
    const char32_t c = Take();
    if (c > 0x7F || !(IsLetter(static_cast<char>(c)) || IsDigit(static_cast<char>(c)))) {
      return CharacterSet::Of(c);
    }
    const std::string letter(1, static_cast<char>(c));
    if (const size_t control = std::string_view("tnrfae").find(letter);
        control != std::string::npos) {
      return CharacterSet::Of(U"\t\n\r\f\a\x1B"[control]);
    }
    if (c == 'x' || c == 'u' || c == '0') return CharacterSet::Of(Numbered(c));
    if (IsDigit(letter[0]) || c == 'k') Refuse("a back-reference");
    std::string name = Lower(letter);
    const bool negated = name != letter;
    if (name == "p") return Property(negated);
    const auto known = NamedClasses().find(name);
    if (known == NamedClasses().end()) Refuse("\\" + letter);
    return {.ranges = negated ? Complement(known->second) : known->second};
  }

  char32_t Numbered(char32_t form) {
    int64_t value = -1;
    if (form == 'u') {
      value = ReadUnicodeEscape(source_, &at_);
    } else if (form == 'x') {
      const bool braced = Skip("{");
      const size_t digits = braced ? rest().find('}') : 2;
      value = ParseHex(rest(), digits);
      if (value >= 0) at_ += digits + (braced ? 1 : 0);
    } else {
      for (int digits = 0; digits < 3 && value < 040 && !done() && (source_[at_] & ~7) == '0';
           ++digits) {
        value = std::max<int64_t>(value, 0) * 8 + (source_[at_++] - '0');
      }
    }
    if (value < 0 || value > kLastCharacter) Fail("this escape names no character");
    return static_cast<char32_t>(value);
  }

  CharacterSet Property(bool negated) {
    static const std::set<std::string> kCategories = {
        "L",  "Lu", "Ll", "Lt", "Lm", "Lo", "M",  "Mn", "Mc", "Me", "N",
        "Nd", "Nl", "No", "P",  "Pc", "Pd", "Ps", "Pe", "Pi", "Pf", "Po",
        "S",  "Sm", "Sc", "Sk", "So", "Z",  "Zs", "Zl", "Zp", "Cc", "Cf"};
    std::string name;
    if (Skip("{")) {
      while (!Skip("}")) AppendUtf8(Take(), &name);
    } else {
      AppendUtf8(Take(), &name);
    }
    const bool cased =
        name == "Lu" || name == "Ll" || name == "Lt" || name == "Lower" || name == "Upper";
    if (cased && flags_.ignore_case) Refuse("a class of one case under (?i)");
    if (kCategories.contains(name))
      return {.categories = Concat(negated ? "\\P{" : "\\p{", name, "}")};
    const auto known = NamedClasses().find(name);
    if (known == NamedClasses().end() || name.size() == 1) Refuse("the class " + Quoted(name));
    return {.ranges = negated ? Complement(known->second) : known->second};
  }

  Node SetNode(const CharacterSet& set, bool negated = false) const {
    Ranges ranges = set.ranges;
    for (const auto& [low, high] : flags_.ignore_case ? set.ranges : Ranges()) {
      for (char32_t c = low; c <= std::min(high, U'z'); ++c) {
        if (IsLetter(static_cast<char>(c))) ranges.emplace_back(c ^ 0x20, c ^ 0x20);
      }
    }
    Node node{.form = Node::kSet, .ranges = Normalized(ranges)};
    if (set.categories.empty()) {
      if (negated) node.ranges = Complement(node.ranges);
      return node;
    }
    const std::string others = node.ranges.empty() ? "]" : ToRe2(node).substr(1);
    return {.form = Node::kRe2Only, .re2 = Concat(negated ? "[^" : "[", set.categories, others)};
  }

  std::string_view source_;
  size_t at_ = 0;
  int depth_ = 0;
  Flags flags_;
  bool has_strict_end_ = false;
  Pattern pattern_;
};

}  // namespace

Pattern ParseJavaPattern(std::string_view source) { return JavaParser(source).Parse(); }

}  // namespace parshall
