// timed_run SUITE DATA: runs a suite in JSON on one thread, and prints the CPU seconds and the
// report. An Arrow file is read into memory before the clock starts.

#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <parshall/parshall.h>

#include <ctime>
#include <iostream>

namespace {

parshall::Data Open(const std::string& path) {
  if (!path.ends_with(".arrow")) return parshall::Data::FromFiles({path});
  const auto reader =
      *arrow::ipc::RecordBatchFileReader::Open(*arrow::io::ReadableFile::Open(path));
  return parshall::Data::FromTable(*reader->ToTable());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("give a suite and a file");
  const parshall::Data data = Open(argv[2]);
  const std::clock_t start = std::clock();
  const parshall::Report report =
      parshall::Run(parshall::Suite::FromJson(argv[1]), data, {.threads = 1});
  std::cout << static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC << "\n"
            << report.ToJson() << "\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << "\n";
  return 1;
}
