#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "parshall/check/drift/distribution.h"
#include "parshall/source/data.h"

namespace parshall {

/// The JSON of Profile::ToJson, as far as a drift check reads it.
class SavedProfile {
 public:
  /// The text must outlive the result. Checks that are planned together share one reading of it.
  static std::shared_ptr<const SavedProfile> Of(const std::string& json);
  explicit SavedProfile(std::string_view json);

  /// The type is guessed if a text file had the column. Throws if the profile lacks the column, or
  /// holds too little of it.
  Distribution DistributionOf(const std::string& column) const;

 private:
  std::string_view json_;
  /// Only the names are set.
  Schema names_;
  std::vector<std::string_view> columns_;
};

/// The text of a ref that is one file, if it begins as a profile does.
std::optional<std::string> ReadIfProfile(const Data& ref);

}  // namespace parshall
