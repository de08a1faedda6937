#include "parshall/quarantine/output.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>

#include <filesystem>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/io/file_system.h"
#include "parshall/io/replaceable.h"

namespace parshall {
namespace {

namespace fs = std::filesystem;
using arrow::fs::FileInfo;
using arrow::fs::FileType;

FileType TypeOf(const Location& location, const std::string& target) {
  return UnwrapIo(location.system->GetFileInfo(location.path), "cannot write " + target).type();
}

std::vector<FileInfo> EntriesOf(const Location& folder, const std::string& target) {
  return ListFolder(folder, /*recursive=*/false, "cannot write " + target);
}

std::string PartName(size_t number, const std::string& name) {
  return Concat("part-", ZeroPadded(static_cast<int64_t>(number), 5), "-", name);
}

}  // namespace

bool IsTaken(const std::string& target) {
  const Location location = Locate(target);
  const FileType type = TypeOf(location, target);
  if (type == FileType::Unknown) RefuseToWrite(target, "it is a pipe or a device, not a file");
  return type == FileType::Directory ? !EntriesOf(location, target).empty()
                                     : type == FileType::File;
}

void RequireOutputPath(const std::string& target) {
  RequireFitToWrite(target);
  if (target == "-") RefuseToWrite(target, "standard output cannot be written whole or not at all");
  if (InObjectStore(target)) {
    if (Locate(target).path.find('/') != std::string::npos) return;
    RefuseToWrite(target, "it is a whole bucket; give a key in it");
  }
  const std::string place = RealPath(LocalPath(target)) / "";
  if (IsTaken(target) && (RealPath(".") / "").string().starts_with(place)) {
    RefuseToWrite(target, "that would replace the current folder");
  }
}

void RequireRoom(const std::string& target, bool folder, bool overwrite) {
  if (overwrite) return RequireReplaceable(target, folder);
  if (IsTaken(target)) RefuseToWrite(target, "it exists already; --overwrite lets it be replaced");
}

Output::Output(std::string target) : target_(std::move(target)) {
  if (!InObjectStore(target_)) {
    scratch_ = fs::path(local_.emplace(LocalPath(target_)).PathOf("")).parent_path();
    return;
  }
  const size_t name = target_.rfind('/', target_.find_last_not_of('/'));
  scratch_ = Concat(target_.substr(0, name), "/.parshall-", RandomToken());
  // It also shows, before any row is read, that the place can be written.
  const Location location = Locate(scratch_);
  store_cleanup_.emplace([this] { RemoveScratchInStore(); });
  RequireIo(location.system->CreateDir(location.path), "cannot write " + target_);
}

Output::~Output() {
  if (!local_) RemoveScratchInStore();
}

void Output::RemoveScratchInStore() const {
  try {
    const Location location = Locate(scratch_);
    static_cast<void>(location.system->DeleteDir(location.path));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what is left is hidden, and harmless.
  }
}

void Output::PublishFile(const std::string& name, bool replace) {
  RequireRoom(target_, /*folder=*/false, replace);
  if (local_) {
    std::error_code ignored;
    if (fs::is_directory(LocalPath(target_), ignored)) fs::remove(LocalPath(target_), ignored);
    return local_->PublishFile(name, replace);
  }
  const std::string place = "cannot write " + target_;
  const Location to = Locate(target_);
  const auto lock = PostponeTermination();
  if (TypeOf(to, target_) == FileType::Directory) RequireIo(to.system->DeleteDir(to.path), place);
  RequireIo(to.system->Move(Locate(Concat(scratch_, "/", name)).path, to.path), place);
}

void Output::PublishFolder(const std::vector<std::string>& names, bool replace) {
  RequireRoom(target_, /*folder=*/true, replace);
  if (local_) {
    StagedFolder folder(LocalPath(target_));
    for (size_t i = 0; i < names.size(); ++i) {
      folder.Adopt(local_->PathOf(names[i]), PartName(i, names[i]));
    }
    return folder.Publish(replace);
  }
  // A store cannot rename a folder, so _SUCCESS says that it is whole: it goes first and comes
  // last.
  const std::string place = "cannot write " + target_;
  const Location to = Locate(target_);
  const std::string marker = to.path + "/_SUCCESS";
  const auto lock = PostponeTermination();
  if (TypeOf(to, target_) == FileType::File) RequireIo(to.system->DeleteFile(to.path), place);
  RequireIo(to.system->CreateDir(to.path), place);
  if (TypeOf({to.system, marker}, target_) == FileType::File) {
    RequireIo(to.system->DeleteFile(marker), place);
  }
  const std::vector<FileInfo> old = EntriesOf(to, target_);
  for (size_t i = 0; i < names.size(); ++i) {
    RequireIo(to.system->Move(Locate(Concat(scratch_, "/", names[i])).path,
                              Concat(to.path, "/", PartName(i, names[i]))),
              place);
  }
  for (const FileInfo& entry : old) {
    RequireIo(entry.IsDirectory() ? to.system->DeleteDir(entry.path())
                                  : to.system->DeleteFile(entry.path()),
              place);
  }
  RequireIo(UnwrapIo(to.system->OpenOutputStream(marker), place)->Close(), place);
}

}  // namespace parshall
