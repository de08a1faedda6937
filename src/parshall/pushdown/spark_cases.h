#pragma once

#include <set>
#include <string>

#include "parshall/types/type.h"

namespace parshall {

/// All that Spark may compute in the library's place, each as "operation: type". The tests in
/// tests/spark/executor/test_one_verdict.py fail for a case that they have not compared with the
/// workers.
const std::set<std::string>& SparkCases();

/// The type as a case names it: without its digits, fields or elements.
std::string SparkCaseType(const Type& type);

}  // namespace parshall
