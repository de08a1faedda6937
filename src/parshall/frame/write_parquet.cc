#include "parshall/frame/write_parquet.h"

#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/expr/expr.h"
#include "parshall/io/replaceable.h"
#include "parshall/io/staged_folder.h"
#include "parshall/source/files/write_guard.h"
#include "parshall/source/parquet/writer.h"

namespace parshall {
namespace {

void WriteFile(Results& results, const std::string& file, const std::string& place) {
  ParquetWriter writer(*results.schema(), Unwrap(arrow::io::FileOutputStream::Open(file), place),
                       place, {});
  while (const BatchPtr batch = results.Next()) writer.Write(*batch);
  writer.Close();
}

}  // namespace

void WriteParquet(Results& results, const std::vector<std::string>& inputs, const std::string& path,
                  WriteMode mode) {
  if (results.schema()->num_fields() == 0) TypeError("a frame with no columns cannot be written");
  RequireDistinctNames(*results.schema());
  const bool exists = PathExists(path);
  if (exists && mode == WriteMode::kIgnore) return;
  if (exists && mode == WriteMode::kError) {
    throw Error(ErrorKind::kSuite,
                path + " exists already; write with the mode overwrite or append");
  }
  RequireLocalTarget(path);
  // To append to a dataset is to ask that its next reader see the rows.
  if (mode != WriteMode::kAppend) internal::RequireApart({{path, true}}, inputs, {}, [] {});
  const bool replace = mode == WriteMode::kOverwrite;
  if (replace) RequireReplaceable(path, /*folder=*/true);
  StagedFolder folder(path);
  const std::string name = Concat("part-", folder.token(), ".parquet");
  WriteFile(results, folder.PathOf(name), "cannot write " + path);
  results.action().Succeed([&] {
    if (mode == WriteMode::kAppend) return folder.Append(name);
    if (replace) RequireReplaceable(path, /*folder=*/true);
    folder.Publish(replace);
  });
}

}  // namespace parshall
