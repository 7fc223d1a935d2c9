// The guard of iroutliner. It outlines a copy of the module, and examines what moved.

#include <vector>

#include "llvm/ADT/StringSet.h"
#include "llvm/Analysis/IRSimilarityIdentifier.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/IR/Verifier.h"
#include "service/backends/llvm/guards/comparison.h"
#include "service/backends/llvm/guards/guards.h"
#include "service/backends/llvm/ir/load.h"
#include "service/backends/llvm/ir/stock_passes.h"
#include "service/base/names.h"

namespace optgym {
namespace {

using llvm::Attribute;
using llvm::dyn_cast;
using llvm::Function;
using llvm::Instruction;

// Instructions that the outliner finds again elsewhere, as positions in the module.
using Stretch = std::vector<size_t>;

llvm::StringRef NameOf(Attribute attribute) {
  return attribute.isStringAttribute() ? attribute.getKindAsString()
                                       : Attribute::getNameFromAttrKind(attribute.getKindAsEnum());
}

// The new function may have these or lack them, whatever its callers have.
bool IsHint(Attribute attribute) {
  return llvm::is_contained({"alwaysinline", "cold", "hot", "inlinehint", "min-legal-vector-width",
                             "minsize", "noinline", "optsize"},
                            NameOf(attribute));
}

// Facts about a whole function: the new one may lack them, but has them only if its callers do.
bool IsPromise(Attribute attribute) {
  return llvm::is_contained({"alloc-family", "allockind", "allocsize", "memory", "mustprogress",
                             "nobuiltin", "nocallback", "nofree", "norecurse", "noreturn", "nosync",
                             "nounwind", "speculatable", "willreturn"},
                            NameOf(attribute));
}

// How code is generated: the new function must have these just as its callers do.
bool IsSetting(Attribute attribute) {
  const llvm::StringRef name = NameOf(attribute);
  return name.starts_with("no-builtin") || name.contains("-fp-math") ||
         name.starts_with("sign-return-address") || name.starts_with("ssp") ||
         llvm::is_contained(
             {"branch-target-enforcement", "disable-tail-calls", "frame-pointer",
              "guarded-control-stack", "less-precise-fpmad", "no-frame-pointer-elim",
              "no-jump-tables", "no-trapping-math", "noimplicitfloat", "noredzone",
              "null_pointer_is_valid", "probe-stack", "stack-protector-buffer-size", "target-cpu",
              "target-features", "tune-cpu", "use-soft-float", "uwtable", "vscale_range"},
             name);
}

Objection ObjectToMove(const Function& from, const Function& to) {
  const std::string code = "code of " + Quote(from.getName());
  if (from.hasSection()) return code + " would leave its section " + Quote(from.getSection());
  if (from.hasGC() || from.hasPartition()) return code + " would lose its collector or partition";
  const llvm::AttributeSet had = from.getAttributes().getFnAttrs();
  const llvm::AttributeSet has = to.getAttributes().getFnAttrs();
  for (const Attribute attribute : had) {
    if (IsHint(attribute) || IsPromise(attribute)) continue;
    if (!IsSetting(attribute) || !llvm::is_contained(has, attribute)) {
      return code + " depends on its attribute " + Quote(NameOf(attribute));
    }
  }
  for (const Attribute attribute : has) {
    if (!IsHint(attribute) && !llvm::is_contained(had, attribute)) {
      return code + " would gain the attribute " + Quote(NameOf(attribute));
    }
  }
  return std::nullopt;
}

// Whether it means the same in any frame.
bool IsMovable(const llvm::IntrinsicInst& call) {
  const Function& callee = *call.getCalledFunction();
  return llvm::isa<llvm::MemIntrinsic, llvm::AssumeInst>(call) ||
         call.getIntrinsicID() == llvm::Intrinsic::expect ||
         call.getIntrinsicID() == llvm::Intrinsic::trap ||
         (callee.isSpeculatable() && callee.doesNotAccessMemory() && !callee.isTargetIntrinsic());
}

Objection ObjectToNewFunction(const Function& function) {
  // Its result would say which way it left, and the outliner confuses that with other constants.
  if (!function.getReturnType()->isVoidTy()) return "it would outline code that has several exits";
  for (const Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::PHINode>(instruction)) return "it would outline a phi";
    const auto* call = dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr) continue;
    const Function* callee = call->getCalledFunction();
    if (const auto* intrinsic = dyn_cast<llvm::IntrinsicInst>(call)) {
      if (!IsMovable(*intrinsic)) return "it would move a call of " + Quote(callee->getName());
    } else if (function.doesNotRecurse() && (callee == nullptr || !callee->isDeclaration())) {
      return "the new function may recurse, and would say that it does not";
    }
  }
  for (const llvm::User* user : function.users()) {
    const Function& caller = *llvm::cast<Instruction>(user)->getFunction();
    if (Objection objection = ObjectToMove(caller, function)) return objection;
  }
  return std::nullopt;
}

bool Contains(const llvm::Value* value, const llvm::DenseSet<const llvm::Value*>& parts) {
  if (!llvm::isa<llvm::Constant>(value) || llvm::isa<llvm::GlobalValue>(value)) return false;
  return llvm::any_of(llvm::cast<llvm::Constant>(value)->operand_values(), [&](const auto* part) {
    return parts.contains(part) || Contains(part, parts);
  });
}

bool MustStayDirect(const llvm::Value* callee) {
  const auto* function = dyn_cast<Function>(callee);
  return function != nullptr && (function->hasFnAttribute(Attribute::AlwaysInline) ||
                                 function->hasFnAttribute(Attribute::ReturnsTwice));
}

// What keeps one function, whose arguments are the operands that differ, from standing for both.
llvm::StringRef Difference(const std::vector<const Instruction*>& code, const Stretch& left,
                           const Stretch& right) {
  Comparison comparison;
  for (const auto [a, b] : llvm::zip(left, right)) {
    if (!comparison.Pair(code[a], code[b]) ||
        !comparison.Pair(code[a]->getParent(), code[b]->getParent())) {
      return "their blocks";
    }
  }
  llvm::DenseSet<const llvm::Value*> arguments;
  for (const auto [a, b] : llvm::zip(left, right)) {
    if (const auto what = comparison.Difference(*code[a], *code[b]); !what.empty()) return what;
    if (!code[a]->isSameOperationAs(code[b])) return "an operation";
    for (const auto [one, other] :
         llvm::zip(code[a]->operand_values(), code[b]->operand_values())) {
      if (!comparison.Pair(one, other)) return "the order of operands";
      if (one == other) continue;
      if (MustStayDirect(one) || MustStayDirect(other)) return "a call that must stay direct";
      arguments.insert_range(std::array{one, other});
    }
  }
  for (const size_t position : llvm::concat<const size_t>(left, right)) {
    for (const llvm::Value* operand : code[position]->operand_values()) {
      if (Contains(operand, arguments)) return "a constant that is also part of another";
    }
  }
  return "";
}

// Runs the outliner on a copy of a module, which it borrows, and keeps track of what that moved.
class Trial {
 public:
  explicit Trial(llvm::Module& copy) : copy_(copy) {
    for (Function& function : copy) {
      old_functions_.insert(function.getName());
      for (Instruction& instruction : llvm::instructions(function))
        code_.emplace_back(&instruction);
    }
  }

  Status Outline() {
    OPTGYM_ASSIGN(const auto passes, StockPasses::For(copy_));
    llvm::DenseMap<const llvm::Value*, size_t> positions;
    for (const llvm::Value* instruction : code_)
      positions.try_emplace(instruction, positions.size());
    auto& similar = passes->analyses().getResult<llvm::IRSimilarityAnalysis>(copy_);
    for (const auto& group : *similar.getSimilarity()) {
      std::vector<Stretch>& stretches = groups_.emplace_back();
      for (const auto& candidate : group) {
        Stretch& stretch = stretches.emplace_back();
        for (const auto& data : candidate) stretch.push_back(positions.lookup(data.Inst));
      }
    }
    return passes->Run("iroutliner");
  }

  bool IsNew(const Function& function) const {
    return !function.isDeclaration() && !old_functions_.contains(function.getName());
  }

  // Each group has the stretches that may now be one function.
  std::vector<std::vector<Stretch>> Outlined() const {
    const auto moved = [&](size_t position) {
      const auto* instruction = llvm::cast_if_present<Instruction>(code_[position]);
      return instruction == nullptr || IsNew(*instruction->getFunction());
    };
    std::vector<std::vector<Stretch>> groups = groups_;
    for (std::vector<Stretch>& group : groups) {
      std::erase_if(group, [&](const Stretch& stretch) { return !llvm::all_of(stretch, moved); });
    }
    return groups;
  }

 private:
  llvm::Module& copy_;
  llvm::StringSet<> old_functions_;
  std::vector<llvm::WeakVH> code_;  // Null once deleted.
  std::vector<std::vector<Stretch>> groups_;
};

}  // namespace

Objection ObjectToOutlining(const llvm::Module& module) {
  llvm::LLVMContext context;
  const Result<std::unique_ptr<llvm::Module>> copy = ReadBitcode(WriteBitcode(module), context);
  if (!copy.ok()) return copy.error().message;
  Trial trial(**copy);
  if (const Status status = trial.Outline(); !status.ok()) return status.error().message;
  if (llvm::verifyModule(**copy)) return "it would leave the IR invalid";
  for (const Function& function : **copy) {
    if (!trial.IsNew(function)) continue;
    if (Objection objection = ObjectToNewFunction(function)) return objection;
  }
  std::vector<const Instruction*> code;
  for (const Function& function : module) {
    for (const Instruction& instruction : llvm::instructions(function))
      code.push_back(&instruction);
  }
  for (const std::vector<Stretch>& group : trial.Outlined()) {
    for (size_t i = 1; i < group.size(); ++i) {
      const llvm::StringRef what = Difference(code, group[0], group[i]);
      if (what.empty()) continue;
      return "it would make one function of code in " +
             Quote(code[group[0][0]]->getFunction()->getName()) + " and " +
             Quote(code[group[i][0]]->getFunction()->getName()) + " that differs in " + what.str();
    }
  }
  return std::nullopt;
}

}  // namespace optgym
