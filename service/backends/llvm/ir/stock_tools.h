#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_TOOLS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_TOOLS_H_

#include <string>

#include "service/backends/llvm/ir/target.h"
#include "service/env/compilation_session.h"

namespace optgym {

inline constexpr const char* kReproducerFile = "input.bc";

// The commands with which stock tools do to `bitcode` what a session does.

inline Reproducer OptimiserRun(std::string bitcode, const std::string& passes) {
  return {
      kReproducerFile,
      std::move(bitcode),
      {"opt", "--discard-value-names", "-passes=" + passes, "-disable-output", kReproducerFile}};
}

inline Reproducer CodeGeneratorRun(std::string bitcode, const CodeSettings& code) {
  return {kReproducerFile,
          std::move(bitcode),
          {"llc", code.level == "O1" || code.level == "O3" ? "-" + code.level : "-O2",
           code.position_independent ? "-relocation-model=pic" : "-relocation-model=static",
           "-filetype=null", kReproducerFile}};
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_TOOLS_H_
