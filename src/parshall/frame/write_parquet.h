#pragma once

#include <string>

#include "parshall/frame/frame.h"
#include "parshall/frame/results.h"

namespace parshall {

void WriteParquet(Results& results, const std::string& path, WriteMode mode);

}  // namespace parshall
