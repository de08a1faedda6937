// Makes Mean a plug-in, which Python loads with parshall.load_udaf(path, "mean").

#include <parshall/parshall.h>

#include "mean.h"

PARSHALL_PLUGIN_AGGREGATOR(mean, Mean());
