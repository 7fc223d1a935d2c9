#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IMPORT_CLANG_TOOLCHAIN_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IMPORT_CLANG_TOOLCHAIN_H_

#include "service/datasets/install/toolchain.h"

namespace optgym {

// The Toolchain for programs that LLVM's environments will get: clang, and the tools beside it. It
// runs in `optgym datasets`, not in a worker, and has no state.
class ClangToolchain final : public Toolchain {
 public:
  Result<std::vector<std::string>> CompilerFor(const InstallContext& install,
                                               const std::string& target, bool cxx) const override;
  Result<MadeFile> Check(const InstallContext& install, const fs::path& root,
                         const SourceFile& source) const override;
  Result<bool> Link(const InstallContext& install, const std::vector<MadeFile>& parts,
                    const std::vector<std::string>& libraries, bool for_host) const override;
  Result<std::string> CompileKernel(const InstallContext& install, const fs::path& root,
                                    const std::string& file) const override;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IMPORT_CLANG_TOOLCHAIN_H_
