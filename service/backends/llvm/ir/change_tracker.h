#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_CHANGE_TRACKER_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_CHANGE_TRACKER_H_

#include <cstdint>
#include <optional>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"
#include "service/backends/llvm/ir/ir_hasher.h"
#include "service/base/error.h"

namespace optgym {

// Verifies `function`, or with null all of `module`.
Status Verify(const llvm::Module& module, const llvm::Function* function = nullptr);

// Follows a module through passes: it hashes all of it after each, and verifies what changed. It
// borrows the module.
//
// It believes nothing about what a pass touches or reports. Many change code that they report as
// preserved, and a function pass can rewrite a global's initialiser.
class ChangeTracker {
 public:
  // With `plain` it takes no shortcut: it always prints the module, and verifies the whole.
  explicit ChangeTracker(const llvm::Module& module, bool plain = false)
      : module_(module), plain_(plain) {}

  // With `verify`, fails if the changes left the module invalid.
  Status Update(bool verify);

  // See State. There is no key for a module that had to be printed, as one with debug info must be:
  // what LLVM keeps beside its text, such as the order of debug records' uses, can't all be read.
  std::optional<uint64_t> key() const { return key_; }
  uint64_t look() const { return look_; }

  // Changes whenever `function` does.
  uint64_t LookOf(const llvm::Function& function) const {
    return key_ ? looks_.lookup(&function) : look_;
  }
  // Changes whenever anything but the functions' bodies does.
  uint64_t surroundings() const { return key_ ? surroundings_ : look_; }

 private:
  // Leaves no key if the module has something that the hasher can't see into.
  Status HashContent(bool verify);

  const llvm::Module& module_;
  const bool plain_;
  IrHasher hasher_;
  llvm::DenseMap<const llvm::Function*, uint64_t> looks_;
  uint64_t globals_ = 0;  // The look of all but the functions.
  uint64_t surroundings_ = 0;
  std::optional<uint64_t> key_;
  uint64_t look_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_CHANGE_TRACKER_H_
