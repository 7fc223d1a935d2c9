#include "service/llvm/ir/change_tracker.h"

#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/raw_ostream.h"
#include "service/env/compilation_session.h"
#include "service/llvm/ir/private_member.h"

namespace optgym {

// The module's private counter for suffixes, as in `.str.12`. It doesn't print, but later names
// depend on it.
OPTGYM_PRIVATE_MEMBER(LastSuffix, const llvm::ValueSymbolTable, LastUnique);

namespace {

// Hashes which parts share each distinct metadata node.
class Sharing {
 public:
  uint64_t Add(const IrHasher::Part& part) {
    for (const llvm::MDNode* node : part.distinct) {
      hash_.Add(numbers_.try_emplace(node, numbers_.size()).first->second);
    }
    return part.look;
  }
  uint64_t value() const { return hash_.value(); }

 private:
  llvm::DenseMap<const llvm::MDNode*, uint32_t> numbers_;
  Hash hash_;
};

}  // namespace

Status ChangeTracker::Update(bool verify) {
  SetActivity("the verifier");
  const uint64_t before = look_;
  key_.reset();
  if (!plain_ && module_.debug_compile_units().empty()) OPTGYM_TRY(HashContent(verify));
  if (key_) return {};
  std::string text;
  llvm::raw_string_ostream(text) << module_;
  look_ = HashOf(text);
  return verify && look_ != before ? verifier_.CheckAll() : Status();
}

Status ChangeTracker::HashContent(bool verify) {
  hasher_.Begin(module_);
  Sharing sharing;
  Hash globals;
  for (const llvm::GlobalValue& global : module_.global_values()) {
    if (!llvm::isa<llvm::Function>(global)) globals.Add(sharing.Add(hasher_.Header(global)));
  }
  globals.Add(sharing.Add(hasher_.Rest(module_)));
  Hash look = globals;
  Hash surroundings = globals;
  Hash order;
  for (const llvm::Function& function : module_) {
    const uint64_t header = sharing.Add(hasher_.Header(function));
    const IrHasher::Part body = hasher_.Body(function);
    const uint64_t whole = HashOf(header, sharing.Add(body));
    if (std::exchange(looks_[&function], whole) != whole && verify) {
      OPTGYM_TRY(verifier_.Check(function, header));
    }
    look.Add(whole);
    order.Add(body.use_order);
    surroundings.Add(header);
  }
  if (std::exchange(globals_, globals.value()) != globals.value() && verify) {
    OPTGYM_TRY(verifier_.CheckGlobals());
  }
  if (hasher_.saw_opaque()) return {};
  surroundings_ = surroundings.value();
  look_ = look.Add(sharing.value()).value();
  key_ = HashOf(look_, order.value(), hasher_.GlobalUseOrder(module_),
                LastSuffix(module_.getValueSymbolTable()));
  return {};
}

}  // namespace optgym
