#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_UNIT_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_UNIT_H_

#include <optional>
#include <string>
#include <vector>

#include "service/base/files/files.h"
#include "service/datasets/catalog/benchmark.h"

namespace optgym {

// One file to import, and how its own build compiles it.
struct Unit {
  std::string label;               // A relative path. Without its ending, it names the benchmark.
  fs::path file;                   // Absolute, as are the other paths.
  fs::path directory;              // Where relative paths in `words` start.
  std::vector<std::string> words;  // The compiler's arguments.
  std::string compiler;            // Its file's name, if known, as in "aarch64-linux-gnu-gcc-12".
  bool cxx_driver = false;         // The compiler was g++ or the like, to which C files are C++.
  fs::path tree;                   // It may include files from anywhere in here.
  bool from_archive = false;       // Then `tree` is all that was unpacked.
  std::string failure;             // Why it can't be imported, once that is known.
};

// A mistake in what the user gave to import.
inline Error BadInput(const std::string& message) {
  return {Code::kInvalidArgument, "BAD_FILE", message};
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_UNIT_H_
