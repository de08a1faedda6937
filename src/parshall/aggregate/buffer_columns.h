#pragma once

// Buffers as Arrow data: a struct with a row for each buffer and a field for each member. Not part
// of the API.

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/base/arrow_fwd.h"
#include "parshall/base/export.h"

namespace parshall::internal {

struct BufferColumn {
  enum class Form : uint8_t { kInt64, kDouble, kFixedBytes, kBytes };

  std::string name;
  Form form;
  int32_t width;
  /// The column's bytes while it is written.
  std::string bytes{};
  std::vector<int64_t> offsets{};
  /// The column's bytes while it is read.
  const char* stored = nullptr;
  const int64_t* stored_offsets = nullptr;
};

PARSHALL_EXPORT ArrayPtr ColumnsToArrow(std::vector<BufferColumn> columns, int64_t rows);
/// Points the columns at the array's data. Throws if it is not a struct of those columns.
PARSHALL_EXPORT void ViewColumns(const arrow::ArrayData& array, std::vector<BufferColumn>* columns);

/// A buffer may name its members with `Fields(visit)`, which calls `visit(name, member)` for each.
template <class State, class Visit>
void ForEachField(State& state, Visit visit) {
  if constexpr (requires { state.Fields(visit); }) {
    state.Fields(visit);
  } else {
    ForEachMember(state, [&](auto& member) { visit(nullptr, member); });
  }
}

template <class State>
std::vector<BufferColumn> ColumnsOf() {
  using enum BufferColumn::Form;
  std::vector<BufferColumn> columns;
  State zero{};
  ForEachField(zero, [&]<class T>(const char* name, T&) {
    RequireOwnedData<T>();
    const auto bytes = Flat<T> ? kFixedBytes : kBytes;
    const auto form = std::is_same_v<T, int64_t>  ? kInt64
                      : std::is_same_v<T, double> ? kDouble
                                                  : bytes;
    columns.push_back({name ? name : "_" + std::to_string(columns.size() + 1), form, sizeof(T)});
  });
  return columns;
}

template <class State>
ArrayPtr SaveBuffers(std::span<State> states) {
  std::vector<BufferColumn> columns = ColumnsOf<State>();
  for (BufferColumn& column : columns) {
    if (column.form == BufferColumn::Form::kBytes) {
      column.offsets = {0};
    } else {
      column.bytes.resize(states.size() * column.width);
    }
  }
  for (size_t row = 0; row < states.size(); ++row) {
    BufferColumn* column = columns.data();
    ForEachField(states[row], [&]<class T>(const char*, T& member) {
      if constexpr (Flat<T>) {
        std::memcpy(column->bytes.data() + row * sizeof(T), &member, sizeof(T));
      } else {
        WriteBytes(member, column->bytes);
        column->offsets.push_back(std::ssize(column->bytes));
      }
      ++column;
    });
  }
  return ColumnsToArrow(std::move(columns), std::ssize(states));
}

/// Calls `use(row, state)` for each of the first `rows` buffers.
template <class State, class Use>
void LoadBuffers(const arrow::ArrayData& saved, int64_t rows, Use use) {
  std::vector<BufferColumn> columns = ColumnsOf<State>();
  ViewColumns(saved, &columns);
  for (int64_t row = 0; row < rows; ++row) {
    State state{};
    const BufferColumn* column = columns.data();
    ForEachField(state, [&]<class T>(const char*, T& member) {
      if constexpr (std::is_same_v<T, bool>) {
        member = column->stored[row] != 0;  // Not every byte is a bool.
      } else if constexpr (Flat<T>) {
        std::memcpy(&member, column->stored + row * sizeof(T), sizeof(T));
      } else {
        const int64_t* ends = column->stored_offsets + row;
        std::string_view bytes(column->stored + ends[0], ends[1] - ends[0]);
        ReadBytes(bytes, member);
      }
      ++column;
    });
    use(row, state);
  }
}

/// The memory of many buffers, from a sample of them.
template <class State>
int64_t EstimateBytes(std::vector<State>& states) {
  const size_t stride = states.size() / 64 + 1;
  int64_t sampled = 0;
  for (size_t i = 0; !Flat<State> && i < states.size(); i += stride) {
    ForEachField(states[i], [&](const char*, const auto& member) { sampled += HeapBytes(member); });
  }
  return static_cast<int64_t>(states.capacity() * sizeof(State) + sampled * stride);
}

}  // namespace parshall::internal
