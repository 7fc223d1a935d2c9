#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_CBENCH_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_CBENCH_H_

#include <optional>
#include <string>

#include "service/base/files/files.h"
#include "service/datasets/catalog/benchmark.h"

namespace optgym {

// Takes from cBench's archive of run-time data just the inputs that CbenchRun names.
Status UnpackCbenchInputs(const fs::path& archive, const fs::path& root, int64_t max_bytes);

// How to run a program on cBench's first data set, if it is known and `root` has its inputs.
Result<std::optional<RunConfig>> CbenchRun(const std::string& program, const fs::path& root);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_CBENCH_H_
