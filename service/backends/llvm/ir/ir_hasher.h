#ifndef OPTGYM_SERVICE_BACKENDS_LLVM_IR_IR_HASHER_H_
#define OPTGYM_SERVICE_BACKENDS_LLVM_IR_IR_HASHER_H_

#include <cstdint>
#include <vector>

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/Module.h"
#include "service/base/hash.h"

namespace optgym {

// Hashes the parts of a module by content, so that equal IR has equal hashes in any process. Unlike
// llvm::StructuralHash it leaves nothing out, or else says so in saw_opaque. It also hashes the
// order of use-lists, which doesn't print but steers passes. It remembers types and attributes by
// their addresses, so it serves one LLVMContext.
class IrHasher {
 public:
  struct Part {
    uint64_t look = 0;       // All that prints.
    uint64_t use_order = 0;  // Of a function's arguments, blocks and instructions.
    // The part's distinct metadata nodes. Which of them other parts share is not in `look`.
    std::vector<const llvm::MDNode*> distinct;
  };

  // Call whenever the module may have changed, and then hash all of it again.
  void Begin(const llvm::Module& module);
  // Whether, since Begin, it has met something that it can't see into: debug info, or a structure
  // type with no name. Its hashes then miss changes, or differ between processes.
  bool saw_opaque() const { return saw_opaque_ || has_unnamed_type_; }

  Part Body(const llvm::Function& function);
  // A global's name, type and attributes, without its body or initialiser.
  Part Header(const llvm::GlobalValue& global);
  // All initialisers, named metadata and module-wide settings.
  Part Rest(const llvm::Module& module);
  // The same without the initialisers.
  Part Surroundings(const llvm::Module& module);
  uint64_t OfConstant(const llvm::Constant& constant);
  // Where a user of a global stands in its function. Follows Body for that function.
  uint64_t SiteOf(const llvm::Instruction& user) const { return sites_.lookup(&user); }
  // The order of all uses of globals. Follows Body for each function.
  uint64_t GlobalUseOrder(const llvm::Module& module);

 private:
  struct ByContent;

  // Counts the blocks and instructions of the function that Body is hashing.
  uint64_t PlaceOf(const llvm::Value* value) const;
  uint64_t OfType(const llvm::Type* type);
  uint64_t OfAttributes(llvm::AttributeList attributes);
  uint64_t OfAttributes(llvm::AttributeSet attributes);
  uint64_t OfKind(unsigned kind, const llvm::LLVMContext& context);
  uint64_t OfName(const llvm::GlobalValue& global);
  uint64_t OfMetadata(const llvm::Metadata* metadata);
  uint64_t OfInstruction(const llvm::Instruction& instruction, uint64_t site);
  uint64_t OfUses(const llvm::Constant& constant);
  Part Finish(uint64_t look, uint64_t use_order = 0);

  // Types and attributes are never freed, and change only when a structure type is renamed.
  llvm::DenseMap<const void*, uint64_t> lasting_;
  llvm::DenseMap<llvm::AttributeSet, uint64_t> attribute_sets_;
  std::vector<std::pair<const llvm::StructType*, std::string>> type_names_;
  bool has_unnamed_type_ = false;
  std::vector<uint64_t> kinds_;  // The names of the kinds of metadata, by number.

  // Until the next Begin.
  bool saw_opaque_ = false;
  llvm::DenseMap<const llvm::Constant*, uint64_t> constants_;
  llvm::DenseMap<const llvm::Constant*, uint64_t> constant_uses_;
  llvm::DenseMap<const llvm::Metadata*, uint64_t> plain_metadata_;  // With no distinct node in it.
  llvm::DenseMap<const llvm::User*, uint64_t> sites_;  // Where each user of a global stands.
  // For the current Part.
  llvm::DenseMap<const llvm::Value*, uint32_t> places_;  // Of its blocks and instructions.
  llvm::DenseMap<const llvm::MDNode*, uint64_t> nodes_;
  std::vector<const llvm::MDNode*> distinct_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BACKENDS_LLVM_IR_IR_HASHER_H_
