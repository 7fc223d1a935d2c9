#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_GUARDED_PASSES_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_GUARDED_PASSES_H_

#include <string>
#include <vector>

#include "service/backends/llvm/guards/guards.h"

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace optgym {

// Puts a pipeline's guarded passes behind their guards. A guard sees the module as the passes
// before it have left it, and what runs is then what stock `opt` runs for WithoutLeftOut. The
// PassBuilder keeps a pointer to it, so it must last for as long as that parses or runs pipelines.
class GuardedPasses {
 public:
  // Teaches `builder` the names that Wrap makes.
  explicit GuardedPasses(llvm::PassBuilder& builder);
  GuardedPasses(const GuardedPasses&) = delete;

  // Gives the text to run on `module` in place of `text`. It may be empty.
  std::string Wrap(const std::string& text, const llvm::Module& module);

  // Once that has run: `text` without the passes whose guards objected, and why they did.
  std::string WithoutLeftOut(const std::string& text) const;
  std::vector<std::string> Notices() const;

 private:
  struct Site {
    std::string pass;
    Objection objection;
  };
  class Wrapper;

  std::vector<Site> sites_;  // In the order of the text.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_PASSES_GUARDED_PASSES_H_
