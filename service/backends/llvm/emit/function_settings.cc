#include "service/backends/llvm/emit/function_settings.h"

#include <array>

#include "llvm/IR/LLVMContext.h"
#include "service/base/hash.h"

namespace optgym {
namespace {

// Each setting that leaves a pass out, and the name by which that pass asks the gate.
constexpr auto kLeftOut = std::to_array<std::pair<const char*, const char*>>({
    {"disable-block-placement", "block-placement"},
    {"disable-branch-fold", "branch-folder"},
    {"disable-cgp", "codegenprepare"},
    {"disable-constant-hoisting", "consthoist"},
    {"disable-copyprop", "machine-cp"},
    {"disable-early-taildup", "early-tailduplication"},
    {"disable-lsr", "Loop Strength Reduction"},
    {"disable-machine-cse", "machine-cse"},
    {"disable-machine-licm", "early-machinelicm"},
    {"disable-machine-sink", "machine-sink"},
    {"disable-postra-machine-sink", "postra-machine-sink"},
    {"disable-post-ra", "post-RA-sched"},
});

uint64_t HashOfSettings(const Settings& settings) {
  Hash hash;
  for (const auto& [name, value] : settings) hash.Add(name, value);
  return hash.value();
}

}  // namespace

class FunctionSettings::Switch final : public llvm::FunctionPass {
 public:
  explicit Switch(FunctionSettings& settings) : FunctionPass(id), settings_(settings) {}

  llvm::StringRef getPassName() const override { return "optgym's settings for a function"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override { usage.setPreservesAll(); }
  bool runOnFunction(llvm::Function& function) override {
    const Choice* wanted = &settings_.Of(function.getName());
    if (std::exchange(settings_.current_, wanted) != wanted) PutInForce(wanted->in_force);
    return false;
  }

 private:
  static inline char id = 0;
  FunctionSettings& settings_;
};

FunctionSettings::FunctionSettings(const CodeSettings& code, llvm::LLVMContext& context)
    : context_(context), earlier_gate_(context.getOptPassGate()), of_pipeline_(code.settings) {
  std::vector<std::pair<const char*, const char*>> gated;
  for (const auto& each : kLeftOut) {
    const auto has = [&](const auto& own) { return own.second.contains(each.first); };
    if (llvm::none_of(code.function_settings, has)) continue;
    gated.push_back(each);
    of_pipeline_.erase(each.first);
  }
  const auto choose = [&](Settings settings) {
    Choice choice{.hash = HashOf(HashOfSettings(of_pipeline_), HashOfSettings(settings))};
    for (const auto& [name, pass] : gated) {
      if (const auto value = settings.extract(name); value && value.mapped() == "true")
        choice.skipped.insert(pass);
    }
    choice.in_force = std::move(settings);
    return choice;
  };
  usual_ = choose(code.settings);
  for (const auto& [function, changes] : code.function_settings)
    own_.emplace(function, choose(Changed(code.settings, changes)));
  PutInForce(of_pipeline_);
  context.setOptPassGate(*this);
}

FunctionSettings::~FunctionSettings() {
  context_.setOptPassGate(earlier_gate_);
  PutInForce(of_pipeline_);
}

const FunctionSettings::Choice& FunctionSettings::Of(llvm::StringRef function) const {
  const auto found = own_.find(std::string_view(function));
  return found == own_.end() ? usual_ : found->second;
}

llvm::Pass* FunctionSettings::NewSwitch() { return new Switch(*this); }

}  // namespace optgym
