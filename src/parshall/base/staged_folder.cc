#include "parshall/base/staged_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>

#include "parshall/base/error.h"
#include "parshall/base/strings.h"

namespace parshall {
namespace {

namespace fs = std::filesystem;

/// Swaps two paths in one step, where the system can.
bool Swap([[maybe_unused]] const fs::path& a, [[maybe_unused]] const fs::path& b) {
#if defined(RENAME_EXCHANGE)
  return renameat2(AT_FDCWD, a.c_str(), AT_FDCWD, b.c_str(), RENAME_EXCHANGE) == 0;
#elif defined(RENAME_SWAP)
  return renamex_np(a.c_str(), b.c_str(), RENAME_SWAP) == 0;
#else
  return false;
#endif
}

}  // namespace

std::string RandomToken() {
  std::random_device device;
  std::ostringstream token;
  for (int i = 0; i < 3; ++i) token << std::hex << (device() | 1U << 31);
  return token.str();
}

bool PathExists(const std::string& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

StagedFolder::StagedFolder(const std::string& target) : target_(target), token_(RandomToken()) {
  if (target.empty()) throw Error(ErrorKind::kSuite, "the path to write to is empty");
  if (target.find("://") != std::string::npos) {
    throw Error(ErrorKind::kSuite, target + ": only local paths can be written");
  }
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(target_, error), error);
  if (error) Fail(error.value());
  target_ = resolved.has_filename() ? resolved : resolved.parent_path();
  staged_ = target_.parent_path() / (".parshall-" + token_);
  fs::create_directories(staged_, error);
  if (error) Fail(error.value());
}

StagedFolder::~StagedFolder() {
  std::error_code ignored;
  fs::remove_all(staged_, ignored);
}

void StagedFolder::Fail(int code) const {
  throw Error(ErrorKind::kIo, Concat("cannot write ", target_.string(), ": ",
                                     std::system_category().message(code)));
}

/// Without it a power cut could leave the new name with no data behind it.
void StagedFolder::Sync(const fs::path& path) const {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) Fail(errno);
  const int code = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (code != 0 && code != EINVAL) Fail(code);
}

bool StagedFolder::PublishNew() {
  if (!std::ofstream(staged_ / "_SUCCESS")) Fail(errno);
  for (const fs::directory_entry& entry : fs::directory_iterator(staged_)) Sync(entry.path());
  Sync(staged_);
  if (std::rename(staged_.c_str(), target_.c_str()) == 0) return true;
  if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR) Fail(errno);
  return false;
}

/// Leaves what was there in the staged folder or in its place, to be removed.
void StagedFolder::ReplaceWith(const fs::path& path) {
  if (Swap(path, target_)) return;
  const fs::path old = path.string() + "-old";
  if (std::rename(target_.c_str(), old.c_str()) != 0) Fail(errno);
  if (std::rename(path.c_str(), target_.c_str()) != 0) {
    const int code = errno;
    static_cast<void>(std::rename(old.c_str(), target_.c_str()));
    Fail(code);
  }
  if (path == staged_) staged_ = old;
}

void StagedFolder::Publish(bool replace) {
  if (PublishNew()) return;
  replace ? ReplaceWith(staged_) : Fail(EEXIST);
}

void StagedFolder::PublishFile(const std::string& name, bool replace) {
  const fs::path file = staged_ / name;
  Sync(file);
  // Unlike a rename, a link never takes another file's place. Not every file system has links.
  if (link(file.c_str(), target_.c_str()) == 0) return;
  if (!replace && PathExists(target_)) Fail(EEXIST);
  if (std::rename(file.c_str(), target_.c_str()) == 0) return;
  errno == EISDIR ? ReplaceWith(file) : Fail(errno);
}

void StagedFolder::Adopt(const std::string& path, const std::string& name) const {
  if (std::rename(path.c_str(), (staged_ / name).c_str()) != 0) Fail(errno);
}

void StagedFolder::Append(const std::string& name) {
  if (PublishNew()) return;
  if (std::rename((staged_ / name).c_str(), (target_ / name).c_str()) != 0) Fail(errno);
}

}  // namespace parshall
