#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "parshall/types/vector.h"

namespace parshall {

/// A row that sorts by its fields in turn. A field is an int64_t or a Text, and of two different
/// texts in one field neither may start with the other.
template <class Field, size_t kFields>
using SortRow = std::array<Field, kFields>;

/// Whether the rows that sort from `first` up to `end` are needed.
using NeededRanks = std::function<bool(int64_t first, int64_t end)>;

/// `spare` has room for as many rows. With `needed`, the other places may be left with any row.
template <class Row>
void RadixSort(std::span<Row> rows, Row* spare, const NeededRanks& needed = {});

}  // namespace parshall
