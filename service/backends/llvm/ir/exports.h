#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_EXPORTS_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_EXPORTS_H_

#include <optional>
#include <string>
#include <vector>

#include "llvm/IR/Module.h"
#include "service/base/error.h"

namespace optgym {

// The definitions of a module that other modules may need. Without this check, deleting the program
// (`internalize,globaldce`) would be the best episode of all. It keeps only their names, and not
// the module.
class Exports {
 public:
  explicit Exports(const llvm::Module& module);

  // Names one that `module` no longer offers.
  std::optional<Error> FindLost(const llvm::Module& module) const;

 private:
  std::vector<std::string> names_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_EXPORTS_H_
