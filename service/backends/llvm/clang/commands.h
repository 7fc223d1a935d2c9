#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_COMMANDS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_COMMANDS_H_

#include <optional>
#include <string>
#include <vector>

#include "service/env/build_plan.h"
#include "service/env/program.h"
#include "service/env/spaces.h"

namespace optgym {

// Command lines for clang and the tools beside it. This links no LLVM, so `optgym` can use it too.

// The flags that make `toolchain`'s clang compile C, or with `cxx` C++, for `target`.
Result<std::vector<std::string>> ClangFlagsFor(const std::string& toolchain,
                                               const std::string& target, bool cxx);

// The plan that gives a C or C++ file's unoptimised bitcode, or nothing for a file of IR. It
// honours the options `level`, `target` and `source_positions`.
Result<std::optional<BuildPlan>> CompilePlan(const std::string& toolchain,
                                             const Program::File& file, const Options& options);

// What a file's flags ask of the code generator, where its IR does not record that.
struct CodegenFlags {
  // Reads those of the clang driver, and those of `clang -cc1`.
  static CodegenFlags Of(const std::vector<std::string>& flags);

  bool function_sections = false;
  bool data_sections = false;
  bool fuse_floats = false;  // -ffp-contract=fast.
  bool tls_descriptors = false;
  bool address_significance = true;
  bool call_site_info = false;  // Debug info records what each call passes.
  std::string cpu;              // Empty for the target's generic one.
  std::string features;         // As in "+avx2,-x87".
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_CLANG_COMMANDS_H_
