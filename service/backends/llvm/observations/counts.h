#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_COUNTS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_COUNTS_H_

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "llvm/IR/Function.h"

namespace optgym {

// CompilerGym's InstCount and Autophase vectors. Their layouts, and what counts as an operand, are
// LLVM 10's. Each is a sum over functions, declarations included.
struct Counts {
  std::array<int32_t, 70> inst_count{};
  std::array<int32_t, 56> autophase{};

  int64_t instructions() const { return inst_count[0]; }
  Counts& operator+=(const Counts& other);
};

Counts CountFunction(const llvm::Function& function);
Counts CountDeclaration();

std::vector<std::string> InstCountLabels();
std::vector<std::string> AutophaseLabels();

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_OBSERVATIONS_COUNTS_H_
