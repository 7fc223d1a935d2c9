#include "service/backends/llvm/ir/change_tracker.h"

#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/raw_ostream.h"
#include "service/env/compilation_session.h"

namespace optgym {

// The module's counter for suffixes, as in `.str.12`. It doesn't print, but later names depend on
// it, so two states that differ in it must not share a key. LLVM has no accessor for it; an
// explicit instantiation may name a private member, and the build fails if that one goes.
uint32_t LastSuffix(const llvm::ValueSymbolTable& table);
template <auto Member>
struct SuffixReader {
  friend uint32_t LastSuffix(const llvm::ValueSymbolTable& table) { return table.*Member; }
};
template struct SuffixReader<&llvm::ValueSymbolTable::LastUnique>;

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

Status Verify(const llvm::Module& module, const llvm::Function* function) {
  std::string report;
  llvm::raw_string_ostream stream(report);
  if (function != nullptr ? !llvm::verifyFunction(*function, &stream)
                          : !llvm::verifyModule(module, &stream)) {
    return {};
  }
  return Error{Code::kInternal, "INVALID_IR",
               "it left the IR invalid: " + llvm::StringRef(report).take_front(1000).trim().str()};
}

Status ChangeTracker::Update(bool verify) {
  SetActivity("the verifier");
  const uint64_t before = look_;
  key_.reset();
  if (!plain_ && module_.debug_compile_units().empty()) OPTGYM_TRY(HashContent(verify));
  if (key_) return {};
  std::string text;
  llvm::raw_string_ostream(text) << module_;
  look_ = HashOf(text);
  return verify && look_ != before ? Verify(module_) : Status();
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
  const bool whole = std::exchange(globals_, globals.value()) != globals.value();
  if (verify && whole) OPTGYM_TRY(Verify(module_));
  for (const llvm::Function& function : module_) {
    const uint64_t header = sharing.Add(hasher_.Header(function));
    const IrHasher::Part body = hasher_.Body(function);
    const uint64_t hash = HashOf(header, sharing.Add(body));
    if (std::exchange(looks_[&function], hash) != hash && verify && !whole) {
      OPTGYM_TRY(Verify(module_, &function));
    }
    look.Add(hash);
    order.Add(body.use_order);
    surroundings.Add(header);
  }
  if (hasher_.saw_opaque()) return {};
  surroundings_ = surroundings.value();
  look_ = look.Add(sharing.value()).value();
  key_ = HashOf(look_, order.value(), hasher_.GlobalUseOrder(module_),
                LastSuffix(module_.getValueSymbolTable()));
  return {};
}

}  // namespace optgym
