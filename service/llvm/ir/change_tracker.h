#ifndef OPTGYM_SERVICE_LLVM_IR_CHANGE_TRACKER_H_
#define OPTGYM_SERVICE_LLVM_IR_CHANGE_TRACKER_H_

#include <cstdint>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"
#include "service/env/error.h"
#include "service/llvm/ir/ir_hasher.h"
#include "service/llvm/ir/quick_verifier.h"

namespace optgym {

// Follows a module through passes, and hashes and verifies again only what they changed.
//
// It finds that out for itself. instcombine, sccp, infer-alignment, argpromotion and others change
// code that they report as preserved, and one missed change would poison the cache.
class ChangeTracker {
 public:
  struct Since {
    bool verify = false;       // Fail if the changes left the module invalid.
    bool bodies_only = false;  // Only function passes ran, so no initialiser or name has changed.
    bool reported = true;      // A pass said that it changed something.
    // With `bodies_only`, and if known: the functions that they ran on, in the module's order.
    std::optional<std::vector<const llvm::Function*>> visited;
  };

  explicit ChangeTracker(const llvm::Module& module) : module_(module) {}

  Status Update(const Since& since);

  // See State.
  uint64_t key() const { return key_; }
  uint64_t look() const { return look_; }
  // Changes whenever the body of `function`, a definition, does.
  uint64_t BodyLook(const llvm::Function& function) const {
    return records_.find(&function)->second.body.look;
  }

  // The key of one function, and IrHasher::Checksum of its body. 0 for a new function.
  uint64_t KeyOf(const llvm::Function& function) const;
  uint64_t ChecksumOf(const llvm::Function& function) const;
  // A hash of all but the functions' bodies.
  uint64_t surroundings() const { return surroundings_; }

 private:
  struct Record {
    uint64_t header = 0;
    uint64_t checksum = 0;
    IrHasher::Part body;
  };

  const llvm::Module& module_;
  IrHasher hasher_;
  QuickVerifier verifier_{module_, hasher_};
  llvm::DenseMap<const llvm::Function*, Record> records_;
  IrHasher::Part rest_;
  uint64_t names_ = 0;
  uint64_t variables_ = 0;
  uint64_t surroundings_ = 0;
  uint64_t code_ = 0;  // The look, without debug info.
  uint64_t key_ = 0;
  uint64_t look_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_IR_CHANGE_TRACKER_H_
