#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_TOOLCHAIN_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_TOOLCHAIN_H_

#include <memory>
#include <string>
#include <vector>

#include "service/datasets/catalog/benchmark.h"
#include "service/sandbox/plan_runner.h"

namespace optgym {

struct InstallContext;

// What the making of a dataset asks of the compiler that will be given its programs. Tools run in
// the context's sandbox. What is wrong with a file is a BAD_PROGRAM. Thread-safe; its methods
// block.
class Toolchain {
 public:
  virtual ~Toolchain() = default;

  // The start of a command that takes GCC's flags, and compiles C, or with `cxx` C++, for `target`.
  // Fails for a target that it lacks.
  virtual Result<std::vector<std::string>> CompilerFor(const InstallContext& install,
                                                       const std::string& target,
                                                       bool cxx) const = 0;

  // Tries a file as the daemon will use it, with only `root` in sight. Gives what Link takes.
  virtual Result<MadeFile> Check(const InstallContext& install, const fs::path& root,
                                 const SourceFile& source) const = 0;

  // Links checked files, and tells whether they have a `main`. If they do, but make no executable
  // for this machine with `libraries`, a note says why.
  virtual Result<bool> Link(const InstallContext& install, const std::vector<MadeFile>& parts,
                            const std::vector<std::string>& libraries, bool for_host) const = 0;

  // Makes a file that the daemon takes of the OpenCL kernel `file`, beside it, and gives its name.
  virtual Result<std::string> CompileKernel(const InstallContext& install, const fs::path& root,
                                            const std::string& file) const = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_TOOLCHAIN_H_
