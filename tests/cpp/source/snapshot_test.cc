// Parquet files as a table's log would list them.

#include "parshall/source/table/snapshot.h"

#include <arrow/array/builder_primitive.h>
#include <arrow/array/util.h>
#include <arrow/io/file.h>
#include <arrow/record_batch.h>
#include <arrow/table.h>
#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>
#include <gtest/gtest.h>
#include <parquet/arrow/writer.h>

#include <random>

#include "parshall/base/arrow_status.h"
#include "parshall/base/strings.h"
#include "parshall/parshall.h"
#include "parshall/source/opener.h"
#include "parshall/source/table/kept_rows.h"
#include "parshall/source/table/table_schema.h"
#include "parshall/types/to_arrow.h"
#include "scratch_folder.h"
#include "support.h"

namespace parshall {
namespace {

struct TestFile {
  std::string path;
  std::vector<int64_t> deleted_rows;
};

std::shared_ptr<arrow::Field> WithId(int id, const std::string& name,
                                     const ArrowTypePtr& type = arrow::int64()) {
  return arrow::field(name, type, arrow::key_value_metadata({kFieldId}, {std::to_string(id)}));
}

class TableFiles : public testing::WithScratchFolder {
 protected:
  /// In row groups of three.
  TestFile Write(const arrow::FieldVector& fields, const std::string& rows) {
    const std::string path = folder / (std::to_string(++files_) + ".parquet");
    const auto table =
        Unwrap(arrow::Table::FromRecordBatches({testing::BatchFromJson(fields, rows)}));
    Require(parquet::arrow::WriteTable(*table, arrow::default_memory_pool(),
                                       Unwrap(arrow::io::FileOutputStream::Open(path)), 3),
            path);
    return {.path = path};
  }

  /// Each row of `partitions` has the values of one file.
  static Data Table(const std::vector<TestFile>& files, arrow::FieldVector fields,
                    const BatchPtr& partitions = nullptr) {
    internal::TableSnapshot snapshot{.description = "a table",
                                     .table_id = "t",
                                     .schema = arrow::schema(std::move(fields)),
                                     .statistics = [](int) { return nullptr; }};
    for (const auto& [path, deleted] : files) {
      std::string version;
      for (const int64_t row : deleted) version += " " + std::to_string(row);
      const auto size = static_cast<int64_t>(std::filesystem::file_size(path));
      snapshot.files.push_back({path, path, size, version, !deleted.empty()});
    }
    snapshot.deletions = [files](int64_t file) {
      arrow::Int64Builder positions;
      Require(positions.AppendValues(files[file].deleted_rows));
      return Unwrap(positions.Finish())->data();
    };
    for (int i = 0; partitions && i < partitions->num_columns(); ++i)
      snapshot.partition_columns.push_back(
          {partitions->column_name(i), partitions->column_data(i)});
    return internal::DataOfSnapshot(std::move(snapshot), "");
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
  TestFile file = Write(fields, "[[1], [null], [90], [4], [5], [6], [7], [8]]");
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

TEST(KeptRows, GivesWhatArrowsFilterGives) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must repeat.
  std::string json;
  for (int row = 0; row < 700; ++row) {
    const auto text = [&] { return random() % 5 == 0 ? "null" : std::to_string(random() % 120); };
    json += Concat(row == 0 ? "[[" : ", [", text(), ", ", text(), ", ",
                   random() % 4 == 0 ? "null" : Concat("\"", std::string(random() % 3, 'x'), "\""),
                   random() % 2 == 0 ? ", true" : ", false", ", [", text(), "]]");
  }
  const BatchPtr batch =
      testing::BatchFromJson({arrow::field("a", arrow::int8()), arrow::field("b", arrow::int64()),
                              arrow::field("c", arrow::utf8()), arrow::field("d", arrow::boolean()),
                              arrow::field("e", arrow::list(arrow::int32()))},
                             json + "]");
  for (int round = 0; round < 300; ++round) {
    const int64_t size = round % 3 == 0 ? 64 * (1 + round % 9) : 1 + random() % 600;
    const unsigned one_in = 2 + random() % 100;
    const Bits rows = Bits::From(size, [&](int64_t) { return random() % one_in != 0; });
    for (const ArrayPtr& whole : batch->column_data()) {
      const ArrayPtr column = whole->Slice(round % 70, size);
      const auto ours = arrow::MakeArray(KeptRows(rows).Of(column));
      ASSERT_TRUE(ours->ValidateFull().ok());
      ASSERT_TRUE(ours->Equals(*arrow::MakeArray(Filter(column, rows)))) << round;
    }
  }
}

TEST_F(TableFiles, FieldIdsDecideOverNames) {
  const auto point = arrow::struct_({WithId(4, "x"), WithId(5, "y")});
  const auto points = arrow::list(arrow::struct_({WithId(6, "x"), WithId(7, "y")}));
  const TestFile file =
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
  const TestFile old =
      Write({arrow::field("col-1", arrow::int32()), arrow::field("gone", arrow::utf8())},
            R"([[1, "x"], [2, "y"]])");
  const TestFile recent = Write({arrow::field("col-1", arrow::int64())}, "[[5000000000]]");
  const BatchPtr partitions = testing::BatchFromJson(
      {arrow::field("day", arrow::date32()), arrow::field("open", arrow::boolean())},
      "[[19753, true], [19754, null]]");
  const auto mapped = arrow::key_value_metadata({kStoredNames}, {std::string("col-1") + '\0'});
  arrow::FieldVector fields = {arrow::field("n", arrow::int64(), mapped),
                               arrow::field("day", arrow::date32()),
                               arrow::field("open", arrow::boolean())};
  const Data table = Table({old, recent}, fields, partitions);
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
  EXPECT_EQ(Measure(Table({old, recent}, fields, partitions), "sum(n)"), 5'000'000'003);
  EXPECT_EQ(scans, 0);

  fields[0] = fields[0]->WithType(arrow::int32());
  const Report narrowed =
      parshall::Run(Suite().Add(Satisfies("n > 0")), Table({old, recent}, fields));
  EXPECT_NE(
      narrowed.checks[0].message.find(recent.path + ": it is bigint there, but int in the table"),
      std::string::npos)
      << narrowed.checks[0].message;
}

}  // namespace
}  // namespace parshall
