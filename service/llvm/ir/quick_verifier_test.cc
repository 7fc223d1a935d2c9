#include "service/llvm/ir/quick_verifier.h"

#include <random>

#include "catch2/catch_test_macros.hpp"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

namespace optgym {
namespace {

constexpr const char* kIr = R"(
  @g = global {i32, i64} zeroinitializer
  declare i32 @personality(...)
  declare i32 @callee(ptr, i32)
  define i32 @f(i32 %n, ptr %p, i1 %c) personality ptr @personality {
  entry:
    %slot = alloca i64
    call void @llvm.lifetime.start.p0(ptr %slot)
    %first = load i32, ptr %p, !range !0
    switch i32 %n, label %loop [i32 1, label %side
                                i32 2, label %end]
  loop:
    %i = phi i32 [0, %entry], [%next, %latch], [%abs, %side]
    %sum = phi i32 [%first, %entry], [%got, %latch], [1, %side]
    %field = getelementptr {i32, i64}, ptr @g, i32 %i, i32 1
    %wide = sext i32 %sum to i64
    store i64 %wide, ptr %field
    %got = invoke i32 @callee(ptr nonnull %slot, i32 %i) to label %latch unwind label %pad
  latch:
    %next = add i32 %i, 1
    %more = icmp slt i32 %next, %got
    br i1 %more, label %loop, label %end
  side:
    %abs = call i32 @llvm.abs.i32(i32 %first, i1 false)
    call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
    br i1 %c, label %loop, label %end
  pad:
    %exception = landingpad {ptr, i32} cleanup
    resume {ptr, i32} %exception
  dead:
    %unused = mul i32 %n, %n
    br label %end
  end:
    %result = phi i32 [%n, %entry], [%next, %latch], [%abs, %side], [%unused, %dead]
    %chosen = select i1 %c, i32 %result, i32 %first
    ret i32 %chosen
  }
  !0 = !{i32 0, i32 9})";

struct Checked {
  bool Accepts() {
    hasher.Begin(*module);
    const uint64_t header = hasher.Header(function).look;
    hasher.Body(function);
    return verifier.Check(function, header).ok();
  }

  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(kIr, error, context);
  llvm::Function& function = *module->getFunction("f");
  IrHasher hasher;
  QuickVerifier verifier{*module, hasher};
};

// Makes the kinds of mistake that a pass might.
class Mutator {
 public:
  Mutator(llvm::Function& function, unsigned seed) : chance_(seed) {
    for (llvm::BasicBlock& block : function) blocks_.push_back(&block);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      instructions_.push_back(&instruction);
      if (!instruction.getType()->isVoidTy()) values_.push_back(&instruction);
      for (llvm::Value* operand : instruction.operand_values()) {
        if (!llvm::isa<llvm::BasicBlock, llvm::Function>(operand)) values_.push_back(operand);
      }
    }
  }

  void Mutate() {
    llvm::Instruction& instruction = *Any(instructions_);
    switch (chance_() % 5) {
      case 0:
        return Move(instruction);
      case 1:
        return Annotate(instruction);
      case 2:
        return Redirect(instruction);
      default:
        return ReplaceOperand(instruction);
    }
  }

 private:
  template <typename T>
  T Any(const std::vector<T>& all) {
    return all[chance_() % all.size()];
  }

  void Move(llvm::Instruction& instruction) {
    llvm::Instruction& place = *Any(instructions_);
    if (!instruction.isTerminator() && &place != &instruction) {
      instruction.moveBefore(place.getIterator());
    }
  }

  void Annotate(llvm::Instruction& instruction) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
      call->addParamAttr(chance_() % call->arg_size(), llvm::Attribute::NonNull);
    } else {
      instruction.copyMetadata(*Any(instructions_));
    }
  }

  void Redirect(llvm::Instruction& instruction) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
      phi->setIncomingBlock(chance_() % phi->getNumIncomingValues(), Any(blocks_));
    } else if (instruction.isTerminator() && instruction.getNumSuccessors() > 0) {
      instruction.setSuccessor(chance_() % instruction.getNumSuccessors(), Any(blocks_));
    }
  }

  void ReplaceOperand(llvm::Instruction& instruction) {
    if (instruction.getNumOperands() == 0) return;
    llvm::Use& use = instruction.getOperandUse(chance_() % instruction.getNumOperands());
    if (llvm::isa<llvm::BasicBlock, llvm::Function>(use.get())) return;
    llvm::Value* value = Any(values_);
    if (chance_() % 4 != 0) {
      while (value->getType() != use->getType()) value = Any(values_);
    }
    use.set(value);
  }

  std::mt19937 chance_;
  std::vector<llvm::BasicBlock*> blocks_;
  std::vector<llvm::Instruction*> instructions_;
  std::vector<llvm::Value*> values_;
};

TEST_CASE("The quick verifier agrees with LLVM's on mutated code") {
  int broken = 0;
  int accepted_alone = 0;
  for (unsigned seed = 0; seed < 4000; ++seed) {
    INFO("seed " << seed);
    Checked code;
    REQUIRE(code.Accepts());
    Mutator mutator(code.function, seed);
    for (bool valid = true; valid;) {
      mutator.Mutate();
      const int64_t asked = code.verifier.asked();
      valid = !llvm::verifyFunction(code.function);
      REQUIRE(code.Accepts() == valid);
      accepted_alone += static_cast<int>(code.verifier.asked() == asked);
      broken += static_cast<int>(!valid);
    }
  }
  CHECK(accepted_alone > broken / 2);
}

TEST_CASE("The quick verifier finds a broken global") {
  const Checked code;
  CHECK(code.verifier.CheckGlobals().ok());
  code.module->getNamedGlobal("g")->setLinkage(llvm::GlobalValue::AppendingLinkage);
  CHECK_FALSE(code.verifier.CheckGlobals().ok());
}

}  // namespace
}  // namespace optgym
