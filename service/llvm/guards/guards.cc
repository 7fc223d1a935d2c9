#include "service/llvm/guards/guards.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstrTypes.h"
#include "service/env/names.h"

namespace optgym {
namespace {

// Headers count on `always_inline` at every level, so no library defines such a function.
Objection ObjectToDroppingDefinitions(const llvm::Module& module) {
  const auto must_inline = [](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    return call != nullptr && call->hasFnAttr(llvm::Attribute::AlwaysInline);
  };
  for (const llvm::Function& function : module) {
    if (!function.hasAvailableExternallyLinkage() || function.use_empty()) continue;
    if (function.hasFnAttribute(llvm::Attribute::AlwaysInline) ||
        llvm::any_of(function.users(), must_inline)) {
      return Quote(function.getName()) + " is yet to be inlined, and no library need define it";
    }
  }
  return std::nullopt;
}

Objection ObjectToCoroutineCleanup(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() && function.isPresplitCoroutine()) {
      return "the coroutine " + Quote(function.getName()) + " is yet to be split";
    }
  }
  return std::nullopt;
}

// Type metadata lists the classes that a call may reach, and is complete only at the link.
Objection ObjectToWholeProgram(const llvm::Module& module) {
  for (const llvm::GlobalObject& global : module.global_objects()) {
    const llvm::StringRef name = global.getName();
    if (global.hasMetadata(llvm::LLVMContext::MD_type) || name.starts_with("llvm.type.") ||
        name.starts_with("llvm.public.type.")) {
      return "the module has type metadata, which other modules may add to";
    }
  }
  return std::nullopt;
}

// At O0 it runs elim-avail-extern, and no inliner before that.
Objection ObjectToThinLtoAtO0(const llvm::Module& module) {
  Objection objection = ObjectToWholeProgram(module);
  return objection ? objection : ObjectToDroppingDefinitions(module);
}

}  // namespace

Guard GuardOf(std::string_view pass) {
  if (pass == "thinlto<O0>") return ObjectToThinLtoAtO0;
  if (pass.starts_with("globaldce<vfe")) return ObjectToWholeProgram;
  return llvm::StringSwitch<Guard>(llvm::StringRef(pass).split('<').first)
      .Case("mergefunc", ObjectToMerging)
      .Case("iroutliner", ObjectToOutlining)
      .Case("elim-avail-extern", ObjectToDroppingDefinitions)
      .Case("coro-cleanup", ObjectToCoroutineCleanup)
      .Cases({"lto", "thinlto", "wholeprogramdevirt", "lowertypetests", "simplify-type-tests",
              "cross-dso-cfi"},
             ObjectToWholeProgram)
      .Default(nullptr);
}

}  // namespace optgym
