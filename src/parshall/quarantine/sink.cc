#include "parshall/quarantine/sink.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "parshall/aggregate/buffer_bytes.h"
#include "parshall/quarantine/tap.h"

namespace parshall {

RoutingSink::RoutingSink(const Planner& planner, Orders orders, RowWriter* kept, bool threads,
                         const LocatedRows& located)
    : orders_(std::move(orders)),
      marker_(planner, orders_.routing, located),
      kept_(kept),
      threads_(threads) {
  receipt_.rows.failures.resize(orders_.routing.tests.size());
}

std::shared_ptr<const Source> RoutingSink::Tap(std::shared_ptr<const Source> source,
                                               int64_t first_partition) {
  RowWriter& writer = AnyOf(orders_.destinations)
                          ? files_.emplace(orders_.destinations, orders_.shape, threads_)
                          : *kept_;
  const auto tap = [this, &writer](const Batch& batch, const RowPosition& first) {
    const Marks marks = marker_.Mark(batch.columns, batch.rows, first);
    return [this, write = writer.Take(batch, marks, marker_), rows = marks.Count()] {
      write();
      receipt_.rows.Add(rows);
    };
  };
  std::vector<int> columns = writer.columns();
  columns.insert(columns.end(), marker_.columns().begin(), marker_.columns().end());
  return Tapped(std::move(source), tap, std::move(columns), first_partition);
}

std::string RoutingSink::recipe() const { return internal::BytesOf(orders_); }

void RoutingSink::AddReceipt(std::string_view receipt) {
  auto [rows, files] = internal::FromBytes<Receipt>(receipt);
  receipt_.rows.Add(rows);
  for (size_t side = 0; side < files.size(); ++side) {
    std::ranges::move(files[side], std::back_inserter(receipt_.files[side]));
  }
}

RoutingSink::Receipt RoutingSink::Close() {
  if (files_) receipt_.files = files_->Close();
  files_.reset();
  return std::exchange(receipt_, {});
}

}  // namespace parshall
