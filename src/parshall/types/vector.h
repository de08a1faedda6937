#pragma once

#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "parshall/base/bits.h"
#include "parshall/base/number.h"
#include "parshall/base/value.h"
#include "parshall/types/type.h"

namespace parshall {

struct Expr;
using Text = std::string_view;

/// Rows that have no value because evaluating them went wrong. A fault travels with the values and
/// is raised only if its row is used, so what `where` or CASE excludes raises nothing.
struct Fault {
  Bits rows;
  const char* reason = "";
  /// A text cell that does not fit its type. It fails a row check; other faults are errors.
  bool is_parse_error = false;
  const Expr* origin = nullptr;
};

/// One expression's values over one batch.
struct Vector {
  Vector() = default;
  explicit Vector(Bits valid_rows) : valid(std::move(valid_rows)) {}

  /// False for nulls and for faults.
  Bits valid;
  /// Layout::kBits. Only meaningful where valid.
  Bits truth;
  /// The other layouts. Text is readable in every row, valid or not.
  const void* values = nullptr;
  /// In place of values: row i holds entry codes[i]. Every code is in range.
  std::shared_ptr<const Vector> dictionary;
  const int32_t* codes = nullptr;
  /// In place of values: a column that is nested or not yet decoded.
  std::shared_ptr<arrow::ArrayData> array;
  std::vector<Fault> faults;
  /// Keeps alive whatever the pointers above, and any text, refer to.
  std::vector<std::shared_ptr<const void>> owners;

  int64_t size() const { return valid.size(); }
  template <class T>
  const T* data() const {
    return static_cast<const T*>(values);
  }
  template <class T>
  T at(int64_t row) const {
    if constexpr (std::is_same_v<T, bool>) {
      return truth[row];
    } else {
      return data<T>()[row];
    }
  }
  Bits True() const { return truth & valid; }
  Bits False() const { return valid - truth; }
  Bits Faulted() const;
  /// Null, and not for a fault.
  Bits Null() const { return ~(valid | Faulted()); }

  /// Uninitialised room for the values.
  template <class T>
  T* Allocate() {
    void* room = Reserve(size() * static_cast<int64_t>(sizeof(T)));
    values = room;
    return static_cast<T*>(room);
  }
  /// Uninitialised memory that lives as long as this vector.
  void* Reserve(int64_t bytes);
  /// A copy that lives as long as this vector.
  Text Keep(Text text);
  /// Makes a row invalid for a reason, which must be a string literal.
  void Fail(int64_t row, const char* reason, bool is_parse_error);
  /// Takes over the faults of `other` that lie in `rows`.
  void Inherit(const Vector& other, const Bits& rows);

 private:
  std::span<char> spare_;
};

using VectorPtr = std::shared_ptr<const Vector>;

/// Calls `visit` with a zero of the C++ type that holds the layout.
template <class Visit>
decltype(auto) WithLayout(Layout layout, Visit visit) {
  switch (layout) {
    case Layout::kInt64:
      return visit(int64_t{});
    case Layout::kInt128:
      return visit(Int128{});
    case Layout::kDouble:
      return visit(double{});
    case Layout::kText:
      return visit(Text{});
    default:
      return visit(bool{});
  }
}

/// Spark's order, in which NaN equals itself and is the highest double.
template <class T>
bool Less(const T& a, const T& b) {
  if constexpr (std::is_same_v<T, double>) {
    return a < b || (std::isnan(b) && !std::isnan(a));
  } else {
    return a < b;
  }
}

/// One value by its layout. A Type says what it means.
using Scalar = std::variant<std::monostate, bool, int64_t, Int128, double, std::string>;

/// What a Scalar holds for a layout's type.
template <class T>
using Owned = std::conditional_t<std::is_same_v<T, Text>, std::string, T>;

inline bool IsNull(const Scalar& scalar) { return std::holds_alternative<std::monostate>(scalar); }
Scalar ScalarAt(const Vector& vector, const Type& type, int64_t row);
Vector Repeat(const Scalar& scalar, const Type& type, int64_t size);
Value ToValue(const Scalar& scalar, const Type& type);
/// A value for a message, in which text is quoted.
std::string Display(const Scalar& scalar, const Type& type);

/// The texts as one, if they lie end to end as a column's do. Otherwise it is empty.
Text EndToEnd(const Vector& vector);

/// Looks up each row's bit among a dictionary's.
Bits Gather(const Bits& entries, const int32_t* codes, int64_t size);
/// A dictionary vector's values, one for each row.
Vector Flatten(const VectorPtr& encoded, Layout layout);

}  // namespace parshall
