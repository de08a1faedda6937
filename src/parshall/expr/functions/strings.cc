// String functions. Positions count characters from 1.

#include "parshall/base/strings.h"

#include <algorithm>

#include "parshall/base/utf8.h"
#include "parshall/expr/cast.h"
#include "parshall/expr/kernel.h"
#include "parshall/expr/registry.h"
#include "parshall/types/arrow_vector.h"

namespace parshall {
namespace {

constexpr Kind kString = Kind::kString;
constexpr Kind kInt = Kind::kInt;

/// Appends `fallback` where an optional last argument was left out.
Exprs WithDefault(ExprPool& pool, Exprs args, size_t count, Scalar fallback, Kind kind) {
  if (args.size() < count) args.push_back(pool.Literal(std::move(fallback), kind));
  return args;
}

int64_t ByteLength(Text text) { return std::ssize(text); }

const Expr* Length(ExprPool& pool, const Exprs& args, bool in_bytes) {
  const bool binary = args[0]->type.is(Kind::kBinary);
  const Kernel bytes = TotalKernel<int64_t, Text>([](Text text) { return ByteLength(text); });
  const Kernel characters =
      TotalKernel<int64_t, Text>([](Text text) { return CountCharacters(text); });
  if (in_bytes || binary) {
    return CallWith(pool, "octet_length", {binary ? Kind::kBinary : kString}, kInt, args, bytes);
  }
  return CallWith(pool, Op::kLength, {kString}, kInt, args, [=](const Inputs& in) {
    const Text whole = EndToEnd(*in[0]);
    if (whole.empty()) return characters(in);
    if (IsAscii(whole)) return bytes(in);
    Vector out(in[0]->valid);
    CountCharactersOfParts(whole, {in[0]->data<Text>(), static_cast<size_t>(out.size())},
                           out.Allocate<int64_t>());
    return out;
  });
}

std::string Replace(Text text, Text search, Text replacement) {
  std::string result;
  for (size_t at = 0; !search.empty() && (at = text.find(search)) != Text::npos;) {
    result.append(text.substr(0, at)).append(replacement);
    text.remove_prefix(at + search.size());
  }
  return result.append(text);
}

/// Replacing multiplies lengths, so that a few nested calls could fill any memory.
Outcome<std::string> ReplaceWithinLimit(Text text, Text search, Text replacement) {
  constexpr size_t kMostGrowth = 16 << 20;
  const size_t growth = replacement.size() - std::min(replacement.size(), search.size());
  if (!search.empty() && text.size() * growth > kMostGrowth) {
    size_t grown = 0;
    for (size_t at = 0; (at = text.find(search, at)) != Text::npos; at += search.size()) {
      grown += growth;
    }
    if (grown > kMostGrowth) return Failure{"a replacement that adds over 16 MB"};
  }
  return Replace(text, search, replacement);
}

/// Arrow maps one character to one. These are the common places where Java does otherwise.
std::string SpecialCasing(Text text, bool upper) {
  if (upper) return Replace(Replace(Replace(text, "ß", "SS"), "ﬁ", "FI"), "ﬂ", "FL");
  const auto is_letter = [](char32_t c) {
    return (c < 0x80 && IsLetter(static_cast<char>(c))) || (c >= 0x386 && c <= 0x3CE);
  };
  std::string result;
  char32_t previous = 0;
  for (size_t at = 0; at < text.size();) {
    const char32_t c = DecodeUtf8(text, &at);
    size_t ahead = at;
    const bool ends_word =
        is_letter(previous) && (at == text.size() || !is_letter(DecodeUtf8(text, &ahead)));
    if (c == U'İ') result += 'i';
    AppendUtf8(c == U'İ' ? U'\u0307' : (c == U'Σ' && ends_word ? U'ς' : c), &result);
    previous = c;
  }
  return result;
}

Kernel ChangeCase(bool upper) {
  return [upper](const Inputs& in) {
    bool ascii = true;
    Vector changed = Produce<std::string>(in[0]->valid, [&](int64_t row) -> Outcome<std::string> {
      const Text text = in[0]->at<Text>(row);
      if (IsAscii(text)) return upper ? Upper(text) : Lower(text);
      if (FindInvalidUtf8(text) != Text::npos) return Failure{"text that is not UTF-8"};
      ascii = false;
      return SpecialCasing(text, upper);
    });
    if (ascii) return changed;
    Vector out =
        Decode(Wrap(CallArrow(upper ? "utf8_upper" : "utf8_lower", changed, nullptr)), kString);
    out.faults = changed.faults;
    return out;
  };
}

Text Strip(Text text, Text characters, bool front, bool back) {
  while (front && !text.empty()) {
    const Text first = text.substr(0, SkipCharacters(text, 1));
    if (characters.find(first) == Text::npos) break;
    text.remove_prefix(first.size());
  }
  while (back && !text.empty()) {
    size_t last = text.size() - 1;
    while (last > 0 && IsContinuation(text[last])) --last;
    if (characters.find(text.substr(last)) == Text::npos) break;
    text = text.substr(0, last);
  }
  return text;
}

/// Spark's trim, ltrim and rtrim take the characters first, and btrim takes them last.
void AddTrim(FunctionRegistry& registry, const std::string& name, bool front, bool back) {
  registry.Add({name}, 1, 2, [=](ExprPool& pool, Exprs args) {
    if (name != "btrim") std::ranges::reverse(args);
    return CallWith(pool, name, {kString, kString}, kString,
                    WithDefault(pool, args, 2, " ", kString),
                    RowKernel<Text, Text, Text>([=](Text text, Text characters) {
                      return Strip(text, characters, front, back);
                    }));
  });
}

Text Substring(Text text, int64_t position, int64_t length) {
  const int64_t start =
      position > 0 ? position - 1 : (position < 0 ? CountCharacters(text) + position : 0);
  text.remove_prefix(SkipCharacters(text, start));
  return text.substr(0, SkipCharacters(text, length + std::min<int64_t>(start, 0)));
}

int64_t Locate(Text search, Text text, int64_t from) {
  if (from < 1) return 0;
  if (search.empty()) return 1;
  const size_t at = text.find(search, SkipCharacters(text, from - 1));
  return at == Text::npos ? 0 : CountCharacters(text.substr(0, at)) + 1;
}

Outcome<std::string> Pad(Text text, int64_t length, Text padding, bool front) {
  constexpr int64_t kLongest = 1 << 16;
  if (length > kLongest) return Failure{"padding to over 65,536 characters"};
  text = text.substr(0, SkipCharacters(text, length));
  std::string fill;
  for (int64_t missing = length - CountCharacters(text); missing > 0 && !padding.empty();) {
    fill += padding.substr(0, SkipCharacters(padding, missing));
    missing -= std::max<int64_t>(1, CountCharacters(padding));
  }
  return front ? Concat(fill, text) : Concat(text, fill);
}

std::string Reverse(Text text) {
  std::string reversed(text.size(), ' ');
  while (!text.empty()) {
    const size_t length = SkipCharacters(text, 1);
    text.copy(&reversed[text.size() - length], length);
    text.remove_prefix(length);
  }
  return reversed;
}

Outcome<Text> SplitPart(Text text, Text delimiter, int64_t part) {
  if (part == 0) return Failure{"part 0 (parts count from 1)"};
  std::vector<Text> parts;
  for (size_t at = 0; !delimiter.empty() && (at = text.find(delimiter)) != Text::npos;) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + delimiter.size());
  }
  parts.push_back(text);
  if (std::abs(part) > std::ssize(parts)) return Text();
  return parts[part > 0 ? part - 1 : std::ssize(parts) + part];
}

/// With a separator, null parts are left out; without one they make the result null.
const Expr* Concatenate(ExprPool& pool, Exprs args, bool separated) {
  for (const Expr*& arg : args) arg = Coerce(pool, arg, kString);
  const auto kernel = [separated](const Inputs& in) {
    return Produce<std::string>(separated ? in[0]->valid : AllValid(in), [&](int64_t row) {
      std::string result;
      Text separator;
      for (size_t i = separated ? 1 : 0; i < in.size(); ++i) {
        if (!in[i]->valid[row]) continue;
        result.append(separator).append(in[i]->at<Text>(row));
        if (separated) separator = in[0]->at<Text>(row);
      }
      return result;
    });
  };
  return pool.Call(separated ? "concat_ws" : "concat", kString, args, kernel,
                   separated ? Calling::kSeesNulls : Calling::kStrict);
}

void AddSearches(FunctionRegistry& registry) {
  const auto add_test = [&](std::string_view name, auto test) {
    registry.Add({name}, {kString, kString}, Kind::kBoolean, TotalKernel<bool, Text, Text>(test));
  };
  add_test("startswith", [](Text text, Text part) { return text.starts_with(part); });
  add_test("endswith", [](Text text, Text part) { return text.ends_with(part); });
  add_test("contains", [](Text text, Text part) { return text.find(part) != Text::npos; });
  registry.Add(
      {"instr"}, {kString, kString}, kInt,
      RowKernel<int64_t, Text, Text>([](Text text, Text part) { return Locate(part, text, 1); }));
  registry.Add({"locate", "position"}, 2, 3, [](ExprPool& pool, const Exprs& given) {
    Exprs args = WithDefault(pool, given, 3, int64_t{1}, kInt);
    const Expr* found = CallWith(pool, "locate", {kString, kString, kInt}, kInt, args,
                                 RowKernel<int64_t, Text, Text, int64_t>(Locate));
    // Spark gives 0, not NULL, for a NULL start.
    return Apply(pool, "nvl2", {args[2], found, pool.Literal(int64_t{0}, kInt)});
  });
}

}  // namespace

void AddStrings(FunctionRegistry& registry) {
  AddSearches(registry);
  registry.Add({"length", "len", "char_length", "character_length"}, 1, 1,
               [](ExprPool& pool, const Exprs& args) { return Length(pool, args, false); });
  registry.Add({"octet_length"}, 1, 1,
               [](ExprPool& pool, const Exprs& args) { return Length(pool, args, true); });
  registry.Add({"upper", "ucase"}, {kString}, kString, ChangeCase(true));
  registry.Add({"lower", "lcase"}, {kString}, kString, ChangeCase(false));
  AddTrim(registry, "trim", true, true);
  AddTrim(registry, "btrim", true, true);
  AddTrim(registry, "ltrim", true, false);
  AddTrim(registry, "rtrim", false, true);
  registry.Add({"substring", "substr"}, 2, 3, [](ExprPool& pool, const Exprs& args) {
    return CallWith(pool, "substring", {kString, kInt, kInt}, kString,
                    WithDefault(pool, args, 3, int64_t{INT32_MAX}, kInt),
                    RowKernel<Text, Text, int64_t, int64_t>(Substring));
  });
  registry.Add(
      {"left"}, {kString, kInt}, kString,
      RowKernel<Text, Text, int64_t>([](Text text, int64_t n) { return Substring(text, 1, n); }));
  registry.Add(
      {"right"}, {kString, kInt}, kString,
      RowKernel<Text, Text, int64_t>([](Text text, int64_t n) { return Substring(text, -n, n); }));
  registry.Add({"replace"}, 2, 3, [](ExprPool& pool, const Exprs& args) {
    return CallWith(pool, "replace", {kString, kString, kString}, kString,
                    WithDefault(pool, args, 3, "", kString),
                    RowKernel<std::string, Text, Text, Text>(ReplaceWithinLimit));
  });
  for (const bool front : {true, false}) {
    registry.Add({front ? "lpad" : "rpad"}, 2, 3, [front](ExprPool& pool, const Exprs& args) {
      const auto pad = [front](Text text, int64_t n, Text with) {
        return Pad(text, n, with, front);
      };
      return CallWith(pool, front ? "lpad" : "rpad", {kString, kInt, kString}, kString,
                      WithDefault(pool, args, 3, " ", kString),
                      RowKernel<std::string, Text, int64_t, Text>(pad));
    });
  }
  registry.Add({"reverse"}, {kString}, kString, RowKernel<std::string, Text>(Reverse));
  registry.Add({"split_part"}, {kString, kString, kInt}, kString,
               RowKernel<Text, Text, Text, int64_t>(SplitPart));
  registry.Add({"concat", "||"}, 1, kAnyNumber,
               [](ExprPool& pool, const Exprs& args) { return Concatenate(pool, args, false); });
  registry.Add({"concat_ws"}, 1, kAnyNumber,
               [](ExprPool& pool, const Exprs& args) { return Concatenate(pool, args, true); });
}

}  // namespace parshall
