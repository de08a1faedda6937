#pragma once

// The whole public API.

// IWYU pragma: begin_exports
#include "parshall/base/error.h"
#include "parshall/base/value.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/check.h"
#include "parshall/check/report.h"
#include "parshall/check/runner.h"
#include "parshall/check/suite.h"
#include "parshall/run/options.h"
#include "parshall/source/data.h"
// IWYU pragma: end_exports
