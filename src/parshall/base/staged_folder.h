#pragma once

#include <filesystem>
#include <string>

namespace parshall {

/// For a name that no other write has.
std::string RandomToken();

bool PathExists(const std::string& path);

/// A folder that is filled under a hidden name beside its place and then renamed, so that it
/// appears whole or not at all. If it is not published, it is removed.
class StagedFolder {
 public:
  explicit StagedFolder(const std::string& target);
  ~StagedFolder();
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;

  const std::string& token() const { return token_; }
  std::string PathOf(const std::string& name) const { return staged_ / name; }

  /// Adds a `_SUCCESS` file, as Spark does. Throws if the target exists, unless it may be replaced.
  void Publish(bool replace);
  /// Makes one of its files the target, on the same terms.
  void PublishFile(const std::string& name, bool replace);
  /// Takes over a file of the same file system.
  void Adopt(const std::string& path, const std::string& name) const;
  /// Moves one file into the target, or publishes if there is none.
  void Append(const std::string& name);

 private:
  [[noreturn]] void Fail(int code) const;
  void Sync(const std::filesystem::path& path) const;
  /// False if the target is in the way.
  bool PublishNew();
  void ReplaceWith(const std::filesystem::path& path);

  std::filesystem::path target_;
  std::string token_;
  std::filesystem::path staged_;
};

}  // namespace parshall
