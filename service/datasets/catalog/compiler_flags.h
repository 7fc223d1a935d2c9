#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_COMPILER_FLAGS_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_COMPILER_FLAGS_H_

#include <string>
#include <string_view>
#include <vector>

#include "service/base/error.h"
#include "service/env/program.h"

namespace optgym {

struct CompilerFlags {
  std::vector<std::string> compile;  // Each one argument: "-D X" has become "-DX".
  std::vector<std::string> libraries;
};

// Refuses any flag that is not on the allow-list, and any path that leaves the program's folder.
// Drops those that the session decides or that change no code, such as -O2, -g and -Wall.
Result<CompilerFlags> ReadCompilerFlags(const std::vector<std::string>& flags);

// Whether `path` is relative, and stays inside the folder that it starts in.
bool StaysInside(std::string_view path);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_COMPILER_FLAGS_H_
