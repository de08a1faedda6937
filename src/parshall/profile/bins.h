#pragma once

// Where a histogram's bins meet: at up to about 20 round values above `least` and up to `most`.

#include <vector>

#include "parshall/base/number.h"

namespace parshall {

std::vector<double> EdgesOfReals(double least, double most);
std::vector<Int128> EdgesOfIntegers(Int128 least, Int128 most);
/// The edges of times are at the starts of years, months, days, hours and so on.
std::vector<Int128> EdgesOfDays(Int128 least, Int128 most);
std::vector<Int128> EdgesOfMicros(Int128 least, Int128 most);

}  // namespace parshall
