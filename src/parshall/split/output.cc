#include "parshall/split/output.h"

#include <arrow/filesystem/filesystem.h>
#include <arrow/io/interfaces.h>

#include <filesystem>

#include "parshall/base/calendar.h"
#include "parshall/base/error.h"
#include "parshall/base/strings.h"
#include "parshall/source/file_system.h"
#include "parshall/source/listing.h"

namespace parshall {
namespace {

namespace fs = std::filesystem;
using arrow::fs::FileInfo;
using arrow::fs::FileType;

[[noreturn]] void Refuse(const std::string& target, const std::string& reason) {
  throw Error(ErrorKind::kSuite, Concat("cannot write ", target, ": ", reason));
}

/// Equal for two spellings of one place, with a closing slash so that a prefix is an ancestor.
std::string Canonical(const std::string& path) {
  if (IsRemote(path)) {
    const Location location = Locate(path);
    return Concat(location.system->type_name(), ":", location.path, "/");
  }
  std::error_code error;
  const fs::path absolute = fs::absolute(LocalPath(path), error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  return (error ? absolute : real) / "";
}

FileType TypeOf(const Location& location, const std::string& target) {
  return UnwrapIo(location.system->GetFileInfo(location.path), "cannot write " + target).type();
}

std::vector<FileInfo> EntriesOf(const Location& folder, const std::string& target) {
  arrow::fs::FileSelector selector;
  selector.base_dir = folder.path;
  return UnwrapIo(folder.system->GetFileInfo(selector), "cannot write " + target);
}

void RequireFree(const std::string& target) {
  if (IsTaken(target)) Refuse(target, "it exists already; --overwrite lets it be replaced");
}

void RequireApart(const std::string& target, const std::string& input, const Poll& poll) {
  const std::string written = Canonical(target);
  const std::string read = Canonical(input);
  if (read == written) Refuse(target, "the run reads it, and input is never overwritten");
  if (written.starts_with(read)) {
    Refuse(target, Concat("it lies in ", input, ", so the next run would read it as data"));
  }
  if (!IsTaken(target) || input == "-") return;
  // A glob or a link may lead there too, and so may files that this run's `where` prunes.
  std::vector<std::string> notes;
  for (const InputFile& file : ListFiles({input}, poll, &notes)) {
    if (!Canonical(file.path).starts_with(written)) continue;
    Refuse(target, Concat("the run reads ", file.path, ", and input is never overwritten"));
  }
}

std::string PartName(size_t number, const std::string& name) {
  return Concat("part-", ZeroPadded(static_cast<int64_t>(number), 5), "-", name);
}

}  // namespace

bool IsTaken(const std::string& target) {
  const Location location = Locate(target);
  const FileType type = TypeOf(location, target);
  if (type == FileType::Unknown) Refuse(target, "it is a pipe or a device, not a file");
  return type == FileType::Directory ? !EntriesOf(location, target).empty()
                                     : type == FileType::File;
}

void RequireWritable(const std::vector<std::string>& targets, bool overwrite,
                     const std::vector<std::string>& inputs, const std::vector<std::string>& keep,
                     const Poll& poll) {
  for (const std::string& target : targets) {
    if (target.empty()) throw Error(ErrorKind::kSuite, "the path to write to is empty");
    if (target == "-") Refuse(target, "standard output cannot be written whole or not at all");
    if (IsRemote(target) && Locate(target).path.find('/') == std::string::npos) {
      Refuse(target, "it is a whole bucket; give a key in it");
    }
    for (const std::string& other : targets) {
      if (&other == &target || !Canonical(target).starts_with(Canonical(other))) continue;
      Refuse(target, Concat("the other rows go to ", other, ", and the two must be apart"));
    }
    for (const std::string& input : inputs) RequireApart(target, input, poll);
    for (const std::string& file : keep) {
      if (!Canonical(file).starts_with(Canonical(target))) continue;
      Refuse(target, Concat("the run needs ", file, " for something else"));
    }
    if (IsTaken(target) && Canonical(".").starts_with(Canonical(target))) {
      Refuse(target, "that would replace the current folder");
    }
    if (!overwrite) RequireFree(target);
  }
}

Output::Output(std::string target) : target_(std::move(target)) {
  if (!IsRemote(target_)) {
    scratch_ = fs::path(local_.emplace(LocalPath(target_)).PathOf("")).parent_path();
    return;
  }
  const size_t name = target_.rfind('/', target_.find_last_not_of('/'));
  scratch_ = Concat(target_.substr(0, name), "/.parshall-", RandomToken());
  // It also shows, before any row is read, that the place can be written.
  const Location location = Locate(scratch_);
  RequireIo(location.system->CreateDir(location.path), "cannot write " + target_);
}

Output::~Output() {
  if (local_) return;
  try {
    const Location location = Locate(scratch_);
    static_cast<void>(location.system->DeleteDir(location.path));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): what is left is hidden, and harmless.
  }
}

void Output::PublishFile(const std::string& name, bool replace) {
  if (!replace) RequireFree(target_);
  if (local_) {
    std::error_code ignored;
    if (fs::is_directory(LocalPath(target_), ignored)) fs::remove(LocalPath(target_), ignored);
    return local_->PublishFile(name, replace);
  }
  const std::string place = "cannot write " + target_;
  const Location to = Locate(target_);
  if (TypeOf(to, target_) == FileType::Directory) RequireIo(to.system->DeleteDir(to.path), place);
  RequireIo(to.system->Move(Locate(Concat(scratch_, "/", name)).path, to.path), place);
}

void Output::PublishFolder(const std::vector<std::string>& names, bool replace) {
  if (!replace) RequireFree(target_);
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
