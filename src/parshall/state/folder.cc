#include "parshall/state/folder.h"

#include <arrow/buffer.h>
#include <arrow/io/file.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <filesystem>
#include <optional>
#include <thread>

#include "parshall/base/arrow_status.h"
#include "parshall/base/secrets.h"
#include "parshall/base/strings.h"
#include "parshall/io/termination.h"

namespace parshall {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kExtension = ".state";

[[noreturn]] void Fail(const std::string& path, std::error_code code) {
  throw Error(ErrorKind::kIo, Concat(path, ": the state cannot be used: ", code.message()));
}

[[noreturn]] void Fail(const std::string& path, int code) {
  Fail(path, {code, std::generic_category()});
}

void SyncFolder(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) Fail(path, errno);
  const int code = fsync(descriptor) == 0 ? 0 : errno;
  close(descriptor);
  if (code != 0 && code != EINVAL) Fail(path, code);  // Some file systems cannot sync a folder.
}

std::optional<mode_t> PermissionsOf(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return status.st_mode & 0777;
}

mode_t ModeOfFilesIn(const std::string& folder) {
  return PermissionsOf(folder).value_or(0700) & 0666;
}

/// Does nothing if the folder is there.
void MakeStateFolder(const fs::path& path, mode_t mode) {
  if (mkdir(path.c_str(), mode) != 0) {
    if (errno != EEXIST) Fail(path, errno);
    return;
  }
  // One may be allowed to write in a folder but not to open it.
  if (access(path.parent_path().c_str(), R_OK) == 0) SyncFolder(path.parent_path());
}

}  // namespace

StateFolder::Lock::Lock(int descriptor, int operation, const std::string& path,
                        const std::function<void()>& poll)
    : descriptor_(descriptor) {
  try {
    while (descriptor >= 0 && flock(descriptor, operation | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK && errno != EINTR) Fail(path, errno);
      if (poll) poll();
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  } catch (...) {
    close(descriptor);
    throw;
  }
}

StateFolder::Lock::~Lock() {
  if (descriptor_ < 0) return;
  flock(descriptor_, LOCK_UN);  // A forked child may have a copy of the descriptor.
  close(descriptor_);
}

StateFolder::StateFolder(std::string directory) : directory_(std::move(directory)) {
  if (directory_.empty()) throw Error(ErrorKind::kSuite, "the state's folder has no name");
  if (directory_.find("://") != std::string::npos || directory_.starts_with("dbfs:")) {
    throw Error(ErrorKind::kSuite,
                internal::WithoutSecrets(directory_) +
                    ": a state must be a local folder, as it needs locks and renames");
  }
}

bool StateFolder::Exists() const {
  std::error_code code;
  const bool exists = fs::exists(directory_, code);
  if (code) Fail(directory_, code);
  if (exists && !fs::is_directory(directory_, code)) Fail(directory_, ENOTDIR);
  return exists;
}

void StateFolder::RequireExisting() const {
  if (!Exists()) throw Error(ErrorKind::kIo, directory_ + ": there is no state there");
}

void StateFolder::Create(Subfolder subfolder) const {
  const std::string path = fs::path(PathOf(subfolder, "")).parent_path();
  std::error_code code;
  if (!Exists()) {
    fs::path folder = fs::absolute(directory_);
    while (!folder.has_filename() || folder.filename() == ".") folder = folder.parent_path();
    fs::create_directories(folder.parent_path(), code);
    if (code) Fail(directory_, code);
    MakeStateFolder(folder, 0700);
  }
  if (!fs::is_directory(path, code)) {
    const mode_t mode = PermissionsOf(directory_).value_or(0700);
    MakeStateFolder(path, (mode & S_IWGRP) != 0 ? mode & 0770 : 0700);
  }
  if (access(path.c_str(), W_OK) != 0) Fail(path, errno);
}

StateFolder::Lock StateFolder::LockToRead(const std::function<void()>& poll) const {
  const std::string path = fs::path(directory_) / "_lock";
  const int descriptor =
      open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, ModeOfFilesIn(directory_));
  // A copy that cannot be written to may lack the file.
  if (descriptor < 0 && errno != EROFS && errno != EACCES) Fail(path, errno);
  return {descriptor, LOCK_SH, path, poll};
}

StateFolder::Lock StateFolder::LockToWrite(const std::function<void()>& poll) const {
  const std::string path = fs::path(directory_) / "_lock";
  const int descriptor =
      open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, ModeOfFilesIn(directory_));
  if (descriptor < 0) Fail(path, errno);
  return {descriptor, LOCK_EX, path, poll};
}

std::string StateFolder::PathOf(Subfolder subfolder, const std::string& name) const {
  return fs::path(directory_) / (subfolder == Subfolder::kFiles ? "_files" : "_partitions") /
         Concat(name, kExtension);
}

std::vector<std::string> StateFolder::Names(Subfolder subfolder) const {
  const fs::path folder = fs::path(PathOf(subfolder, "")).parent_path();
  std::vector<std::string> names;
  std::error_code code;
  for (fs::directory_iterator entry(folder, code), end; !code && entry != end;
       entry.increment(code)) {
    const std::string name = entry->path().filename();
    if (name.starts_with('.') || !name.ends_with(kExtension)) continue;
    names.push_back(name.substr(0, name.size() - kExtension.size()));
  }
  if (code && code != std::errc::no_such_file_or_directory) Fail(folder, code);
  std::ranges::sort(names);
  return names;
}

std::shared_ptr<arrow::Buffer> StateFolder::Read(Subfolder subfolder,
                                                 const std::string& name) const {
  const std::string path = PathOf(subfolder, name);
  const auto file = Unwrap(arrow::io::ReadableFile::Open(path), path);
  return Unwrap(file->Read(Unwrap(file->GetSize(), path)), path);
}

void StateFolder::Write(Subfolder subfolder, const std::string& name,
                        const arrow::Buffer& bytes) const {
  const fs::path path = PathOf(subfolder, name);
  // One name serves, as there is one writer; so what a killed one left does not pile up.
  const std::string unfinished = path.parent_path() / ".unfinished";
  const std::optional<mode_t> replaced = PermissionsOf(path);
  const TerminationCleanup cleanup([&unfinished] { unlink(unfinished.c_str()); });
  unlink(unfinished.c_str());
  try {
    const int descriptor = open(unfinished.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                replaced.value_or(ModeOfFilesIn(path.parent_path())));
    if (descriptor < 0) Fail(path, errno);
    const auto file = Unwrap(arrow::io::FileOutputStream::Open(descriptor), path.string());
    // This gives back what the umask took. Some file systems have no permissions to set.
    if (replaced) fchmod(descriptor, *replaced);
    Require(file->Write(bytes.data(), bytes.size()), path.string());
    if (fsync(descriptor) != 0) Fail(path, errno);
    Require(file->Close(), path.string());
    if (rename(unfinished.c_str(), path.c_str()) != 0) Fail(path, errno);
  } catch (...) {
    unlink(unfinished.c_str());
    throw;
  }
  SyncFolder(path.parent_path());
}

bool StateFolder::Remove(Subfolder subfolder, const std::string& name) const {
  const fs::path path = PathOf(subfolder, name);
  if (unlink(path.c_str()) != 0) {
    if (errno != ENOENT) Fail(path, errno);
    return false;
  }
  if (subfolder == Subfolder::kPartitions) SyncFolder(path.parent_path());
  return true;
}

}  // namespace parshall
