#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "parshall/source/files/file_list.h"
#include "parshall/source/opener.h"

namespace parshall {

/// Files of one format as one table. Columns are matched by name, and key=value folders add more.
/// `options` are what the JSON of `settings` says.
Data DataOfFiles(std::shared_ptr<const FileList> list, std::string settings = {},
                 ReadOptions options = {});

inline constexpr const char* kFilesKind = "files";
std::shared_ptr<Source> OpenFileUnit(std::string_view bytes, const Schema& schema);

}  // namespace parshall
