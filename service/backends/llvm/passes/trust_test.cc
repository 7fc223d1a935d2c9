#include "service/backends/llvm/passes/trust.h"

#include "catch2/catch_test_macros.hpp"
#include "llvm/Passes/PassBuilder.h"
#include "service/backends/llvm/guards/guards.h"
#include "service/backends/llvm/passes/pass_table.h"

namespace optgym {
namespace {

std::string Screened(const std::string& text) {
  Pipeline pipeline = *ReadPipeline(text);
  DropExperimental(pipeline);
  return pipeline.text;
}

// The passes of a pipeline such as "default<O2>", as `opt --print-pipeline-passes` gives them.
std::string Expanded(const std::string& text) {
  llvm::PassInstrumentationCallbacks names;
  llvm::PassBuilder builder(nullptr, {}, std::nullopt, &names);
  llvm::ModulePassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, text));
  std::string expanded;
  llvm::raw_string_ostream stream(expanded);
  passes.printPipeline(stream,
                       [&](llvm::StringRef type) { return names.getPassNameForClassName(type); });
  return expanded;
}

TEST_CASE("Every default action has a row in the table of classes") {
  for (const PassAction& action : DefaultActions()) {
    INFO(action.name);
    CHECK(TrustOf(action.pipeline).listed);
  }
}

TEST_CASE("No pass of LLVM's own pipelines is experimental") {
  for (const char* kind : {"default", "lto", "thinlto", "lto-pre-link", "thinlto-pre-link"}) {
    for (const char* level : {"<O0>", "<O1>", "<O2>", "<O3>", "<Os>", "<Oz>"}) {
      Pipeline pipeline{Expanded(std::string(kind) + level)};
      CHECK(DropExperimental(pipeline).empty());
    }
  }
}

TEST_CASE("The guarded passes are those that have guards") {
  for (const std::string pass :
       {"mergefunc", "iroutliner", "elim-avail-extern", "lto<Oz>", "thinlto<O0>", "mergereturn",
        "lower-constant-intrinsics", "wholeprogramdevirt", "lowertypetests",
        "globaldce<vfe-linkage-unit-visibility>", "sroa"}) {
    INFO(pass);
    CHECK((TrustOf(pass).trust == Trust::kGuarded) == (GuardOf(pass) != nullptr));
  }
}

TEST_CASE("An experimental pass goes, with the pass managers that it leaves empty") {
  CHECK(Screened("loop-fusion").empty());
  CHECK(Screened("loop-interchange").empty());
  CHECK(Screened("sroa,newgvn,dce") == "function(sroa,dce)");
  CHECK(Screened("function(loop(loop-flatten),gvn),attributor") == "function(gvn)");
  CHECK(Screened("cgscc(devirt<4>(attributor-cgscc)),globaldce") == "globaldce");
  CHECK(Screened("attributor,sroa,dce") == "module(sroa,dce)");
  CHECK(Screened("gvn<pre;split-backedge-load-pre>").empty());
  CHECK(Screened("gvn<no-split-backedge-load-pre>") == "function(gvn<no-split-backedge-load-pre>)");
}

}  // namespace
}  // namespace optgym
