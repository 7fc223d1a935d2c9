#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_LAYOUTS_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_LAYOUTS_H_

#include <optional>
#include <string>

#include "service/datasets/catalog/benchmark.h"
#include "service/datasets/catalog/published.h"
#include "service/datasets/install/context.h"

// How the files of CompilerGym's archives become benchmarks.

namespace optgym {

// The benchmark that `file` is the source of, if any.
std::optional<std::string> NameInLayout(Published::Layout layout, const std::string& file);

// Makes a benchmark of `file` in `root`, converting it where it must. One that can't be converted
// is reported, and gives nothing.
Result<std::optional<Benchmark>> BenchmarkInLayout(const InstallContext& install,
                                                   Published::Layout layout, const fs::path& root,
                                                   const std::string& file);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_LAYOUTS_H_
