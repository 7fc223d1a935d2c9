#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_TOOLS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_TOOLS_H_

#include <string>

#include "service/backends/llvm/ir/target.h"
#include "service/env/compilation_session.h"

namespace optgym {

inline constexpr const char* kReproducerFile = "input.bc";

// The commands with which stock tools do to `bitcode` what a session does.

inline Reproducer StockRun(std::string bitcode, std::vector<std::string> command,
                           const Settings& settings) {
  for (const auto& setting : settings) command.push_back(AsFlags({setting}, ""));
  command.emplace_back(kReproducerFile);
  return {kReproducerFile, std::move(bitcode), std::move(command)};
}

inline Reproducer OptimiserRun(std::string bitcode, const std::string& passes,
                               const Settings& settings) {
  return StockRun(std::move(bitcode),
                  {"opt", "--discard-value-names", "-passes=" + passes, "-disable-output"},
                  settings);
}

inline Reproducer CodeGeneratorRun(std::string bitcode, const CodeSettings& code) {
  return StockRun(std::move(bitcode),
                  {"llc", code.level == "O1" || code.level == "O3" ? "-" + code.level : "-O2",
                   code.position_independent ? "-relocation-model=pic" : "-relocation-model=static",
                   "-filetype=null"},
                  code.settings);
}

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_STOCK_TOOLS_H_
