#ifndef OPTGYM_DATASETS_INSTALL_LAYOUTS_H_
#define OPTGYM_DATASETS_INSTALL_LAYOUTS_H_

#include <optional>
#include <string>

#include "datasets/benchmark.h"
#include "datasets/install/workshop.h"
#include "datasets/published.h"

// How the files of CompilerGym's archives become benchmarks.

namespace optgym {

// The benchmark that `file` is the source of, if any.
std::optional<std::string> NameInLayout(Published::Layout layout, const std::string& file);

// Makes a benchmark of `file` in `root`, converting it where it must. One that can't be converted
// is reported, and gives nothing.
Result<std::optional<Benchmark>> BenchmarkInLayout(const Workshop& workshop,
                                                   Published::Layout layout, const fs::path& root,
                                                   const std::string& file);

}  // namespace optgym

#endif  // OPTGYM_DATASETS_INSTALL_LAYOUTS_H_
