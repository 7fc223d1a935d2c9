#include "service/backends/llvm/inlining/site.h"

#include "llvm/Analysis/FunctionPropertiesAnalysis.h"
#include "llvm/Analysis/InlineCost.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace optgym {
namespace {

int64_t RealCalls(const llvm::Function& function) {
  return llvm::count_if(llvm::instructions(function), [](const llvm::Instruction& each) {
    return llvm::isa<llvm::CallBase>(each) && !llvm::isa<llvm::IntrinsicInst>(each);
  });
}

int64_t Users(const llvm::Function& function) {
  return function.getNumUses() + (function.hasLocalLinkage() ? 0 : 1);
}

int64_t Callers(const llvm::Function& function) {
  llvm::SmallPtrSet<const llvm::Function*, 8> callers;
  for (const llvm::User* user : function.users()) {
    if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) callers.insert(call->getCaller());
  }
  return callers.size();
}

int64_t Thousandths(double value) { return std::llround(std::min(value, 1e15) * 1000); }

std::vector<std::string> FeatureLabels() {
  return {
#define OPTGYM_COST_FEATURE(name) #name,
#define OPTGYM_FEATURE(name, value) #name,
#include "service/backends/llvm/inlining/site_features.def"
  };
}

}  // namespace

llvm::AssumptionCache& Site::Assumptions(llvm::Function& function) {
  return assumptions_.try_emplace(&function, function).first->second;
}

std::optional<int> Site::CostEstimate() {
  const auto assumptions = std::bind_front(&Site::Assumptions, this);
  if (!cost_) cost_ = llvm::getInliningCostEstimate(call_, target_, assumptions);
  return cost_;
}

const Frequencies& Site::Caller() {
  if (!caller_) caller_.emplace(*call_.getCaller());
  return *caller_;
}

int64_t Site::ProfileCount() {
  const auto count = Caller().blocks.getBlockProfileCount(call_.getParent());
  return count ? static_cast<int64_t>(*count) : -1;
}

std::vector<int64_t> Site::Features() {
  using llvm::FunctionPropertiesInfo;
  const llvm::Function& caller = *call_.getCaller();
  llvm::Function& callee = *call_.getCalledFunction();
  const llvm::DominatorTree dominators(callee);
  const auto of_callee = FunctionPropertiesInfo::getFunctionPropertiesInfo(
      callee, dominators, llvm::LoopInfo(dominators), nullptr);
  const auto of_caller = FunctionPropertiesInfo::getFunctionPropertiesInfo(
      caller, Caller().dominators, Caller().loops, nullptr);
  const auto assumptions = std::bind_front(&Site::Assumptions, this);
  const llvm::InlineCostFeatures costs = llvm::getInliningCostFeatures(call_, target_, assumptions)
                                             .value_or(llvm::InlineCostFeatures{});
  const CallCounts::Totals totals = counts_.Count();
  return {
#define OPTGYM_COST_FEATURE(name) costs[static_cast<size_t>(llvm::InlineCostFeatureIndex::name)],
#define OPTGYM_FEATURE(name, value) int64_t{value},
#include "service/backends/llvm/inlining/site_features.def"
  };
}

std::optional<Observation> Site::Observe(std::string_view name) {
  if (name == "InlineFeatures") return Ints::Of(Features());
  if (name == "InlineAdvice") return int64_t{advice_};
  if (name == "Caller") return call_.getCaller()->getName().str();
  if (name == "Callee") return call_.getCalledFunction()->getName().str();
  if (name == "SourcePosition") return PositionText(call_.getDebugLoc());
  if (name == "LoopDepth") return int64_t{Caller().loops.getLoopDepth(call_.getParent())};
  if (name == "BlockFrequency") return Caller().Of(*call_.getParent());
  if (name == "ProfileCount") return ProfileCount();
  return std::nullopt;
}

std::vector<ObservationSpec> SiteObservations() {
  using enum ObservationType;
  const std::vector<std::string> labels = FeatureLabels();
  return {
      {"InlineFeatures",
       "MLGO's 38 features of the call site, its inlining_default, and some more.",
       kInts,
       {static_cast<int32_t>(labels.size())},
       labels},
      {"InlineAdvice", "1 if LLVM's heuristic would inline the call, and otherwise 0.", kInteger},
      {"Caller", "The function that holds the call or the loop.", kText},
      {"Callee", "The function that is called.", kText},
      {"SourcePosition", "`file:line:column`, with debug info or the option source_positions.",
       kText},
      {"LoopDepth", "The loops around it.", kInteger},
      {"BlockFrequency", "How often it is reached, for each call of Caller.", kReal},
      {"ProfileCount", "How often the call ran, by the program's profile. -1 without one.",
       kInteger},
  };
}

std::string PositionText(const llvm::DebugLoc& location) {
  if (!location) return "";
  return (location->getFilename() + ":" + llvm::Twine(location.getLine()) + ":" +
          llvm::Twine(location.getCol()))
      .str();
}

}  // namespace optgym
