#include "service/backends/llvm/passes/scope.h"

#include "llvm/IR/InstIterator.h"
#include "service/base/names.h"
#include "service/env/call_setting.h"

namespace optgym {
namespace {

// A setting of ours, and the attribute that it gives.
constexpr const char* kFramePointer = "frame-pointer";

bool IsUsual(llvm::CallingConv::ID convention) {
  return convention == llvm::CallingConv::C || convention == llvm::CallingConv::Fast;
}

// Assembly code, or another calling convention, may have a use for the frame pointer's register.
bool CanSpareARegister(const llvm::Function& function) {
  return IsUsual(function.getCallingConv()) && !function.hasFnAttribute(llvm::Attribute::Naked) &&
         llvm::none_of(llvm::instructions(function), [](const llvm::Instruction& each) {
           const auto* call = llvm::dyn_cast<llvm::CallBase>(&each);
           return call != nullptr && (call->isInlineAsm() || !IsUsual(call->getCallingConv()));
         });
}

Result<llvm::Function*> DefinedFunction(llvm::Module& module, std::string_view name) {
  llvm::Function* function = module.getFunction(name);
  if (function != nullptr && !function->isDeclaration()) return function;
  std::vector<std::string> known;
  for (const llvm::Function& each : module) {
    if (!each.isDeclaration()) known.emplace_back(each.getName());
  }
  return Error{Code::kInvalidArgument, "UNKNOWN_FUNCTION",
               function != nullptr
                   ? "function " + Quote(name) + " is only declared; name one that has a body"
                   : UnknownName("function", name, known, "FunctionNames lists them")};
}

Status AddMark(const std::string& name, const std::string& value, const CallSetting& calls,
               llvm::Module& module, Scope& scope) {
  OPTGYM_ASSIGN(llvm::Function * callee, DefinedFunction(module, calls.callee));
  const std::string given = llvm::StringRef(value).trim().lower();
  if (given != "true" && given != "false")
    return BadSetting("setting " + Quote(name) + " is " + Quote(value) + "; give true or false");
  if (calls.caller.empty()) {
    scope.marks.push_back({callee, scope.functions, given == "true"});
    return {};
  }
  if (!scope.functions.empty())
    return BadSetting("setting " + Quote(name) + " names a caller; give it without `functions`");
  OPTGYM_TRY(DefinedFunction(module, calls.caller));
  // The first mark on a call holds, and this one is the more particular.
  scope.marks.insert(scope.marks.begin(), {callee, {calls.caller}, given == "true"});
  return {};
}

}  // namespace

Result<Scope> Scope::Of(const Action& action, const Pipeline& pipeline, llvm::Module& module,
                        bool experimental) {
  Scope scope{action.functions};
  for (const std::string& name : scope.functions) OPTGYM_TRY(DefinedFunction(module, name));
  if (const auto pass =
          scope.functions.empty() ? std::nullopt : FirstModuleWidePass(pipeline.text)) {
    return Error{Code::kInvalidArgument, "BAD_PIPELINE",
                 "pass " + Quote(*pass) +
                     " works on the whole module, so it can't have `functions`; function passes, "
                     "loop passes and `inline` can"};
  }
  for (const auto& [name, given] : action.settings) {
    if (const std::optional<CallSetting> calls = CallSetting::Read(name)) {
      OPTGYM_TRY(AddMark(name, given, *calls, module, scope));
      continue;
    }
    if (name == kFramePointer) {
      if (!llvm::StringRef(given).trim().equals_insensitive("true"))
        return BadSetting("setting " + name + " is " + Quote(given) + "; it takes only true");
      scope.frame_pointers = true;
      continue;
    }
    OPTGYM_ASSIGN(const std::string value, CheckSetting(name, given, experimental));
    const SettingSpec& row = *FindSetting(name);
    if (!scope.functions.empty() && !row.by_function)
      return BadSetting("setting " + name +
                        " holds for the whole module; give it without `functions`");
    if (!scope.functions.empty() && !row.for_code && pipeline.text.empty())
      return BadSetting(
          "setting " + name +
          " is the optimiser's; for some functions, give it with the pass that it is for");
    (row.for_code ? scope.of_code : scope.of_optimiser)[name] = value;
  }
  return scope;
}

void Scope::ApplyTo(CodeSettings& code) const {
  if (of_code.empty()) return;
  if (functions.empty()) code.settings = Changed(code.settings, of_code);
  for (const auto& [name, value] : of_code) {
    const auto usual = code.settings.find(name);
    const bool differs = value != (usual == code.settings.end() ? kDefaultSetting : usual->second);
    for (auto& [function, own] : code.function_settings) {
      if (functions.empty() || std::ranges::binary_search(functions, function)) own.erase(name);
    }
    for (const std::string& function : differs ? functions : std::vector<std::string>())
      code.function_settings[function][name] = value;
  }
  std::erase_if(code.function_settings, [](const auto& own) { return own.second.empty(); });
}

Status Scope::Mark(llvm::Module& module) const {
  for (llvm::Function& function : module) {
    if (frame_pointers && !function.isDeclaration() && CanSpareARegister(function) &&
        (functions.empty() ||
         std::binary_search(functions.begin(), functions.end(), function.getName())))
      function.addFnAttr(kFramePointer, "all");
  }
  return marks.empty() ? Status() : MarkCalls(module, marks);
}

OnlyThese::OnlyThese(llvm::Module& module, const std::vector<std::string>& chosen) {
  if (chosen.empty()) return;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || function.hasOptNone() ||
        std::binary_search(chosen.begin(), chosen.end(), function.getName()))
      continue;
    function.addFnAttr(llvm::Attribute::OptimizeNone);
    marked_.emplace_back(&function);
  }
}

OnlyThese::~OnlyThese() {
  for (const llvm::WeakVH& function : marked_) {
    if (function != nullptr)
      llvm::cast<llvm::Function>(function)->removeFnAttr(llvm::Attribute::OptimizeNone);
  }
}

}  // namespace optgym
