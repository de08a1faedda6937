#pragma once

// The whole public API.

// IWYU pragma: begin_exports
#include "parshall/aggregate/plugin.h"
#include "parshall/aggregate/udaf.h"
#include "parshall/base/error.h"
#include "parshall/base/running_task.h"
#include "parshall/base/value.h"
#include "parshall/check/anomaly.h"
#include "parshall/check/catalogue.h"
#include "parshall/check/check.h"
#include "parshall/check/drift.h"
#include "parshall/check/order.h"
#include "parshall/check/report.h"
#include "parshall/check/runner.h"
#include "parshall/check/same_rows.h"
#include "parshall/check/sql.h"
#include "parshall/check/suite.h"
#include "parshall/frame/frame.h"
#include "parshall/frame/session.h"
#include "parshall/monitor/profile.h"
#include "parshall/monitor/state.h"
#include "parshall/run/accumulator.h"
#include "parshall/run/options.h"
#include "parshall/run/partition_keyed.h"
#include "parshall/source/data.h"
#include "parshall/split/split.h"
// IWYU pragma: end_exports
