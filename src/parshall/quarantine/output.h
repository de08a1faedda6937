#pragma once

#include <optional>
#include <string>
#include <vector>

#include "parshall/io/staged_folder.h"
#include "parshall/io/termination.h"

namespace parshall {

/// A file or folder, local or in an object store, that appears whole or not at all. Its files are
/// written in a hidden folder beside it, which is removed with all that was not published.
class Output {
 public:
  explicit Output(std::string target);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  const std::string& target() const { return target_; }
  /// The hidden folder, as an absolute path or a URI.
  const std::string& scratch() const { return scratch_; }

  /// PublishFile and PublishFolder take names in the hidden folder. A folder lists its files in the
  /// order given.
  void PublishFile(const std::string& name, bool replace);
  void PublishFolder(const std::vector<std::string>& names, bool replace);

 private:
  void RemoveScratchInStore() const;

  std::string target_;
  std::string scratch_;
  std::optional<StagedFolder> local_;
  std::optional<TerminationCleanup> store_cleanup_;
};

/// Whether writing there would replace something. An empty folder is nothing.
bool IsTaken(const std::string& target);

/// Throws for a path that can never be an output.
void RequireOutputPath(const std::string& target);

/// Throws unless the path is free, or may be overwritten and holds only earlier output.
void RequireRoom(const std::string& target, bool folder, bool overwrite);

}  // namespace parshall
