#pragma once

#include <exception>
#include <functional>
#include <map>
#include <memory>

#include "parshall/check/sql/cell_form.h"
#include "parshall/source/source.h"

namespace parshall {

/// Gets the error for a batch in which a cell of the column does not fit. Unless it throws, that
/// column of the batch stays text.
using OnMisfit = std::function<void(int column, const std::exception_ptr& error)>;

/// The same source, with the text columns that have a form as values.
std::shared_ptr<const Source> WithTypedCells(std::shared_ptr<const Source> source,
                                             std::map<int, CellForm> forms, OnMisfit on_misfit);

}  // namespace parshall
