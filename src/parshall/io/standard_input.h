#pragma once

#include <arrow/type_fwd.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace parshall {

/// The path of the file that - stands for.
inline constexpr std::string_view kStandardInput = "<stdin>";

/// All of standard input. The first call copies it to a temporary file, as a reader has to seek
/// and to start again. The file has no name, so nothing is left behind.
std::shared_ptr<arrow::Buffer> StandardInput(const std::function<void()>& poll = [] {});
/// On a worker: makes the driver's standard input this process's.
void AdoptStandardInput(std::string bytes);

}  // namespace parshall
