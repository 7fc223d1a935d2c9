#ifndef OPTGYM_SERVICE_LLVM_IR_CHANGE_TRACKER_H_
#define OPTGYM_SERVICE_LLVM_IR_CHANGE_TRACKER_H_

#include <cstdint>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Module.h"
#include "service/env/error.h"
#include "service/llvm/ir/ir_hasher.h"

namespace optgym {

// Follows a module through passes, and hashes and verifies again only what they changed.
class ChangeTracker {
 public:
  explicit ChangeTracker(const llvm::Module& module) : module_(module) {}

  // A function pass may have changed `function`, and added globals or raised their alignment.
  void Touch(const llvm::Function& function) { touched_.insert(&function); }
  void TouchAll() { touched_all_ = true; }

  // Brings the hashes up to date. With `verify`, fails if the changes left the module invalid.
  Status Update(bool verify);

  // See State.
  uint64_t key() const { return key_; }
  uint64_t look() const { return look_; }
  // Changes whenever the body of `function`, a definition, does.
  uint64_t BodyLook(const llvm::Function& function) const {
    return records_.find(&function)->second.body.look;
  }

 private:
  struct Record {
    uint64_t header = 0;
    IrHasher::Part body;
  };

  Status Verify(const std::vector<const llvm::Function*>& functions, bool whole_module) const;

  const llvm::Module& module_;
  IrHasher hasher_;
  llvm::SmallPtrSet<const llvm::Function*, 16> touched_;
  bool touched_all_ = true;
  llvm::DenseMap<const llvm::Function*, Record> records_;
  IrHasher::Part rest_;
  uint64_t variables_ = 0;
  uint64_t key_ = 0;
  uint64_t look_ = 0;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_IR_CHANGE_TRACKER_H_
