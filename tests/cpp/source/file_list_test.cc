// Parquet files as a table's log would list them.

#include "parshall/source/files/file_list.h"

#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <gtest/gtest.h>
#include <parquet/arrow/writer.h>

#include "parshall/base/arrow_status.h"
#include "parshall/parshall.h"
#include "parshall/source/files/file_source.h"
#include "scratch_folder.h"
#include "support.h"

namespace parshall {
namespace {

class Snapshot final : public FileList {
 public:
  Snapshot(std::vector<InputFile> files, arrow::FieldVector fields)
      : files_(std::move(files)), fields_(std::move(fields)) {}

  std::vector<InputFile> Files(const Poll&, std::vector<std::string>*) const override {
    return files_;
  }
  std::shared_ptr<arrow::Schema> schema() const override { return arrow::schema(fields_); }
  std::vector<std::string> paths() const override { return {}; }

 private:
  std::vector<InputFile> files_;
  arrow::FieldVector fields_;
};

std::shared_ptr<arrow::Field> WithId(int id, const std::string& name,
                                     const ArrowTypePtr& type = arrow::int64()) {
  return arrow::field(name, type, arrow::key_value_metadata({kFieldId}, {std::to_string(id)}));
}

class TableFiles : public testing::WithScratchFolder {
 protected:
  /// In row groups of three.
  InputFile Write(const arrow::FieldVector& fields, const std::string& rows) {
    const std::string path = folder / (std::to_string(++files_) + ".parquet");
    const auto table =
        Unwrap(arrow::Table::FromRecordBatches({testing::BatchFromJson(fields, rows)}));
    Require(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(),
                                       Unwrap(arrow::io::FileOutputStream::Open(path)), 3),
            path);
    const auto size = static_cast<int64_t>(std::filesystem::file_size(path));
    return {.path = path, .size = size, .version = "1"};
  }

  static Data Table(std::vector<InputFile> files, arrow::FieldVector fields) {
    return DataOfFiles(std::make_shared<Snapshot>(std::move(files), std::move(fields)));
  }

  /// The value of an aggregate, which must be the same from saved units and with a state.
  int64_t Measure(const Data& data, const std::string& aggregate) {
    const std::shared_ptr<Source> source = data.opener().Open({});
    const testing::Calls calls(source->schema(), {aggregate});
    Partial total(calls.plan());
    for (int64_t partition = 0; partition < source->partitions(); ++partition) {
      const auto unit = OpenUnit(source->Save({partition, 1}), source->schema());
      total.Merge(calls.RunTask(*unit, partition));
    }
    const Suite suite = Suite().Add(Metric(aggregate, {.min = 0}));
    const Report kept = RunWithState(suite, data, {.directory = folder / "state"});
    scans = kept.scans;
    EXPECT_EQ(kept.checks[0].value, calls.Finish(total)[0]) << kept.checks[0].message;
    EXPECT_EQ(kept.checks[0].value, parshall::Run(suite, data).checks[0].value);
    return std::get<int64_t>(kept.checks[0].value);
  }

  /// Of the last run with a state.
  int64_t scans = 0;

 private:
  int files_ = 0;
};

TEST_F(TableFiles, DeletedRowsAreInNoCountOrFooterAnswer) {
  const arrow::FieldVector fields = {WithId(1, "a")};
  InputFile file = Write(fields, "[[1], [null], [90], [4], [5], [6], [7], [8]]");
  EXPECT_EQ(Measure(Table({file}, fields), "max(a)"), 90);
  file.deleted_rows = {1, 2, 3, 4, 5};
  EXPECT_EQ(Measure(Table({file}, fields), "max(a)"), 8);
  EXPECT_EQ(Measure(Table({file}, fields), "count(*)"), 3);
  file.deleted_rows = {0, 2, 6};
  const Data table = Table({file}, fields);
  EXPECT_EQ(Measure(table, "count(*)"), 5);
  EXPECT_EQ(Measure(table, "count(*)"), 5);
  EXPECT_EQ(scans, 0);

  const Parts parts = Split(Suite().Add(Satisfies("a < 8")).Add(Unique({"a"})), table);
  EXPECT_EQ(parts.report.checks[0].samples.back().place, file.path + ", row 8");
  EXPECT_EQ(parts.passed->num_rows() + parts.failed->num_rows(), 5);
}

TEST_F(TableFiles, FieldIdsDecideOverNames) {
  const auto point = arrow::struct_({WithId(4, "x"), WithId(5, "y")});
  const auto points = arrow::list(arrow::struct_({WithId(6, "x"), WithId(7, "y")}));
  const InputFile file =
      Write({WithId(1, "a"), WithId(2, "b"), WithId(3, "p", point), WithId(10, "all", points)},
            "[[1, 20, [300, 4000], [[5, 6], null]]]");
  EXPECT_EQ(Measure(Table({file}, {WithId(1, "a")}), "max(a)"), 1);
  EXPECT_EQ(Measure(Table({file}, {WithId(2, "a")}), "max(a)"), 20);
  // Dropped, and added again under its old name.
  EXPECT_EQ(Measure(Table({file}, {WithId(9, "a")}), "count(a)"), 0);
  for (const auto& [id, sum] : {std::pair(4, 300), {5, 4000}, {9, 0}}) {
    const Data table =
        Table({file}, {WithId(3, "q", arrow::struct_({WithId(8, "z"), WithId(id, "x")}))});
    EXPECT_EQ(Measure(table, "sum(coalesce(q.x, 0))"), sum);
  }
  const arrow::FieldVector swapped = {
      WithId(10, "all", arrow::list(arrow::struct_({WithId(7, "x"), WithId(6, "y")})))};
  const auto rows = Session().Read(Table({file}, swapped)).ToTable();
  EXPECT_TRUE(Unwrap(rows->CombineChunksToBatch())
                  ->Equals(*testing::BatchFromJson(swapped, "[[[[6, 5], null]]]")))
      << rows->ToString();
}

TEST_F(TableFiles, TheTablesSchemaRules) {
  InputFile old =
      Write({arrow::field("col-1", arrow::int32()), arrow::field("gone", arrow::utf8())},
            R"([[1, "x"], [2, "y"]])");
  InputFile recent = Write({arrow::field("col-1", arrow::int64())}, "[[5000000000]]");
  old.partition_values = {{"day", "2024-01-31"}, {"open", "true"}};
  recent.partition_values = {{"day", "2024-02-01"}};
  const auto mapped = arrow::key_value_metadata({kStoredName}, {"col-1"});
  arrow::FieldVector fields = {arrow::field("n", arrow::int64(), mapped),
                               arrow::field("day", arrow::date32()),
                               arrow::field("open", arrow::boolean())};
  const Data table = Table({old, recent}, fields);
  EXPECT_EQ(Measure(table, "sum(n)"), 5'000'000'003);
  EXPECT_EQ(Measure(table, "count_if(open and month(day) = 1)"), 2);
  EXPECT_TRUE(Split(Suite().Add(Satisfies("n > 0")), table)
                  .passed->schema()
                  ->Equals(arrow::Schema(fields)));

  for (const auto& [month, rows] : {std::pair("02", 1), {"03", 0}}) {
    const Report report = parshall::Run(
        Suite::FromJson(std::string(R"({"where": "day >= date '2024-)") + month +
                        R"(-01'", "checks": [{"check": "satisfies", "expr": "n > 0"}]})"),
        table);
    EXPECT_EQ(report.checks[0].rows->judged, rows);
    EXPECT_EQ(report.left_out->files, 2 - rows);
  }
  EXPECT_EQ(parshall::Run(Suite().Add(Satisfies("n > 0")), Table({}, fields)).rows, 0);

  fields.push_back(arrow::field("added", arrow::utf8()));
  EXPECT_EQ(Measure(Table({old, recent}, fields), "sum(n)"), 5'000'000'003);
  EXPECT_EQ(scans, 0);

  fields[0] = fields[0]->WithType(arrow::int32());
  const Report narrowed =
      parshall::Run(Suite().Add(Satisfies("n > 0")), Table({old, recent}, fields));
  EXPECT_NE(narrowed.checks[0].message.find("is int in the table, but bigint in " + recent.path),
            std::string::npos)
      << narrowed.checks[0].message;
}

}  // namespace
}  // namespace parshall
