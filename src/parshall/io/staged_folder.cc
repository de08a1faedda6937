#include "parshall/io/staged_folder.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <random>
#include <sstream>

#include "parshall/base/error.h"
#include "parshall/base/secrets.h"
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

fs::path RealPath(const fs::path& path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path real = fs::absolute(path, error);
  for (int links = 0; links < kMostLinks; ++links) {
    const fs::path resolved = fs::weakly_canonical(real, error);
    real = error ? real.lexically_normal() : resolved;
    if (!real.has_filename()) real = real.parent_path();
    const fs::path next = fs::read_symlink(real, error);
    if (error) break;
    real = real.parent_path() / next;
  }
  return real;
}

void RefuseToWrite(const std::string& target, const std::string& reason) {
  throw Error(ErrorKind::kSuite, Concat("cannot write ", target, ": ", reason));
}

void RequireFitToWrite(const std::string& target) {
  if (target.empty()) throw Error(ErrorKind::kSuite, "the path to write to is empty");
  if (const std::string shown = internal::WithoutSecrets(target); shown != target) {
    RefuseToWrite(shown, "a path must hold no password or query; put keys in the environment");
  }
}

void RequireLocalTarget(const std::string& target) {
  RequireFitToWrite(target);
  if (target.find("://") != std::string::npos) {
    throw Error(ErrorKind::kSuite, target + ": only local paths can be written");
  }
}

StagedFolder::StagedFolder(const std::string& target) : token_(RandomToken()) {
  RequireLocalTarget(target);
  target_ = RealPath(target);
  staged_ = target_.parent_path() / (".parshall-" + token_);
  MakeParents(target_);
  const OldPermissions old = OldPermissions::Of(target_);
  const auto lock = PostponeTermination();
  cleanup_.emplace([this] { Remove(); });
  if (const int code = old.MakeStagingFolder(staged_)) Fail(code);
}

StagedFolder::~StagedFolder() { Remove(); }

void StagedFolder::Remove() const {
  // After a signal, a writer may still be adding a file.
  constexpr int kTries = 10;
  std::error_code error;
  // It may have taken on those of a folder that is read-only.
  fs::permissions(staged_, fs::perms::owner_all, fs::perm_options::add, error);
  for (int tries = 0; tries < kTries && PathExists(staged_); ++tries)
    fs::remove_all(staged_, error);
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

/// A rename lasts only once the folder that lists the new name has been synced.
void StagedFolder::SyncParent(const fs::path& path) const {
  // One that may be written but not read cannot be opened.
  if (access(path.parent_path().c_str(), R_OK) == 0) Sync(path.parent_path());
}

void StagedFolder::MakeParents(const fs::path& path) const {
  const fs::path parent = path.parent_path();
  if (!parent.has_relative_path() || PathExists(parent)) return;
  MakeParents(parent);
  std::error_code error;
  fs::create_directory(parent, error);
  if (error) Fail(error.value());
  SyncParent(parent);
}

void StagedFolder::Permit(const fs::path& path, const std::optional<Permissions>& old) const {
  if (const int code = old ? old->ApplyTo(path) : 0) Fail(code);
}

void StagedFolder::Seal() {
  Put("_SUCCESS", "");
  const OldPermissions old = OldPermissions::Of(target_);
  for (const fs::directory_entry& entry : fs::directory_iterator(staged_)) {
    Sync(entry.path());
    Permit(entry.path(), old.file);
  }
  Permit(staged_, old.folder);
  Sync(staged_);
}

bool StagedFolder::PublishNew() {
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
  Seal();
  const auto lock = PostponeTermination();
  if (!PublishNew()) replace ? ReplaceWith(staged_) : Fail(EEXIST);
  SyncParent(target_);
}

void StagedFolder::PublishFile(const std::string& name, bool replace) {
  const fs::path file = staged_ / name;
  Sync(file);
  Permit(file, OldPermissions::Of(target_).ForLoneFile());
  const auto lock = PostponeTermination();
  // Unlike a rename, a link never takes another file's place. Not every file system has links.
  if (link(file.c_str(), target_.c_str()) != 0) {
    if (!replace && PathExists(target_)) Fail(EEXIST);
    if (std::rename(file.c_str(), target_.c_str()) != 0) {
      errno == EISDIR ? ReplaceWith(file) : Fail(errno);
    }
  }
  SyncParent(target_);
}

void StagedFolder::Adopt(const std::string& path, const std::string& name) const {
  if (std::rename(path.c_str(), (staged_ / name).c_str()) != 0) Fail(errno);
}

void StagedFolder::Append(const std::string& name) {
  Seal();
  const auto lock = PostponeTermination();
  if (PublishNew()) return SyncParent(target_);
  if (std::rename((staged_ / name).c_str(), (target_ / name).c_str()) != 0) Fail(errno);
  Sync(target_);
}

void StagedFolder::Put(const std::string& name, std::string_view bytes) const {
  std::ofstream file(staged_ / name, std::ios::binary);
  file.write(bytes.data(), std::ssize(bytes));
  file.close();
  if (!file) Fail(errno);
}

void internal::WriteWholeFile(const std::string& target, std::string_view bytes, bool replace) {
  StagedFolder folder(target);
  folder.Put("whole", bytes);
  folder.PublishFile("whole", replace);
}

}  // namespace parshall
