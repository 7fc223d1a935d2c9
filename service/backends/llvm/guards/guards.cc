#include "service/backends/llvm/guards/guards.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "service/base/names.h"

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

Objection ObjectToUnsplitCoroutines(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration() && function.isPresplitCoroutine()) {
      return "the coroutine " + Quote(function.getName()) + " is yet to be split";
    }
  }
  return std::nullopt;
}

// Nothing may stand between a `musttail` call and its return. Splitting a coroutine makes such
// calls.
Objection ObjectToMergingReturns(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    for (const llvm::BasicBlock& block : function) {
      if (block.getTerminatingMustTailCall() != nullptr) {
        return Quote(function.getName()) + " has a call that must be a tail call";
      }
    }
  }
  return ObjectToUnsplitCoroutines(module);
}

// _FORTIFY_SOURCE asks for the size of a buffer. "Unknown", said too early, removes the check.
Objection ObjectToGivingUpOnSizes(const llvm::Module& module) {
  const auto asks = [](const llvm::Function& function) {
    return function.getIntrinsicID() == llvm::Intrinsic::objectsize && !function.use_empty();
  };
  if (llvm::none_of(module, asks)) return std::nullopt;
  for (const llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    if (name.starts_with("__") && name.ends_with("_chk") && !function.use_empty()) {
      return "it could switch off the check of a buffer's size in " + Quote(name);
    }
  }
  return std::nullopt;
}

// cg-profile adds its flag a second time, and the module is then not valid.
Objection ObjectToSecondCallGraph(const llvm::Module& module) {
  if (module.getModuleFlag("CG Profile") == nullptr) return std::nullopt;
  return "the module already has a call graph profile, and LLVM can't add another";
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

Objection ObjectToLto(const llvm::Module& module) {
  Objection objection = ObjectToWholeProgram(module);
  return objection ? objection : ObjectToSecondCallGraph(module);
}

// At O0 it runs elim-avail-extern, and no inliner before that.
Objection ObjectToThinLtoAtO0(const llvm::Module& module) {
  Objection objection = ObjectToWholeProgram(module);
  return objection ? objection : ObjectToDroppingDefinitions(module);
}

}  // namespace

Guard GuardOf(std::string_view pass) {
  if (pass == "thinlto<O0>") return ObjectToThinLtoAtO0;
  if (pass == "default<O0>") return nullptr;
  if (pass.starts_with("globaldce<vfe")) return ObjectToWholeProgram;
  return llvm::StringSwitch<Guard>(llvm::StringRef(pass).split('<').first)
      .Case("mergefunc", ObjectToMerging)
      .Case("iroutliner", ObjectToOutlining)
      .Case("elim-avail-extern", ObjectToDroppingDefinitions)
      .Case("mergereturn", ObjectToMergingReturns)
      .Case("lower-constant-intrinsics", ObjectToGivingUpOnSizes)
      .Cases({"cg-profile", "default"}, ObjectToSecondCallGraph)
      .Cases({"lto", "thinlto"}, ObjectToLto)
      .Cases({"wholeprogramdevirt", "lowertypetests", "simplify-type-tests", "cross-dso-cfi"},
             ObjectToWholeProgram)
      .Default(nullptr);
}

bool IsAskedFirst(std::string_view pass) {
  return llvm::is_contained({"mergereturn", "lower-constant-intrinsics"}, pass);
}

}  // namespace optgym
