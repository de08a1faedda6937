// For libFuzzer: parshall_fuzz --target=NAME CORPUS_FOLDER. The kept inputs are added to the
// folder.

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <span>

#include "targets.h"

namespace {

parshall::fuzz::Target target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
  using parshall::fuzz::Targets;
  constexpr std::string_view kFlag = "--target=";
  const std::span<char*> words(*arguments, *count);
  const std::string_view flag = words.size() > 2 ? words[1] : "";
  const auto chosen = Targets().find(flag.starts_with(kFlag) ? flag.substr(kFlag.size()) : "");
  if (chosen == Targets().end()) {
    std::cerr << "usage: parshall_fuzz --target=NAME CORPUS_OR_INPUT [FLAGS], with one of";
    for (const auto& entry : Targets()) std::cerr << " " << entry.first;
    std::cerr << "\n";
    std::_Exit(2);
  }
  target = chosen->second;
  if (!std::filesystem::is_directory(words[2])) return 0;
  int number = 0;
  for (const auto& input : parshall::fuzz::KeptInputs(chosen->first)) {
    std::ofstream(std::filesystem::path(words[2]) / std::to_string(++number)) << input.bytes;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t size) {
  parshall::fuzz::Accepts(target, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
