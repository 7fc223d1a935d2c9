#include "service/backends/llvm/ir/change_tracker.h"

#include <functional>

#include "catch2/catch_test_macros.hpp"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Support/SourceMgr.h"

namespace optgym {
namespace {

constexpr const char* kIr = R"(
  @g = global i32 0
  define i32 @f(i32 %a, i32 %b) {
    %sum = add i32 %a, %b
    %product = mul i32 %a, %sum
    %load = load i32, ptr @g, align 4, !range !0
    %call = call i32 @f(i32 %load, i32 %product)
    %less = icmp ult i32 %a, %b
    %slot = alloca i32
    %old = atomicrmw add ptr %slot, i32 1 monotonic
    %swap = cmpxchg ptr %slot, i32 0, i32 1 monotonic monotonic
    store i32 %call, ptr @g
    ret i32 %call
  }
  !0 = !{i32 0, i32 9})";

struct Tracked {
  template <typename T = llvm::Instruction>
  T& Named(const char* name) const {
    return *llvm::cast<T>(module->getFunction("f")->getValueSymbolTable()->lookup(name));
  }

  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  std::unique_ptr<llvm::Module> module = llvm::parseAssemblyString(kIr, error, context);
  ChangeTracker tracker{*module};
  Status first = tracker.Update(/*verify=*/false);
};

TEST_CASE("An edit that nobody reports is found, and hashed as from scratch") {
  struct Edit {
    bool visible;
    std::function<void(Tracked&)> make;
  };
  const std::vector<Edit> edits = {
      {true, [](Tracked& t) { t.Named("sum").setHasNoSignedWrap(); }},
      {true, [](Tracked& t) { t.Named<llvm::BinaryOperator>("sum").swapOperands(); }},
      {true, [](Tracked& t) { t.Named<llvm::LoadInst>("load").setAlignment(llvm::Align(8)); }},
      {true, [](Tracked& t) { t.Named<llvm::LoadInst>("load").setVolatile(true); }},
      {true,
       [](Tracked& t) {
         t.Named<llvm::LoadInst>("load").setAtomic(llvm::AtomicOrdering::Acquire);
       }},
      {true, [](Tracked& t) { t.Named<llvm::CallInst>("call").setTailCall(); }},
      {true,
       [](Tracked& t) { t.Named<llvm::CallInst>("call").setCallingConv(llvm::CallingConv::Fast); }},
      {true,
       [](Tracked& t) { t.Named<llvm::CmpInst>("less").setPredicate(llvm::CmpInst::ICMP_SLT); }},
      {true, [](Tracked& t) { t.Named<llvm::AllocaInst>("slot").setAlignment(llvm::Align(64)); }},
      {true,
       [](Tracked& t) {
         t.Named<llvm::AtomicRMWInst>("old").setOperation(llvm::AtomicRMWInst::Sub);
       }},
      {true, [](Tracked& t) { t.Named<llvm::AtomicCmpXchgInst>("swap").setWeak(true); }},
      {true, [](Tracked& t) { t.Named("load").setMetadata("range", nullptr); }},
      {true, [](Tracked& t) { t.Named<llvm::CallInst>("call").setDoesNotThrow(); }},
      {true, [](Tracked& t) { t.module->getNamedGlobal("g")->setAlignment(llvm::Align(16)); }},
      {true,
       [](Tracked& t) {
         t.module->getNamedGlobal("g")->setInitializer(
             llvm::ConstantInt::get(llvm::Type::getInt32Ty(t.context), 1));
       }},
      {true,
       [](Tracked& t) {
         llvm::MDNode* range = t.Named("load").getMetadata("range");
         range->replaceOperandWith(1, llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(
                                          llvm::Type::getInt32Ty(t.context), 5)));
       }},
      {false,
       [](Tracked& t) {
         llvm::ConstantExpr::getPtrToInt(t.module->getNamedGlobal("g"),
                                         llvm::Type::getInt64Ty(t.context));
       }},
      {false, [](Tracked& t) { t.Named<llvm::Argument>("a").reverseUseList(); }},
      {false, [](Tracked& t) { t.module->getNamedGlobal("g")->reverseUseList(); }},
  };
  const Tracked before;
  CHECK(Tracked().tracker.key() == before.tracker.key());
  for (const Edit& edit : edits) {
    INFO("edit " << &edit - edits.data());
    Tracked after;
    edit.make(after);
    REQUIRE(after.tracker.Update(/*verify=*/true).ok());
    CHECK(after.tracker.key() != before.tracker.key());
    CHECK((after.tracker.look() != before.tracker.look()) == edit.visible);
    ChangeTracker fresh(*after.module);
    REQUIRE(fresh.Update(/*verify=*/false).ok());
    CHECK(fresh.key() == after.tracker.key());
  }
}

TEST_CASE("An edit that breaks a function fails the verifier") {
  Tracked tracked;
  tracked.Named("sum").moveAfter(&tracked.Named("product"));
  const Status status = tracked.tracker.Update(/*verify=*/true);
  REQUIRE(!status.ok());
  CHECK(status.error().reason == "INVALID_IR");
}

}  // namespace
}  // namespace optgym
