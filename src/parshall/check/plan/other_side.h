#pragma once

#include <string>
#include <string_view>

#include "parshall/base/data_error.h"
#include "parshall/base/strings.h"

namespace parshall {

/// Does `work`, and says in an error that it is of another table or of a profile.
template <class Work>
auto InOtherSide(std::string_view noun, const std::string& name, Work work,
                 std::string_view advice = {}) {
  const std::string place = Concat("in the ", noun, " ", Quoted(name), ", ");
  try {
    return work();
  } catch (const DataError& error) {
    throw DataError(place + error.what(), place + error.without_values());
  } catch (const Error& error) {
    throw Error(error.kind(), Concat(place, error.what(), advice));
  }
}

}  // namespace parshall
