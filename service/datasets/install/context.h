#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_CONTEXT_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_CONTEXT_H_

#include <cstdint>
#include <string>
#include <vector>

#include "service/datasets/install/toolchain.h"
#include "service/sandbox/sandbox.h"

namespace optgym {

// What the making of a dataset works with. It borrows all of it, and any thread may use it.
struct InstallContext {
  static constexpr std::chrono::minutes kToolTime{5};
  static constexpr int64_t kToolMemory = int64_t{4} << 30;

  // A command for a tool that reads users' code, with limits.
  static Command Tool(std::vector<std::string> argv, const fs::path& directory);
  // Why a tool failed, in a line.
  static std::string Complaint(const Outcome& outcome);

  const Sandbox& sandbox;
  const ScratchSpace& scratch;
  const Toolchain& toolchain;
  int64_t max_unpacked_bytes;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_CONTEXT_H_
