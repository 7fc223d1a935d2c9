#include "service/llvm/ir/change_tracker.h"

#include <span>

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

uint64_t HashOfText(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return HashOf(text);
}

}  // namespace

Status ChangeTracker::Update(const Since& since) {
  SetActivity("the verifier");
  // A checksum of addresses misses a global's new name, and a constant made in the place of
  // another. Passes that do the latter report it.
  Hash names;
  for (const llvm::GlobalValue& global : module_.global_values()) names.Add(global.getName());
  const bool renamed = std::exchange(names_, names.value()) != names.value();
  const bool everything = !since.bodies_only && (since.reported || renamed);
  hasher_.Begin(module_, everything);
  std::span<const llvm::Function* const> visited;
  if (since.visited) visited = *since.visited;
  const uint64_t old_variables = variables_;
  const uint64_t old_rest = rest_.look;
  Sharing sharing;
  Hash look;
  Hash order;

  Hash variables;
  for (const llvm::GlobalValue& global : module_.global_values()) {
    if (!llvm::isa<llvm::Function>(global)) variables.Add(sharing.Add(hasher_.Header(global)));
  }
  variables_ = variables.value();
  if (!since.bodies_only || variables_ != old_variables) rest_ = hasher_.Rest(module_);
  look.Add(variables_, sharing.Add(rest_));

  Hash surroundings = look;
  for (const llvm::Function& function : module_) {
    Record& record = records_[&function];
    const uint64_t before = HashOf(record.header, record.body.look);
    record.header = sharing.Add(hasher_.Header(function));
    const bool was_visited = !visited.empty() && visited.front() == &function;
    if (was_visited) visited = visited.subspan(1);
    bool hashed = false;
    if (was_visited || !since.visited || function.isDeclaration() || record.checksum == 0) {
      const uint64_t checksum = IrHasher::Checksum(function);
      hashed = std::exchange(record.checksum, checksum) != checksum || everything;
      if (hashed) record.body = hasher_.Body(function);
    }
    if (since.verify && HashOf(record.header, record.body.look) != before) {
      if (!hashed) hasher_.Body(function);
      OPTGYM_TRY(verifier_.Check(function, record.header));
    }
    look.Add(record.header, sharing.Add(record.body));
    order.Add(record.body.use_order);
    surroundings.Add(record.header);
  }
  surroundings_ = surroundings.value();

  const bool debug_info = !module_.debug_compile_units().empty();
  if (since.verify && (variables_ != old_variables || rest_.look != old_rest)) {
    OPTGYM_TRY(verifier_.CheckGlobals());
  }
  // The hasher can't see into debug info, so a module that has some is printed, if it has changed.
  look.Add(sharing.value());
  if (!debug_info) {
    look_ = look.value();
  } else if (look.value() != code_ || since.reported) {
    look_ = HashOfText(module_);
  }
  code_ = look.value();
  key_ = HashOf(look_, order.value(), hasher_.GlobalUseOrder(module_),
                LastSuffix(module_.getValueSymbolTable()));
  return {};
}

uint64_t ChangeTracker::KeyOf(const llvm::Function& function) const {
  const auto found = records_.find(&function);
  if (found == records_.end()) return 0;
  return HashOf(found->second.header, found->second.body.look, found->second.body.use_order);
}

uint64_t ChangeTracker::ChecksumOf(const llvm::Function& function) const {
  const auto found = records_.find(&function);
  return found == records_.end() ? 0 : found->second.checksum;
}

}  // namespace optgym
