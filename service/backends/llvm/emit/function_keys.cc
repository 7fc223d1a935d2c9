#include "service/backends/llvm/emit/function_keys.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "service/backends/llvm/ir/ir_hasher.h"

namespace optgym {
namespace {

// Who refers to one global, directly or through constants.
struct Referrers {
  void Add(const llvm::Constant& used, IrHasher& hasher) {
    for (const llvm::Use& use : used.uses()) {
      const llvm::User* user = use.getUser();
      if (const auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) {
        functions[instruction->getFunction()].Add(hasher.SiteOf(*instruction), use.getOperandNo());
      } else if (const auto* function = llvm::dyn_cast<llvm::Function>(user)) {
        functions[function].Add(0);  // As its personality.
      } else if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(user)) {
        globals.push_back(global);
      } else if (seen.insert(user).second) {
        Add(*llvm::cast<llvm::Constant>(user), hasher);
      }
    }
  }

  llvm::SmallDenseMap<const llvm::Function*, Hash> functions;  // With the order of their uses.
  llvm::SmallVector<const llvm::GlobalValue*> globals;
  llvm::SmallPtrSet<const llvm::User*, 4> seen;
};

}  // namespace

std::optional<FunctionKeys> KeysOfFunctions(const llvm::Module& module) {
  IrHasher hasher;
  hasher.Begin(module);
  FunctionKeys keys;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const IrHasher::Part body = hasher.Body(function);
    Hash hash;
    hash.Add(hasher.Header(function).look, body.look, body.use_order,
             uint64_t{function.hasAddressTaken()});
    for (const llvm::BasicBlock& block : function) hash.Add(uint64_t{block.hasAddressTaken()});
    keys[&function] = hash.value();
  }

  // A load from a table may be folded, and lead on to any global that an initialiser has. So a
  // function that refers to such a table depends on all of those.
  uint64_t in_tables = 0;
  llvm::SmallPtrSet<const llvm::GlobalValue*, 16> tables;
  std::vector<std::pair<const llvm::Function*, const llvm::GlobalValue*>> references;
  uint64_t for_all = hasher.Surroundings(module).look;
  for (const llvm::GlobalValue& global : module.global_values()) {
    uint64_t own = hasher.Header(global).look;
    if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
        variable != nullptr && variable->hasInitializer()) {
      own = HashOf(own, hasher.OfConstant(*variable->getInitializer()));
    }
    if (global.getName().starts_with("__stack_chk")) for_all += own;  // These are found by name.
    Referrers referrers;
    referrers.Add(global, hasher);
    if (!referrers.globals.empty()) in_tables += own;
    tables.insert_range(referrers.globals);
    for (const auto& [function, order] : referrers.functions) {
      keys[function] += HashOf(own, order.value());
      references.emplace_back(function, &global);
    }
  }
  for (const auto& [function, global] : references) {
    if (tables.contains(global)) keys[function] += HashOf(in_tables);
  }
  for (auto& [function, key] : keys) key = HashOf(key, for_all);
  return hasher.saw_opaque() ? std::nullopt : std::optional(std::move(keys));
}

}  // namespace optgym
