#include "parshall/expr/cells/cells.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "parshall/base/calendar.h"
#include "parshall/base/strings.h"
#include "parshall/expr/cells/number_marks.h"
#include "parshall/expr/cells/respelled.h"
#include "parshall/expr/cells/text_shapes.h"

namespace parshall {
namespace {

constexpr std::string_view kCellsOp = "cells";

/// The nodes that leave placeholders out, or may come to. A test for null needs no decoded text and
/// a key does, so kept state tells the two apart.
struct PlaceholderOps {
  std::string_view without;
  std::string_view undecided;
};
constexpr PlaceholderOps kPresenceOps{"without placeholders", "cells that are present"};
constexpr PlaceholderOps kKeyOps{"keys without placeholders", "cells that are keys"};

std::optional<bool> ParseBoolean(Text cell) {
  cell = Trim(cell);
  if (EqualsIgnoreCase(cell, "true")) return true;
  if (EqualsIgnoreCase(cell, "false")) return false;
  return std::nullopt;
}

Type NumberType(const CellCounts& cells) {
  if (cells[CellShape::kFraction] > 0) return Kind::kDouble;
  return cells[CellShape::kLongInteger] > 0 ? Type::Decimal(kMaxDigits, 0) : Kind::kBigInt;
}

/// The user did not choose the double, so an integer must not be rounded to one in silence.
Outcome<double> ParseGuessedDouble(Text cell) {
  const std::optional<double> value = ParseDouble(cell);
  if (value && std::abs(*value) >= 0x1p53 && cell.find_first_of(".eEiI") == Text::npos &&
      ExactNumber::Parse(cell) != ExactNumber::OfDouble(*value)) {
    return Failure{"an integer too long for a column of fractions (CAST it to DECIMAL or DOUBLE)"};
  }
  return {value, kNotANumber};
}

/// A column's text as its source gives it for values.
const Expr* AsRead(const Expr* text) {
  text = BeforeMarks(text);
  return HasBothSpellings(text) ? text->args[0] : text;
}

const Expr* Undecoded(const Expr* expr) { return expr->op == kDecodeOp ? expr->args[0] : expr; }

Vector PlaceholdersAsNulls(const Inputs& in) {
  Vector out = SameValues(in);
  in[0]->valid.ForEach([&](int64_t row) {
    if (IsPlaceholder(in[0]->at<Text>(row))) out.valid.Clear(row);
  });
  return out;
}

/// A number is there even if its marks read both ways.
Vector PresentCells(const Inputs& in) {
  Vector out = SameValues(in);
  for (const Fault& fault : in[0]->faults) {
    if (fault.misfit) {
      out.faults.push_back(fault);
    } else {
      out.valid |= fault.rows;
    }
  }
  return out;
}

/// `text` is some spelling of `column`.
const Expr* WithoutPlaceholders(ExprPool& pool, const Expr* text, const Expr* column,
                                const PlaceholderOps& ops) {
  const Type& type = column->type;
  if (!IsCells(column) || type.is_opaque()) return text;
  if (!type.is(Kind::kString) || type.stands_for_values)
    return pool.Call(std::string(ops.without), Kind::kString, {text}, PlaceholdersAsNulls);
  // What JSON has in quotes is text until it reads as something else.
  if (!column->provisional || type.codes) return text;
  // The plan must see that later rows decide whether its placeholders are missing.
  return pool.Add({.op = std::string(ops.undecided),
                   .type = Kind::kString,
                   .args = {Written(column)},
                   .kernel = PresentCells,
                   .calling = Calling::kLazy,
                   .provisional = true});
}

}  // namespace

CellShape ShapeOf(Text cell) {
  cell = Trim(cell);
  const Text digits = cell.substr(cell.starts_with('-') || cell.starts_with('+') ? 1 : 0);
  if (!digits.empty() && digits.size() <= kMaxDigits && std::ranges::all_of(digits, IsDigit)) {
    if (digits.size() > 18 && !ParseInteger(cell)) return CellShape::kLongInteger;
    return digits.size() > 1 && digits[0] == '0' ? CellShape::kPaddedInteger : CellShape::kInteger;
  }
  if (ParseDouble(cell)) return CellShape::kFraction;
  if (ParseDate(cell, DateSyntax::kStrict)) return CellShape::kDate;
  if (ParseTimestamp(cell, DateSyntax::kStrict)) return CellShape::kTimestamp;
  if (ParseBoolean(cell)) return CellShape::kBoolean;
  return IsPlaceholder(cell) ? CellShape::kPlaceholder : CellShape::kText;
}

bool IsDateOrTimestamp(Text cell) {
  const CellShape shape = ShapeOf(cell);
  return shape == CellShape::kDate || shape == CellShape::kTimestamp;
}

bool IsCode(Text cell) {
  cell = Trim(cell);
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  const bool padded = cell.size() > 1 && cell[0] == '0' && IsDigit(cell[1]);
  const bool bare_exponent =
      cell.find_first_of("eE") != Text::npos && cell.find_first_of(".+-") == Text::npos;
  return (padded || bare_exponent) && ParseDouble(cell);
}

bool IsPlaceholder(Text cell) {
  cell = Trim(cell);
  if (cell.size() > 6 || (!cell.empty() && IsDigit(cell.back()))) return false;
  constexpr std::array<Text, 17> kWords = {"",    "-",    "--",     "–",    "—",    "?",
                                           ".",   "na",   "n/a",    "n.a.", "#n/a", "<na>",
                                           "nat", "null", "(null)", "none", "\\N"};
  return std::ranges::any_of(kWords, [&](Text word) { return EqualsIgnoreCase(cell, word); });
}

CellCounts& CellCounts::operator+=(const CellCounts& other) {
  std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
  return *this;
}

int64_t CellCounts::numbers() const {
  using enum CellShape;
  return (*this)[kInteger] + (*this)[kLongInteger] + (*this)[kPaddedInteger] + (*this)[kFraction];
}

int64_t CellCounts::total() const {
  return std::accumulate(counts.begin(), counts.end(), int64_t{0});
}

Type CellCounts::Likeliest() const {
  using enum CellShape;
  const int64_t votes = total() - (*this)[kPlaceholder];
  if (votes == 0) return Kind::kNull;
  if (2 * numbers() >= votes) return NumberType(*this);
  if (2 * (*this)[kBoolean] > votes) return Kind::kBoolean;
  if (2 * ((*this)[kDate] + (*this)[kTimestamp]) < votes) return Kind::kString;
  return (*this)[kTimestamp] > 0 ? Kind::kTimestamp : Kind::kDate;
}

Type CellCounts::Unanimous() const {
  using enum CellShape;
  const int64_t most = std::max({numbers() - (*this)[kPaddedInteger], (*this)[kBoolean],
                                 (*this)[kDate] + (*this)[kTimestamp]});
  return most == total() && most > 0 ? Likeliest() : Kind::kString;
}

Type CellCounts::Fitting() const {
  CellCounts values = *this;
  values.counts[static_cast<size_t>(CellShape::kPlaceholder)] = 0;
  return values.Unanimous();
}

Type CellCounts::Widen(const Type& guess) const {
  if (guess.is(Kind::kDate)) {
    return (*this)[CellShape::kTimestamp] > 0 ? Kind::kTimestamp : Kind::kDate;
  }
  if (guess.is(Kind::kDecimal) && (*this)[CellShape::kFraction] == 0) return guess;
  if (guess.is_number()) return NumberType(*this);
  return Likeliest().is(Kind::kNull) ? Kind::kString : Likeliest();
}

std::vector<Type> LikelyWidenings(const Type& guess) {
  if (guess.is(Kind::kDate)) return {guess, Kind::kTimestamp};
  if (guess.is_number()) return {guess, Kind::kDouble};
  return {Kind::kString, Kind::kBigInt, Kind::kDouble};
}

Kernel CellKernel(const Type& type) {
  switch (type.kind) {
    case Kind::kBoolean:
      return RowKernel<bool, Text>(
          [](Text cell) { return Outcome<bool>(ParseBoolean(cell), {"not true or false", true}); });
    case Kind::kBigInt:
      return RowKernel<int64_t, Text>(
          [](Text cell) { return Outcome<int64_t>(ParseInteger(cell), kNotANumber); });
    case Kind::kDouble:
      return RowKernel<double, Text>(
          [](Text cell) { return Outcome<double>(ParseDouble(cell), kNotANumber); });
    case Kind::kDecimal:
      return RowKernel<Int128, Text>([type](Text cell) -> Outcome<Int128> {
        const std::optional<ExactNumber> number = ExactNumber::Parse(cell);
        if (!number) return kNotANumber;
        const Int128 unscaled = number->Scaled(type.scale, Rounding::kHalfUp);
        return FitsDigits(unscaled, type.precision) ? Outcome<Int128>(unscaled) : kOverflow;
      });
    case Kind::kDate:
      return RowKernel<int64_t, Text>([](Text cell) -> Outcome<int64_t> {
        // As of any timestamp, the day is that in UTC.
        const auto time =
            cell.size() > 10 ? ParseTimestamp(cell, DateSyntax::kStrict) : std::nullopt;
        if (time) return FloorDiv(*time, kMicrosPerDay);
        return {ParseDate(cell, DateSyntax::kStrict), {"not a date of the form yyyy-mm-dd", true}};
      });
    case Kind::kTimestamp:
      return RowKernel<int64_t, Text>([](Text cell) -> Outcome<int64_t> {
        return {ParseTimestamp(cell, DateSyntax::kStrict),
                {"not a timestamp of the form yyyy-mm-dd hh:mm:ss", true}};
      });
    default:
      return SameValues;
  }
}

Vector FittingValues(const Vector& cells, const Type& type, OpenMarks marks) {
  if (type.is(Kind::kString)) return SameValues({&cells});
  const Vector plain = ReadMarks(cells, marks);
  const Vector present = PlaceholdersAsNulls({&plain});
  Vector values = CellKernel(type)({&present});
  values.Inherit(plain, Bits(values.size(), true));
  return values;
}

const Expr* ParseCells(ExprPool& pool, const Expr* text, const Type& guess,
                       const Widenings& widenings) {
  // A type that the suite declares has its Arrow type, and does not widen.
  const bool provisional =
      !guess.stored && (guess.is(Kind::kNull) || guess.is_exact_number() || guess.is(Kind::kDate));
  const auto settled = widenings.find(text->fingerprint);
  Type type = guess.is(Kind::kNull) ? Kind::kString : guess;
  if (settled != widenings.end()) type = settled->second;
  type.guessed = type.respelled = false;
  type.marks = guess.marks;
  type.codes = guess.codes;
  type.nanos = guess.nanos;
  type.stands_for_values = guess.stands_for_values;
  type.doubt = guess.doubt;
  type.stored = nullptr;
  return pool.Add({.op = Concat(kCellsOp, " as guessed"),
                   .type = type,
                   .args = {text},
                   .kernel = type.is(Kind::kDouble) ? RowKernel<double, Text>(ParseGuessedDouble)
                                                    : CellKernel(type),
                   .provisional = provisional});
}

std::optional<const Expr*> ReparseCells(ExprPool& pool, const Expr* cells, const Type& type) {
  const bool readable = type.is(Kind::kDouble) || type.is(Kind::kDecimal) || type.is_datetime();
  if (!IsCells(cells) || !readable) return std::nullopt;
  return pool.Add({.op = std::string(kCellsOp),
                   .type = type,
                   .args = {Written(cells)},
                   .kernel = CellKernel(type)});
}

bool IsCells(const Expr* expr) { return expr->op.starts_with(kCellsOp); }

const Expr* Written(const Expr* expr) { return IsCells(expr) ? expr->args[0] : expr; }

const Expr* WrittenAsKey(const Expr* expr) {
  return expr->type.marks == OpenMarks::kEither ? BeforeMarks(Written(expr)) : Written(expr);
}

Exprs PreferWritten(Exprs values) {
  const bool against_text = std::ranges::any_of(values, [](const Expr* value) {
    return value->type.is(Kind::kString) && !value->provisional;
  });
  const bool all_have_text = std::ranges::all_of(values, [](const Expr* value) {
    return value->type.is(Kind::kString) || value->type.is(Kind::kNull) ||
           (IsCells(value) && (value->type.is_number() || value->type.is(Kind::kBoolean)));
  });
  if (against_text && all_have_text) std::ranges::transform(values, values.begin(), AsInFile);
  return values;
}

const Expr* Presence(ExprPool& pool, const Expr* expr) {
  return Undecoded(WithoutPlaceholders(pool, AsRead(Written(expr)), expr, kPresenceOps));
}

const Expr* PresentKey(ExprPool& pool, const Expr* column) {
  return WithoutPlaceholders(pool, WrittenAsKey(column), column, kKeyOps);
}

bool IsUndecidedPresence(const Expr* expr) { return expr->op == kPresenceOps.undecided; }

const Expr* KeepingPlaceholders(const Expr* expr) {
  if (expr->op == kPresenceOps.without) return Undecoded(expr->args[0]);
  return expr->op == kKeyOps.without ? expr->args[0] : Plainer(expr);
}

const Expr* Plainer(const Expr* expr) {
  if (IsUndecidedPresence(expr)) return Undecoded(AsRead(expr->args[0]));
  if (expr->op == kKeyOps.undecided) return expr->args[0];
  return BeforeOrderable(AsRead(expr));
}

}  // namespace parshall
