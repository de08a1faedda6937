#pragma once

// Arrow arrays as the C++ types that users' functions take and give. Not part of the API.

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "parshall/base/arrow_fwd.h"
#include "parshall/base/export.h"
#include "parshall/base/value.h"

namespace parshall::internal {

enum class ColumnKind : uint8_t { kBoolean, kBigInt, kDouble, kString, kDate, kTimestamp };

template <class T>
struct Nullable : std::false_type {
  using Plain = T;
};
template <class T>
struct Nullable<std::optional<T>> : std::true_type {
  using Plain = T;
};

template <class T, class... Any>
concept OneOf = (std::same_as<T, Any> || ...);

/// What an argument or a result can be, by itself or in a std::optional.
template <class T>
concept ColumnValue = OneOf<typename Nullable<T>::Plain, bool, int64_t, double, std::string,
                            std::string_view, Date, Timestamp>;

template <ColumnValue T>
constexpr ColumnKind KindOf() {
  using Plain = typename Nullable<T>::Plain;
  if (std::is_same_v<Plain, bool>) return ColumnKind::kBoolean;
  if (std::is_same_v<Plain, int64_t>) return ColumnKind::kBigInt;
  if (std::is_same_v<Plain, double>) return ColumnKind::kDouble;
  if (std::is_same_v<Plain, Date>) return ColumnKind::kDate;
  return std::is_same_v<Plain, Timestamp> ? ColumnKind::kTimestamp : ColumnKind::kString;
}

PARSHALL_EXPORT ArrowTypePtr ArrowTypeOf(ColumnKind kind);

/// An array whose type is ArrowTypeOf some kind.
struct PARSHALL_EXPORT ColumnView {
  explicit ColumnView(const arrow::ArrayData& array);

  bool Bit(const uint8_t* bitmap, int64_t row) const {
    return ((bitmap[(offset + row) >> 3] >> ((offset + row) & 7)) & 1) != 0;
  }
  bool Has(int64_t row) const { return validity == nullptr || Bit(validity, row); }

  template <class T>
  T At(int64_t row) const {
    if constexpr (Nullable<T>::value) {
      return Has(row) ? T(At<typename T::value_type>(row)) : T();
    } else if constexpr (std::is_same_v<T, bool>) {
      return Bit(static_cast<const uint8_t*>(values), row);
    } else if constexpr (KindOf<T>() == ColumnKind::kString) {
      const int32_t* ends = static_cast<const int32_t*>(values) + offset + row;
      return T(text + ends[0], static_cast<size_t>(ends[1] - ends[0]));
    } else {
      using Stored = std::conditional_t<std::is_same_v<T, Date>, int32_t,
                                        std::conditional_t<std::is_same_v<T, double>, T, int64_t>>;
      return T{static_cast<const Stored*>(values)[offset + row]};
    }
  }

  /// Null if no row is null.
  const uint8_t* validity = nullptr;
  int64_t offset = 0;
  const void* values = nullptr;
  const char* text = "";
};

template <class... Parameters>
struct Arguments {
  static constexpr bool kSupported = (ColumnValue<Parameters> && ...);

  static std::vector<ArrowTypePtr> Types() { return {ArrowTypeOf(KindOf<Parameters>())...}; }

  /// Calls `visit(row, values...)`, except for a row with a null where no std::optional takes it.
  template <class Visit>
  static void ForEach(const Arrays& arrays, int64_t rows, Visit visit) {
    [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      Loop(rows, visit, ColumnView(*arrays[kIndex])...);
    }(std::index_sequence_for<Parameters...>());
  }

 private:
  template <class Visit, class... Views>
  static void Loop(int64_t rows, Visit& visit, const Views... views) {
    if (((views.validity == nullptr) && ...)) {
      for (int64_t row = 0; row < rows; ++row) visit(row, views.template At<Parameters>(row)...);
      return;
    }
    for (int64_t row = 0; row < rows; ++row) {
      if (((Nullable<Parameters>::value || views.Has(row)) && ...)) {
        visit(row, views.template At<Parameters>(row)...);
      }
    }
  }
};

/// The values of a new array. All rows start as null, and they are set in ascending order.
class PARSHALL_EXPORT ColumnWriter {
 public:
  ColumnWriter(ColumnKind kind, int64_t rows);

  template <ColumnValue T>
  void Set(int64_t row, const T& value) {
    if constexpr (Nullable<T>::value) {
      if (value) Set(row, *value);
    } else {
      present_[row] = Flag::kSet;
      if constexpr (KindOf<T>() == ColumnKind::kString) {
        text_ += value;
        Store<int64_t>(row, static_cast<int64_t>(value.size()));
      } else if constexpr (std::is_same_v<T, Date>) {
        Store<int64_t>(row, value.days_since_epoch);
      } else if constexpr (std::is_same_v<T, Timestamp>) {
        Store<int64_t>(row, value.micros_since_epoch);
      } else {
        Store<std::conditional_t<std::is_same_v<T, double>, T, int64_t>>(row, value);
      }
    }
  }

  ArrayPtr Finish() const;

 private:
  /// Not a char, whose stores the compiler must assume to change everything else.
  enum class Flag : uint8_t { kNull, kSet };

  template <class T>
  void Store(int64_t row, T value) {
    static_cast<T*>(values_)[row] = value;
  }

  ColumnKind kind_;
  std::vector<Flag> present_;
  /// Eight bytes for each row. For text they are its length.
  ArrayPtr array_;
  void* values_;
  std::string text_;
};

}  // namespace parshall::internal
