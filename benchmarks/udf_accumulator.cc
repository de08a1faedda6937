// Times a C++ UDF with and without an add for each row, on one thread.

#include <arrow/array/builder_primitive.h>
#include <arrow/table.h>
#include <parshall/parshall.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

constexpr int64_t kRows = 10'000'000;
constexpr size_t kRounds = 15;

std::shared_ptr<arrow::Table> Ids() {
  std::vector<int64_t> ids(kRows);
  std::iota(ids.begin(), ids.end(), 0);
  arrow::Int64Builder builder;
  if (!builder.AppendValues(ids).ok()) throw std::bad_alloc();
  return arrow::Table::Make(arrow::schema({arrow::field("id", arrow::int64())}),
                            {*builder.Finish()});
}

double NanosecondsPerRow(const parshall::Frame& frame) {
  const auto start = std::chrono::steady_clock::now();
  frame.Count();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
             .count() /
         kRows;
}

}  // namespace

int main() try {
  const parshall::Session session({.threads = 1});
  const auto total = session.Accumulator<int64_t>("total");
  session.Register("plain", [](int64_t id) { return id + 1; });
  session.Register("adding", [total](int64_t id) {
    total.Add(id);
    return id + 1;
  });
  const parshall::Frame ids = session.Load(parshall::Data::FromTable(Ids()));
  std::vector<double> plain;
  std::vector<double> adding;
  while (plain.size() < kRounds) {
    plain.push_back(NanosecondsPerRow(ids.Select({"plain(id)"})));
    adding.push_back(NanosecondsPerRow(ids.Select({"adding(id)"})));
  }
  if (total.last() != kRows * (kRows - 1) / 2) throw std::runtime_error("the total is wrong");
  std::ranges::sort(plain);
  std::ranges::sort(adding);
  std::cout << "  plain " << plain[kRounds / 2] << " ns a row, adding " << adding[kRounds / 2]
            << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
