#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_RUN_FILES_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_RUN_FILES_H_

#include <string>
#include <vector>

#include "service/base/files/files.h"

namespace optgym {

// Copies the files and folders that a program reads into `root`. Each keeps its path if that is
// relative and leads downwards, and otherwise just its last part. Gives the files' new paths.
Result<std::vector<std::string>> CopyRunFiles(const std::vector<std::string>& inputs,
                                              const fs::path& root);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_RUN_FILES_H_
