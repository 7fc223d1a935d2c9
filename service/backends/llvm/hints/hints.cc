#include "service/backends/llvm/hints/hints.h"

#include <algorithm>

#include "service/backends/llvm/hints/pipelines.h"
#include "service/backends/llvm/hints/recipes.h"
#include "service/backends/llvm/hints/trials.h"
#include "service/backends/llvm/settings/settings.h"
#include "service/base/names.h"

namespace optgym {
namespace {

// Search draws on samples of these sizes, which are the same each time.
constexpr int kStarts = 200;
constexpr int kComposed = 1000;
constexpr const char* kFlagsEnvironment = "llvm-flags";

bool Offers(const EnvSpec& spec, const char* observation) {
  return std::ranges::count(spec.observations, observation, &ObservationSpec::name) > 0;
}

std::string OptionOf(const SearchHints& hints, const char* name) {
  return hints.options.contains(name) ? hints.options.at(name) : "";
}

void ChooseOptions(const EnvSpec& spec, SearchHints& hints) {
  const bool about_speed = hints.cost.starts_with("Runtime") || hints.cost == "ExecutedCost" ||
                           hints.cost == "PredictedLogTime";
  for (const OptionSpec& option : spec.options) {
    const std::string& name = option.name;
    if (name == "level") {
      hints.options.emplace(
          name, about_speed && option.default_value == "Oz" ? "O3" : option.default_value);
    }
    if (name == "tool") hints.options.emplace(name, "clang");  // As in a build.
    if (name == "runs" && hints.timed) hints.options.emplace(name, "3");
  }
}

void AddPipelineHints(const std::string& level, SearchHints& hints) {
  const bool for_size = level == "Oz" || level == "Os";
  hints.baseline_actions = {"default<" + level + ">"};
  hints.rival = "-" + (hints.timed ? "O3" : level);
  hints.recipe = "Commandline";
  const Result<Settings> settings =
      ReadSettings(OptionOf(hints, kSettingsOption), /*experimental=*/true);
  const std::string flags = settings.ok() && !settings->empty() ? AsFlags(*settings, "") + " " : "";
  hints.recipe_command = "opt --discard-value-names " + flags + "-passes=";
  const std::string target = OptionOf(hints, "target");
  hints.start_command =
      "clang -" + level + (target.empty() ? "" : " " + ForShell("--target=" + target)) +
      (OptionOf(hints, "source_positions") == "true" ? " -gline-tables-only" : "") +
      " -Xclang -disable-llvm-passes -emit-llvm -o - -c ${SOURCE}";
  if (OptionOf(hints, kExperimentalOption) != "true")
    hints.start_command +=
        " | opt --discard-value-names -passes='function(ee-instrument),coro-early'";
  hints.idle_action = "no-op-module";
  hints.options.erase("stop");  // A candidate ends where its list does.
  if (!hints.options.contains("actions")) {
    hints.learned_set = !for_size                                 ? "speed"
                        : hints.cost.starts_with("IrInstruction") ? "instructions"
                                                                  : "size";
  }
  Chance chance(0);
  for (int i = 0; for_size && i < kStarts; ++i) hints.starts.push_back(RandomRecipe(chance));
  for (int i = 0; i < kComposed; ++i)
    hints.extra_actions.push_back(ComposedPipeline(level, chance));
  hints.variants = PassVariants(chance);
  hints.expansions["default<Oz>"] = PassesOfOz();
}

void AddJointHints(const EnvSpec& spec, SearchHints& hints) {
  const bool for_bytes = hints.cost == "CodeSize" || hints.cost == "ObjectSize" ||
                         hints.cost == "LinkedSize" || hints.cost == "ObjectTextSizeBytes";
  // Experimental passes can delete code, which only a reward notices.
  if (!(for_bytes || hints.cost.ends_with("IrInstructionCount")) ||
      OptionOf(hints, kExperimentalOption) == "true" || !OptionOf(hints, "actions").empty())
    return;
  hints.parts = for_bytes ? "CodeSizeParts" : "FunctionInstCount";
  if (hints.cost == "LinkedSize") hints.survivors = "LinkedSymbols";
  AddSettingTrials(for_bytes, OptionOf(hints, "target"), hints);
  if (for_bytes || !spec.takes_functions) hints.strategy = "joint";
  if (!spec.takes_functions) return;
  hints.function_actions = FunctionActions();
  hints.sites = "CallSites";
  hints.pipelines = "Pipelines";
}

}  // namespace

void AddLlvmHints(const EnvSpec& spec, const RewardSpec& reward, SearchHints& hints) {
  hints.timed = !spec.ObservationNamed(reward.cost).deterministic;
  if (hints.timed) hints.cost = "RuntimeRatio";
  ChooseOptions(spec, hints);
  const std::string level = hints.options.at("level");
  hints.compiler_flags = {"-" + level};
  if (hints.cost == "CodeSize" || hints.cost == "LinkedSize")
    hints.compiler_flags.insert(hints.compiler_flags.end(),
                                {"-ffunction-sections", "-fdata-sections"});
  hints.check = "OutputCheck";
  hints.check_meaning = "the program does what it does unoptimised";
  hints.checkable = "IsRunnable";
  if (hints.cost.starts_with("IrInstruction")) {
    hints.caveat =
        "fewer IR instructions can make a larger object; for a build, use --reward CodeSize";
  }
  const bool counts = Offers(spec, "FunctionInstCount");
  hints.function_table = counts ? "FunctionInstCount" : "FunctionCosts";
  hints.function_unit = counts ? "IR instructions" : "weighted cost";

  hints.baseline.clear();
  for (const RewardSpec& each : spec.rewards) {
    if (hints.timed || each.cost != reward.cost || each.baseline.empty()) continue;
    if (!spec.takes_pipelines || each.baseline.ends_with(level)) hints.baseline = each.baseline;
  }
  hints.rival = "LLVM's own choices";
  if (spec.name == "llvm-inlining") hints.policies = {"inline-size-v1", "inline-speed-v1"};
  if (spec.name == "llvm-regalloc") hints.policies = {"regalloc-v2", "regalloc-v1"};
  if (spec.name == "llvm-eviction") hints.policies = {"eviction-v1"};
  if (spec.takes_pipelines) AddPipelineHints(level, hints);
  if (spec.name == kFlagsEnvironment) {
    hints.rival = "-" + level;
    hints.flags = "Flags";
    hints.recipe_command = "clang -" + level + " ";
  }
  if (spec.takes_functions) {
    hints.stock_env = kFlagsEnvironment;
    hints.digests = "FunctionDigests";
  }
  if (spec.takes_functions || spec.name == kFlagsEnvironment) AddJointHints(spec, hints);
  if (hints.parts == "CodeSizeParts") {
    hints.function_table = hints.parts;
    hints.function_unit = "bytes";
  }
}

}  // namespace optgym
