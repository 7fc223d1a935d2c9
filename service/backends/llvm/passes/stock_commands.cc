#include "service/backends/llvm/passes/stock_commands.h"

#include "llvm/ADT/StringExtras.h"
#include "service/backends/llvm/passes/pass_runner.h"
#include "service/base/names.h"

namespace optgym {
namespace {

// `optnone` without `noinline` is invalid IR, until the next command takes it off again.
constexpr const char* kUnverified = " --disable-verify --disable-auto-upgrade-debug-info";

std::string Opt(const std::string& flags, const std::string& passes) {
  return "opt --discard-value-names --preserve-bc-uselistorder" + flags +
         " -passes=" + ForShell(passes);
}

std::string ForEach(const char* flag, const std::vector<std::string>& functions) {
  std::string flags;
  for (const std::string& function : functions)
    flags += std::string(flag) + ForShell(function + ":optnone");
  return flags;
}

}  // namespace

void StockCommands::Add(const std::string& passes, const Settings& settings,
                        const std::vector<std::string>& functions, const llvm::Module& module) {
  Run& run = runs_.emplace_back(passes, settings, functions);
  if (functions.empty()) return;
  for (const llvm::Function& function : module) {
    if (!function.hasOptNone()) continue;
    run.never_optimised.emplace_back(function.getName());
    std::erase(run.functions, function.getName());
  }
}

void StockCommands::Settle(bool changed) {
  if (!changed) runs_.resize(settled_);
  settled_ = runs_.size();
}

Result<std::string> StockCommands::Text() const {
  std::vector<std::string> commands;
  const auto is_whole = [](const Run& run) {
    return run.functions.empty() && run.never_optimised.empty() && !run.marks;
  };
  for (auto run = runs_.begin(); run != runs_.end(); ++run) {
    if (run->marks) {
      return Error{Code::kFailedPrecondition, "NO_RECIPE",
                   "no stock tool marks calls or frame pointers; start an episode from the Bitcode "
                   "that follows the marks, or build with `optgym cc`"};
    }
    const std::string flags = run->settings.empty() ? "" : " " + AsFlags(run->settings, "");
    std::string passes = std::string(kOptPrologue) + "," + run->passes;
    if (is_whole(*run)) {
      while (run + 1 != runs_.end() && is_whole(run[1]) && run[1].settings == run->settings)
        passes.append(kOptSeparator).append((++run)->passes);
      commands.push_back(Opt(flags, passes));
      continue;
    }
    commands.push_back(Opt(flags + kUnverified + " -force-attribute=optnone" +
                               ForEach(" -force-remove-attribute=", run->functions),
                           "forceattrs," + passes));
    commands.push_back(
        Opt(std::string(kUnverified) + " -force-remove-attribute=optnone", "forceattrs"));
    if (!run->never_optimised.empty())
      commands.push_back(Opt(ForEach(" -force-attribute=", run->never_optimised), "forceattrs"));
  }
  return commands.empty() ? Opt("", std::string(kOptPrologue)) : llvm::join(commands, " |\n");
}

}  // namespace optgym
