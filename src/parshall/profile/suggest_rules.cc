#include "parshall/profile/suggest_rules.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "parshall/base/calendar.h"
#include "parshall/base/json_text.h"
#include "parshall/base/number.h"
#include "parshall/base/strings.h"
#include "parshall/base/utf8.h"
#include "parshall/expr/cells/text_shapes.h"
#include "parshall/expr/parse/lexer.h"

namespace parshall {
namespace {

/// Fewer values than this say little about the next ones.
constexpr int64_t kEnoughValues = 30;

/// Rounded away from zero to one digit: 347 gives 400.
std::optional<std::string> RoundedOut(double value) {
  const double size = std::abs(value);
  if (!(size < 1e300)) return std::nullopt;
  if (size < 1e-300) return value < 0 ? "-1" : "1";
  const auto exponent = static_cast<int>(std::floor(std::log10(size)));
  const auto digit = static_cast<int>(std::ceil(size / std::pow(10.0, exponent) - 1e-9));
  const int signed_digit = value < 0 ? -digit : digit;
  if (std::abs(exponent) < 20) return FormatDecimal(signed_digit, -exponent);
  return Concat(std::to_string(signed_digit), ".0e", exponent < 0 ? "" : "+",
                std::to_string(exponent));
}

double Share(int64_t part, int64_t whole) {
  return static_cast<double>(part) / static_cast<double>(whole);
}

std::string JsonList(const std::vector<std::string>& items) {
  return Concat("[", Join(items, ", "), "]");
}

/// Whether a suite file can hold it as it is.
bool IsWritable(std::string_view text) { return FindInvalidUtf8(text) == std::string_view::npos; }

/// `id`, `order_id`, `Order No` and `orderId`, but not `paid`.
bool IsNamedAsId(const std::string& name) {
  const std::string lower = Lower(name);
  return std::ranges::any_of(std::array{"id", "key", "uuid", "guid", "no", "nr", "number"},
                             [&](std::string_view word) {
                               if (!lower.ends_with(word)) return false;
                               const size_t at = name.size() - word.size();
                               return at == 0 || !IsLetter(name[at - 1]) ||
                                      (name[at] != lower[at] && name[at - 1] == lower[at - 1]);
                             });
}

bool HasYear(std::string_view text) {
  return !std::ranges::search_n(text, 4, true, {}, IsDigit).empty();
}

std::string InSql(const std::vector<std::string>& path) {
  std::vector<std::string> parts;
  for (const std::string& name : path) {
    // Always quoted, as a plain name may be a keyword.
    const std::string quoted = QuoteName(name);
    parts.push_back(quoted.starts_with('`') ? quoted : Concat("`", name, "`"));
  }
  return Join(parts, ".");
}

std::optional<int64_t> YearOf(const Value& value) {
  if (const auto* date = std::get_if<Date>(&value)) return ToCivil(date->days_since_epoch).year;
  if (const auto* time = std::get_if<Timestamp>(&value)) {
    return ToCivil(FloorDiv(time->micros_since_epoch, kMicrosPerDay)).year;
  }
  return std::nullopt;
}

class ColumnRules {
 public:
  /// `parent` is the struct that it is a field of, or null.
  ColumnRules(const ColumnProfile& column, const ColumnProfile* parent, bool is_first,
              Timestamp now)
      : column_(column), parent_(parent), is_first_(is_first), now_(now) {}

  Section Suggest() && {
    if (column_.count > 0) {
      Nulls();
      Unique();
      if (column_.guessed) Parses();
      if (column_.mean) NumberRange();
      if (YearOf(column_.min)) DateRange();
      if (column_.type == "string") Strings();
    }
    return {Heading(), std::move(checks_)};
  }

 private:
  using Settings = std::vector<std::pair<std::string, std::string>>;

  SuggestedCheck& Add(std::string name, Settings settings = {}, std::string remark = {}) {
    settings.emplace(settings.begin(), "column", JsonString(column_.name));
    return checks_.emplace_back(std::move(name), std::move(settings), std::move(remark),
                                column_.guessed ? Confidence::kLikely : Confidence::kCertain);
  }

  std::string Heading() const {
    std::vector<std::string> facts = {column_.type};
    if (column_.count == 0) facts.emplace_back("no values to learn from");
    if (column_.nulls > 0 && column_.count > 0) facts.push_back(Counted(column_.nulls, "null"));
    if (column_.distinct > 0) {
      facts.push_back(
          Concat(column_.estimated ? "about " : "", Counted(*column_.distinct, "distinct value")));
    }
    if (column_.mean || YearOf(column_.min)) {
      facts.push_back(Concat("from ", ToString(column_.min), " to ", ToString(column_.max)));
    }
    return Concat(Quoted(column_.name), ": ", Join(facts, ", "));
  }

  bool IsWhole() const { return column_.type.ends_with("int") || column_.type.ends_with(",0)"); }
  /// Six times a sketch's standard error is allowed for.
  bool SeemsUnique() const {
    return column_.distinct && column_.count >= kEnoughValues &&
           Share(*column_.distinct, column_.count) >= (column_.estimated ? 0.95 : 1);
  }
  bool IsId() const { return IsNamedAsId(column_.path.back()) && (IsWhole() || column_.lengths); }

  /// The cells that fail a check on their value.
  int64_t Unfit() const { return column_.misfits + column_.placeholders; }
  /// For cells that do not fit: twice their share, and more where they are too few to tell it.
  std::string UnfitTolerance() const {
    return *RoundedOut(std::min(0.9, Share(2 * Unfit() + 3, column_.count + column_.placeholders)));
  }

  void Nulls() {
    const auto is_placeholder = [](const ColumnProfile::Frequent& entry) {
      const auto* text = std::get_if<std::string>(&entry.value);
      return text != nullptr && IsPlaceholder(*text);
    };
    // Nothing says whether these are missing.
    if (column_.guessed &&
        column_.distinct == std::ranges::count_if(column_.frequent, is_placeholder))
      return;
    if (column_.nulls == 0) return static_cast<void>(Add("not_null"));
    if (parent_ != nullptr && parent_->count == column_.count) {
      Add("not_null", {{"where", JsonString(InSql(parent_->path) + " IS NOT NULL")}});
      return;
    }
    const int64_t rows = column_.count + column_.nulls;
    const double share = Share(column_.count, rows);
    const double noise = std::sqrt(share * (1 - share) / static_cast<double>(rows));
    const double least = share - std::min(share, 1 - share) / 2 - 3 * noise - 0.01;
    if (least < 0.01) return;
    Add("completeness", {{"min", FormatDecimal(static_cast<int64_t>(100 * least), 2)}});
  }

  void Unique() {
    // Measurements and free text may all differ today by chance.
    const bool codes = column_.type == "string" && !column_.pattern.empty();
    const bool serial =
        IsWhole() && column_.mean &&
        *ToDouble(column_.max) - *ToDouble(column_.min) < 2 * static_cast<double>(column_.count);
    const bool all_differ = !column_.estimated && column_.distinct == column_.count;
    const bool named = IsId() && (SeemsUnique() || (all_differ && column_.count > 1));
    if (!named && !((codes || serial) && SeemsUnique() && column_.nulls == 0)) return;
    SuggestedCheck& check = Add("unique");
    if (column_.estimated) check.confidence = Confidence::kPossible;
    if (column_.estimated || serial || is_first_) return;
    check.settings.emplace_back("severity", JsonString("warning"));
    check.remark = "Only a warning, as so few values may all differ by chance.";
  }

  void Parses() {
    if (!column_.mean && !YearOf(column_.min) && column_.type != "boolean") return;
    // A measurement that is whole today may have a fraction tomorrow.
    const std::string type = column_.mean && !IsId() ? "double" : column_.type;
    SuggestedCheck& check = Add("parses_as", {{"type", JsonString(type)}});
    if (Unfit() == 0) return;
    std::vector<std::string> examples;
    examples.reserve(column_.misfit_examples.size());
    for (const std::string& cell : column_.misfit_examples) examples.push_back(Quoted(cell));
    check.settings.emplace_back("tolerance", UnfitTolerance());
    check.remark = Concat("It allows for ", Counted(Unfit(), "cell"), " of another kind",
                          examples.empty() ? "" : ", such as ", Join(examples, " and "), ".");
  }

  void NumberRange() {
    const double least = *ToDouble(column_.min);
    const double most = *ToDouble(column_.max);
    // The next extreme of a long tail may be many times the last.
    const auto room = [&](double extreme) {
      const bool tail = std::abs(extreme - *column_.mean) >
                        5 * std::max(std::abs(*column_.mean), column_.stddev.value_or(0));
      return tail || column_.count < kEnoughValues ? 10 : 2;
    };
    std::optional<std::string> min = least >= 0 ? "0" : RoundedOut(least * room(least));
    std::optional<std::string> max = most <= 0 ? "0" : RoundedOut(most * room(most));
    const bool shares = least >= 0 && most > 0.5 && most <= 1 &&
                        ExactNumber::Parse(ToString(column_.max)) <= ExactNumber::OfDecimal(1, 0) &&
                        column_.count >= kEnoughValues;
    if (shares && (!IsWhole() || *column_.mean > 0.2)) max = "1";
    const bool grows = IsId() || std::ranges::count(checks_, "unique", &SuggestedCheck::name) > 0;
    if (grows || (least == 0 && most == 0)) max.reset();
    if (grows && least < 0) min.reset();
    if (!min && !max) return;
    SuggestedCheck& check = Add("between");
    if (min) check.settings.emplace_back("min", *min);
    if (max) check.settings.emplace_back("max", *max);
    if (Unfit() + column_.nans + column_.infinities == 0) return;
    // With a tolerance in its place, a few values out of range would go unseen.
    const std::string name = InSql(column_.path);
    const std::string where = column_.guessed
                                  ? Concat("TRY_CAST(", name, " AS DECIMAL(38,0)) IS NOT NULL")
                                  : Concat("abs(", name, ") < CAST('Infinity' AS DOUBLE)");
    check.settings.emplace_back("where", JsonString(where));
    check.remark = "It looks at finite numbers only, as the data has other values too.";
  }

  void DateRange() {
    constexpr int64_t kSpareYears = 10;
    const int64_t first = *YearOf(column_.min);
    const int64_t last = *YearOf(column_.max);
    const int64_t low = first - std::max(kSpareYears, (last - first) / 2);
    const int64_t high = std::max(last, *YearOf(now_)) + kSpareYears;
    Settings settings;
    if (low > 0 && low <= 9999)
      settings.emplace_back("min", JsonString(ZeroPadded(low, 4) + "-01-01"));
    if (high <= 9999) settings.emplace_back("max", JsonString(ZeroPadded(high, 4) + "-12-31"));
    if (settings.empty()) return;
    if (Unfit() > 0) settings.emplace_back("tolerance", UnfitTolerance());
    Add("between", std::move(settings));
  }

  /// All the values as JSON, if they are few and seem to come from a fixed list.
  std::optional<std::string> Categories() const {
    constexpr int64_t kLongest = 100;
    constexpr int64_t kRowsForEach = 5;
    if (column_.estimated || column_.distinct != std::ssize(column_.frequent) || IsId() ||
        column_.count < kRowsForEach * *column_.distinct || column_.lengths->max > kLongest) {
      return std::nullopt;
    }
    std::vector<std::string> texts;
    for (const auto& [value, count] : column_.frequent) {
      const std::string& text = texts.emplace_back(ToString(value));
      // With a year in it, it may name a period or a batch, and tomorrow's will be another.
      if (!IsWritable(text) || text.ends_with("…") || HasYear(text)) return std::nullopt;
    }
    std::ranges::sort(texts);
    std::ranges::transform(texts, texts.begin(), JsonString);
    return JsonList(texts);
  }

  void Strings() {
    constexpr int64_t kLongestFixedList = 20;
    const std::optional<std::string> values = Categories();
    // A set would fail the placeholders, which are no values to learn from.
    if (!values || column_.placeholders > 0) return Shape();
    const Settings set = {{"values", *values}};
    const Settings warning = {set[0], {"severity", JsonString("warning")}};
    const auto& [rarest, times] = column_.frequent.back();
    if (column_.distinct == 1 || column_.distinct > kLongestFixedList) {
      if (times > 2) Add("in_set", warning, "Only a warning, as other data may have more values.");
      return Shape();
    }
    if (times > 2) {
      const std::string remark = Concat(Quoted(ToString(rarest)), " is in just ",
                                        Counted(times, "row"), ". Take it out if it is a fault.");
      return static_cast<void>(
          Add("in_set", set, Share(times, column_.count) < 0.001 ? remark : ""));
    }
    const double unseen = std::min(0.5, Share(*column_.distinct, column_.count) + 0.01);
    Add("in_set", warning,
        Concat(Quoted(ToString(rarest)), " is in just ", Counted(times, "row"),
               ", so there may be more values: a few are a warning, and many a failure."));
    Add("in_set", {set[0], {"tolerance", *RoundedOut(unseen)}});
  }

  void Shape() {
    const ColumnProfile::Lengths& lengths = *column_.lengths;
    const bool enough = column_.distinct >= kEnoughValues;
    // A number that counts up gets longer, unless it is padded with zeros.
    if (enough && lengths.min == lengths.max && (!IsId() || lengths.max >= 16)) {
      Add("length", {{"min", std::to_string(lengths.min)}, {"max", std::to_string(lengths.max)}});
    } else {
      const double most =
          static_cast<double>(lengths.max) * (column_.count < kEnoughValues ? 10 : 3);
      Add("length", {{"min", lengths.min > 0 ? "1" : "0"},
                     {"max", *RoundedOut(std::max(most, enough ? 20.0 : 50.0))}});
    }
    if (enough && !column_.pattern.empty())
      Add("matches", {{"pattern", JsonString(column_.pattern)}});
  }

  const ColumnProfile& column_;
  const ColumnProfile* parent_;
  bool is_first_;
  Timestamp now_;
  std::vector<SuggestedCheck> checks_;
};

Section TableRules(const Profile& profile, const std::vector<const ColumnProfile*>& columns) {
  Section section{.heading = "The table"};
  section.checks.push_back({"row_count", {{"min", profile.rows > 0 ? "1" : "0"}}});
  if (profile.rows >= 100) {
    const std::string rows = std::to_string(profile.rows);
    const std::string tenth = rows[0] + std::string(rows.size() - 2, '0');
    section.checks.push_back({"row_count", {{"min", tenth}, {"severity", JsonString("warning")}}});
  }
  std::vector<std::string> names;
  std::vector<std::string> types;
  for (const ColumnProfile* column : columns) {
    if (column->path.size() > 1) continue;
    const bool has_name =
        column->type != "void" && column->type != "other" && !column->type.starts_with("interval");
    // YAML takes no key of over 1,024 characters.
    const bool typed = !column->guessed && has_name && JsonString(column->name).size() < 1000;
    if (typed) types.push_back(Concat(JsonString(column->name), ": ", JsonString(column->type)));
    if (!typed) names.push_back(JsonString(column->name));
  }
  if (!types.empty()) {
    const std::string mapping = Concat("{", Join(types, ", "), "}");
    section.checks.push_back({"schema", {{"strict", "false"}, {"columns", mapping}}});
  }
  if (!names.empty()) section.checks.push_back({"has_columns", {{"columns", JsonList(names)}}});
  return section;
}

}  // namespace

std::vector<Section> SuggestChecks(const Profile& profile, Timestamp now) {
  std::map<std::string_view, int> uses;
  for (const ColumnProfile& column : profile.columns) ++uses[column.name];
  std::map<std::vector<std::string>, const ColumnProfile*> by_path;
  std::vector<const ColumnProfile*> columns;
  std::vector<Section> sections(1);
  for (const ColumnProfile& column : profile.columns) {
    if (column.path.empty()) continue;
    const auto parent = by_path.find({column.path.begin(), column.path.end() - 1});
    if (column.path.size() > 1 && parent == by_path.end()) continue;
    if (uses[column.name] > 1 || column.path.back().empty() || !IsWritable(column.name)) {
      sections.push_back({Quoted(column.name) + ": no checks, as the name does not tell it apart"});
      continue;
    }
    const ColumnProfile* inside = parent == by_path.end() ? nullptr : parent->second;
    sections.push_back(ColumnRules(column, inside, columns.empty(), now).Suggest());
    columns.push_back(&column);
    // A cell that is no object would fail the checks of every field.
    if (column.misfits == 0) by_path[column.path] = &column;
  }
  sections[0] = TableRules(profile, columns);
  return sections;
}

}  // namespace parshall
