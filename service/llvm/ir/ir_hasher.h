#ifndef OPTGYM_SERVICE_LLVM_IR_IR_HASHER_H_
#define OPTGYM_SERVICE_LLVM_IR_IR_HASHER_H_

#include <cstdint>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"
#include "service/env/hash.h"

namespace optgym {

// Hashes the parts of a module by content, so that equal IR has equal hashes in any process.
// Unlike llvm::StructuralHash it leaves nothing out, except the fields of debug-info nodes.
// It also hashes the order of use-lists, which doesn't print but steers passes.
class IrHasher {
 public:
  struct Part {
    uint64_t look = 0;       // All that prints.
    uint64_t use_order = 0;  // Of a function's arguments and instructions.
    // The part's distinct metadata nodes. Which of them other parts share is not in `look`.
    std::vector<const llvm::MDNode*> distinct;
  };

  // Call whenever the module may have changed. `everything` promises that each function's body will
  // be hashed again.
  void Begin(const llvm::Module& module, bool everything);

  // A much quicker hash of a body, by addresses. In one process, it tells whether function passes
  // have changed the body.
  static uint64_t Checksum(const llvm::Function& function);

  Part Body(const llvm::Function& function);
  // A global's name, type and attributes, without its body or initialiser.
  Part Header(const llvm::GlobalValue& global);
  // All initialisers, named metadata and module-wide settings.
  Part Rest(const llvm::Module& module);
  // The order of all uses of globals. Follows Body for each function that changed.
  uint64_t GlobalUseOrder(const llvm::Module& module);

  // For each instruction of the last Body: all but its operands, and the blocks of a phi.
  const std::vector<uint64_t>& fields() const { return fields_; }
  uint64_t OfType(const llvm::Type* type);
  uint64_t OfAttributes(llvm::AttributeList attributes);
  uint64_t OfConstant(const llvm::Constant& constant);
  // Metadata that is passed to a call.
  uint64_t OfArgument(const llvm::Metadata& metadata) { return Finish(OfMetadata(&metadata)).look; }

 private:
  struct ByContent;

  // Counts the blocks and instructions of the function that Body is hashing.
  uint64_t PlaceOf(const llvm::Value* value) const;
  uint64_t OfAttributes(llvm::AttributeSet attributes);
  uint64_t OfName(const llvm::GlobalValue& global);
  uint64_t OfMetadata(const llvm::Metadata* metadata);
  uint64_t OfInstruction(const llvm::Instruction& instruction, uint64_t site);
  uint64_t OfUses(const llvm::Constant& constant);
  Part Finish(uint64_t look, uint64_t use_order = 0);

  // Types, attributes, plain constants and plain metadata, which never change and are never freed.
  llvm::DenseMap<const void*, uint64_t> forever_;
  llvm::DenseMap<llvm::AttributeSet, uint64_t> attribute_sets_;
  // Until the next Begin.
  llvm::DenseMap<const llvm::Constant*, uint64_t> constants_;
  llvm::DenseMap<const llvm::Constant*, uint64_t> constant_uses_;
  // Where each instruction that uses a global stands. Entries of deleted ones are never read.
  llvm::DenseMap<const llvm::User*, uint64_t> sites_;
  std::vector<uint64_t> fields_;
  // For the current Part.
  std::vector<uint32_t> block_places_;  // By LLVM's number for the block.
  llvm::DenseMap<const llvm::MDNode*, uint64_t> nodes_;
  std::vector<const llvm::MDNode*> distinct_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_LLVM_IR_IR_HASHER_H_
