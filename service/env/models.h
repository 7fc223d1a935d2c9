#ifndef OPTGYM_SERVICE_ENV_MODELS_H_
#define OPTGYM_SERVICE_ENV_MODELS_H_

#include <string>
#include <string_view>
#include <vector>

#include "service/base/error.h"

namespace optgym {

// The path of the shipped or added model `name`, which is a file in one of `folders`.
Result<std::string> FindModel(const std::vector<std::string>& folders, std::string_view name,
                              std::string_view ending = ".onnx");

// The folders of this worker.
std::vector<std::string>& ModelFolders();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_ENV_MODELS_H_
