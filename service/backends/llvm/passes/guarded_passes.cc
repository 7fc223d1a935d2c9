#include "service/backends/llvm/passes/guarded_passes.h"

#include "llvm/Passes/PassBuilder.h"
#include "service/backends/llvm/passes/pipeline.h"
#include "service/base/names.h"
#include "service/env/compilation_session.h"

namespace optgym {
namespace {

constexpr llvm::StringLiteral kPrefix = "guarded-";

}  // namespace

// Runs one guarded pass unless its guard objects, and notes the objection in the Site, which it
// borrows.
class GuardedPasses::Wrapper : public llvm::PassInfoMixin<Wrapper> {
 public:
  Wrapper(Site& site, llvm::ModulePassManager pass) : site_(site), pass_(std::move(pass)) {}

  // NOLINTNEXTLINE(readability-identifier-naming): LLVM's name.
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    SetActivity(site_.pass);
    site_.objection = GuardOf(site_.pass)(module);
    return site_.objection ? llvm::PreservedAnalyses::all() : pass_.run(module, analyses);
  }

 private:
  Site& site_;
  llvm::ModulePassManager pass_;
};

GuardedPasses::GuardedPasses(llvm::PassBuilder& builder) {
  builder.registerPipelineParsingCallback(
      [this, &builder](llvm::StringRef name, llvm::ModulePassManager& passes,
                       llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
        size_t index = 0;
        if (!name.consume_front(kPrefix) || name.getAsInteger(10, index)) return false;
        llvm::ModulePassManager pass;
        if (llvm::errorToBool(builder.parsePassPipeline(pass, sites_[index].pass))) return false;
        passes.addPass(Wrapper(sites_[index], std::move(pass)));
        return true;
      });
}

std::string GuardedPasses::Wrap(const std::string& text, const llvm::Module& module) {
  sites_.clear();
  return RewritePasses(text, [&](const std::string& pass) {
    if (GuardOf(pass) == nullptr) return pass;
    Site& site = sites_.emplace_back(pass);
    if (!IsAskedFirst(pass)) return kPrefix.str() + std::to_string(sites_.size() - 1);
    site.objection = GuardOf(pass)(module);
    return site.objection ? std::string() : pass;
  });
}

std::string GuardedPasses::WithoutLeftOut(const std::string& text) const {
  auto site = sites_.begin();
  return RewritePasses(text, [&](const std::string& pass) {
    return GuardOf(pass) != nullptr && (site++)->objection ? "" : pass;
  });
}

std::vector<std::string> GuardedPasses::Notices() const {
  std::vector<std::string> notices;
  for (const auto& [pass, objection] : sites_) {
    if (!objection) continue;
    notices.push_back("pass " + Quote(pass) + " was left out, because " + *objection +
                      "; the option experimental=true runs it");
  }
  return notices;
}

}  // namespace optgym
