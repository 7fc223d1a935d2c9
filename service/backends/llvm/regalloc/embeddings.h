#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_EMBEDDINGS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_EMBEDDINGS_H_

#include <array>

#include "llvm/ADT/StringMap.h"
#include "service/backends/llvm/regalloc/ranges.h"
#include "service/base/error.h"

namespace optgym {

// An instruction's opcode, and then the register class or the kind of each explicit operand.
std::vector<llvm::StringRef> TokensOf(const llvm::MachineInstr& instruction,
                                      const Machine& machine);

// A vector for each token of one target, in the manner of MIR2Vec. It is a text file with a line
// for each: the token and its numbers, with spaces between them.
class Vocabulary {
 public:
  static constexpr int kSize = 16;
  using Vector = std::array<double, kSize>;

  static Result<Vocabulary> Load(const std::string& name);

  // Its opcode's vector, and a fifth of each operand's. Unknown tokens count as zero.
  Vector Embed(const llvm::MachineInstr& instruction, const Machine& machine) const;
  // The mean over the instructions that use a range.
  Vector Embed(const std::vector<Use>& uses, const Machine& machine) const;

 private:
  llvm::StringMap<Vector> vectors_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_REGALLOC_EMBEDDINGS_H_
