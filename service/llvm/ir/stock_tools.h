#ifndef OPTGYM_SERVICE_LLVM_IR_STOCK_TOOLS_H_
#define OPTGYM_SERVICE_LLVM_IR_STOCK_TOOLS_H_

#include <string>

#include "service/env/compilation_session.h"
#include "service/llvm/ir/target.h"

namespace optgym {

// The commands with which stock tools do to `bitcode` what a session does.

inline Reproducer OptimiserRun(std::string bitcode, const std::string& passes) {
  return {
      std::move(bitcode),
      {"opt", "--discard-value-names", "-passes=" + passes, "-disable-output", Reproducer::kInput}};
}

inline Reproducer CodeGeneratorRun(std::string bitcode, const CodeSettings& code) {
  return {std::move(bitcode),
          {"llc", code.level == "O1" || code.level == "O3" ? "-" + code.level : "-O2",
           code.position_independent ? "-relocation-model=pic" : "-relocation-model=static",
           "-filetype=null", Reproducer::kInput}};
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_IR_STOCK_TOOLS_H_
