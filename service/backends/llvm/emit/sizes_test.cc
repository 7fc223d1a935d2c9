#include "service/backends/llvm/emit/sizes.h"

#include "catch2/catch_test_macros.hpp"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"
#include "service/backends/llvm/ir/diagnostics.h"

namespace optgym {
namespace {

constexpr const char* kSharingText = R"(
  target triple = "x86_64-unknown-linux-gnu"
  define i32 @plain(i32 %x) minsize optsize uwtable {
    %y = mul i32 %x, 100000
    ret i32 %y
  }
  define internal i32 @near(i32 %x) minsize optsize noinline {
    %y = sdiv i32 7, %x
    ret i32 %y
  }
  define i32 @jumps(i32 %x) minsize optsize {
    %y = tail call i32 @near(i32 %x)
    ret i32 %y
  }
  define i32 @jumps_to_a_global(i32 %x) minsize optsize {
    %y = tail call i32 @plain(i32 %x)
    ret i32 %y
  }
  define void @jumps_in_assembly() minsize optsize {
    call void asm sideeffect "jmp near", ""()
    unreachable
  })";

Sizes SizesOfText(SharedTable* known) {
  InitializeTargets();
  llvm::LLVMContext context;
  KeepErrors(context);
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(kSharingText, error, context);
  const Result<Sizes> sizes = MeasureSizes(*module, {.level = "Oz"}, known);
  REQUIRE(sizes.ok());
  return *sizes;
}

TEST_CASE("In a shared section, known functions are spared unless they may jump to another") {
  SharedTable known(64);
  CHECK(SizesOfText(&known).method == "compiled 5 of 5 functions");
  const Sizes again = SizesOfText(&known);
  CHECK(again.method == "compiled 3 of 5 functions");
  CHECK(again.total.text == SizesOfText(nullptr).total.text);
}

}  // namespace
}  // namespace optgym
