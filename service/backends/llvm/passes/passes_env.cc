#include "service/backends/llvm/passes/passes_env.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "service/backends/llvm/ir/change_tracker.h"
#include "service/backends/llvm/ir/exports.h"
#include "service/backends/llvm/ir/load.h"
#include "service/backends/llvm/ir/stock_passes.h"
#include "service/backends/llvm/ir/stock_tools.h"
#include "service/backends/llvm/observations/derived.h"
#include "service/backends/llvm/observations/module_view.h"
#include "service/backends/llvm/observations/registry.h"
#include "service/backends/llvm/passes/pass_runner.h"
#include "service/backends/llvm/passes/pass_table.h"
#include "service/backends/llvm/passes/plugins.h"
#include "service/backends/llvm/passes/scope.h"
#include "service/backends/llvm/passes/stock_commands.h"
#include "service/backends/llvm/passes/trust.h"
#include "service/base/names.h"
#include "service/env/tally.h"

namespace optgym {
namespace {

constexpr const char* kCommands = "Commands";
constexpr const char* kStop = "stop";  // An option, and the action that it adds.
constexpr const char* kLowering = "cgscc(coro-split),coro-cleanup";

bool HasUnsplitCoroutine(const llvm::Module& module) {
  return llvm::any_of(module, [](const llvm::Function& each) {
    return !each.isDeclaration() && each.isPresplitCoroutine();
  });
}

// LLVM keeps a coroutine that is yet to be split right only in the order of its own pipelines. In
// other orders, even trusted passes move code across a suspension, or inline half of one.
void LowerCoroutinesFirst(const llvm::Module& module, Pipeline& pipeline) {
  if (pipeline.text.starts_with("default<") || pipeline.text.starts_with(kLowering)) return;
  if (HasUnsplitCoroutine(module)) pipeline = {std::string(kLowering) + "," + pipeline.text};
}

bool IsExperimental(const Options& options) { return options.at(kExperimentalOption) == "true"; }

// An episode of llvm-passes. It owns the module and its context, which its runner, tracker and view
// borrow.
class PassesSession final : public CompilationSession {
 public:
  PassesSession(std::unique_ptr<llvm::LLVMContext> context, LoadedProgram program,
                std::unique_ptr<PassRunner> runner, std::vector<PassAction> actions,
                const Options& options, const Program& source)
      : for_build_(source.for_build),
        unwatched_(source.unwatched),
        experimental_(IsExperimental(options)),
        plain_(options.at(kShortcutsOption) == "off"),
        context_(std::move(context)),
        module_(std::move(program.module)),
        runner_(std::move(runner)),
        actions_(std::move(actions)),
        view_(*module_, tracker_, options, std::move(program.code)) {}

  Result<std::string> Apply(const Action& action) override {
    OPTGYM_ASSIGN(Pipeline pipeline, PipelineOf(action));
    if (action.kind == Action::Kind::kIndex && pipeline.text.empty()) return Stop(action);
    if (action.kind == Action::Kind::kPipeline && !pipeline.text.empty())
      OPTGYM_TRY(CheckPipeline(pipeline));
    OPTGYM_ASSIGN(const Scope scope, Scope::Of(action, pipeline, *module_, experimental_));
    if (action.has_scope()) OPTGYM_TRY(Enter(scope, /*lasting=*/pipeline.text.empty()));
    state_.notices = experimental_ ? std::vector<std::string>() : DropExperimental(pipeline);
    std::string ran;
    if (!pipeline.text.empty()) {
      if (!experimental_ && !scope.functions.empty() && HasUnsplitCoroutine(*module_)) {
        OPTGYM_TRY(Run({kLowering}, {}));
      }
      if (!experimental_) LowerCoroutinesFirst(*module_, pipeline);
      OPTGYM_ASSIGN(ran, Run(pipeline, scope));
    }
    return action.has_scope() ? kNoRecipe : ran;
  }

  Result<State> CurrentState(bool verify) override {
    if (!unwatched_ && std::exchange(stale_, false)) OPTGYM_TRY(tracker_.Update(verify));
    if (unwatched_ ||
        std::exchange(surroundings_, tracker_.surroundings()) != tracker_.surroundings()) {
      state_.forfeit = exports_.FindLost(*module_);
    }
    // Without a key, only episodes that ran the same passes are known to be in the same state.
    const uint64_t key =
        tracker_.key().value_or(HashOf(history_, tracker_.look())) + settings_hash_;
    commands_.Settle(/*changed=*/std::exchange(state_.key, key) != key);
    state_.look = tracker_.look() + settings_hash_;
    State state = state_;
    state_.notices.clear();
    if (stopped_) {
      state.outcome = std::exchange(state.key, HashOf(key, kStop));
      state.decision.reset();
      state.done_reason = "it was stopped";
    }
    return state;
  }

  Result<Observation> Observe(std::string_view name) override {
    if (name == kCommands) {
      OPTGYM_ASSIGN(std::string text, commands_.Text());
      return {std::move(text)};
    }
    if (unwatched_ && (name == "Bitcode" || name == "Object" || name == "Assembly"))
      OPTGYM_TRY(Verify(*module_));
    if (for_build_ && name == "Bitcode") {  // clang generates the code from it.
      OPTGYM_TRY(RunFinishingPasses(*module_));
      stale_ = true;
    }
    return ObserveModule(name, view_);
  }

  std::optional<Reproducer> Reproduce(const std::optional<Action>& action) override {
    if (!action) {
      if (!RunFinishingPasses(*module_).ok()) return std::nullopt;
      return CodeGeneratorRun(WriteBitcode(*module_), view_.code());
    }
    if (action->has_scope()) return std::nullopt;
    Pipeline pipeline = *PipelineOf(*action);
    if (!experimental_) DropExperimental(pipeline);
    return OptimiserRun(WriteBitcode(*module_), std::string(kOptPrologue) + "," + pipeline.text,
                        InForce({}));
  }

 private:
  Result<Pipeline> PipelineOf(const Action& action) const {
    if (action.kind == Action::Kind::kPipeline && action.text.empty() && !action.settings.empty())
      return Pipeline();
    return action.kind == Action::Kind::kPipeline ? ReadPipeline(action.text)
                                                  : actions_[action.index].pipeline;
  }

  Result<std::string> Stop(const Action& action) {
    if (action.has_scope())
      return Error{Code::kInvalidArgument, "BAD_PARAMETER", "it takes no functions or settings"};
    stopped_ = true;
    return std::string();
  }

  // Does all that an action's scope does before its passes run, if it has any.
  Status Enter(const Scope& scope, bool lasting) {
    if (lasting) view_.code().settings = InForce(scope.of_optimiser);
    scope.ApplyTo(view_.code());
    settings_hash_ = HashOfSettings();
    if (scope.marks.empty() && !scope.frame_pointers) return {};
    stale_ = true;
    commands_.AddMarks();
    return scope.Mark(*module_);
  }

  Settings InForce(const Settings& own) const { return Changed(view_.code().settings, own); }

  uint64_t HashOfSettings() const {
    Hash hash;
    hash.Add(AsFlags(InForce({})));
    for (const auto& [function, own] : view_.code().function_settings)
      hash.Add(function, AsFlags(own));
    return hash.value();
  }

  // Gives the text of what ran.
  Result<std::string> Run(const Pipeline& pipeline, const Scope& scope) {
    const Settings settings = InForce(scope.of_optimiser);
    PutInForce(settings);
    if (plain_ || settings != of_runner_) {  // LLVM reads some settings as it is set up.
      OPTGYM_ASSIGN(runner_, PassRunner::For(*module_));
      of_runner_ = settings;
    }
    const auto run = [&] {
      const OnlyThese only(*module_, scope.functions);
      return runner_->Run(pipeline, {.guarded = !experimental_, .by_function = !plain_});
    };
    OPTGYM_ASSIGN(const PassRunner::Outcome outcome, run());
    llvm::append_range(state_.notices, outcome.notices);
    if (outcome.text.empty()) return outcome.text;
    stale_ = true;
    history_ = HashOf(history_, outcome.text, AsFlags(settings), llvm::join(scope.functions, "\n"));
    commands_.Add(outcome.text, settings, scope.functions, *module_);
    return outcome.text;
  }

  const bool for_build_;
  const bool unwatched_;
  const bool experimental_;
  const bool plain_;  // It takes no shortcut.
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<PassRunner> runner_;
  std::vector<PassAction> actions_;
  Exports exports_{*module_};
  ChangeTracker tracker_{*module_, plain_};
  bool stopped_ = false;
  bool stale_ = true;          // Passes have run since the tracker last looked.
  uint64_t history_ = 0;       // A hash of all the passes that have run.
  uint64_t surroundings_ = 0;  // When the exports were last checked.
  ModuleView view_;
  uint64_t settings_hash_ = HashOfSettings();
  Settings of_runner_ = view_.code().settings;  // Those under which it was made.
  StockCommands commands_;
  State state_{.decision =
                   Decision{.phase = "pass", .size = static_cast<int32_t>(actions_.size())}};
};

Result<std::vector<PassAction>> PassesIn(const std::string& list) {
  if (list.empty()) return DefaultActions();
  if (list == "compilergym") return CompilerGymActions();
  OPTGYM_ASSIGN(std::vector<PassAction> actions, ReadActionList(list));
  for (const PassAction& action : actions) {
    if (const Status status = CheckPipeline(action.pipeline); !status.ok()) {
      return Error{Code::kInvalidArgument, "BAD_OPTION",
                   "option actions: " + Quote(action.name) + ": " + status.error().message};
    }
  }
  return actions;
}

Result<std::vector<PassAction>> ActionsFor(const Options& options) {
  OPTGYM_ASSIGN(std::vector<PassAction> actions, PassesIn(options.at("actions")));
  if (options.at(kStop) == "true") actions.push_back({kStop});
  return actions;
}

std::vector<ActionSpec> Describe(const std::vector<PassAction>& actions, bool experimental) {
  std::vector<ActionSpec> specs;
  for (const PassAction& action : actions) {
    if (action.pipeline.text.empty()) {
      specs.push_back({action.name, "", NameOf(Trust::kTrusted), "it only ends the episode"});
      continue;
    }
    const TrustClass found = TrustOf(action.pipeline);
    ActionSpec& spec = specs.emplace_back(action.name, action.pipeline.text, NameOf(found.trust),
                                          std::string(found.reason));
    if (experimental) continue;
    Pipeline rest = action.pipeline;
    const std::vector<std::string> notices = DropExperimental(rest);
    if (rest.text.empty()) spec.refusal = llvm::join(notices, "; ");
  }
  return specs;
}

Result<std::vector<ActionSpec>> ListActions(const Options& options) {
  OPTGYM_ASSIGN(const std::vector<PassAction> actions, ActionsFor(options));
  return Describe(actions, IsExperimental(options));
}

Result<std::unique_ptr<CompilationSession>> Open(const Program& program, const Options& options) {
  OPTGYM_ASSIGN(std::vector<PassAction> actions, ActionsFor(options));
  const auto baseline = options.find(kBaselineOption);
  const bool opens = baseline == options.end() && (program.for_build || !IsExperimental(options));
  auto context = std::make_unique<llvm::LLVMContext>();
  OPTGYM_ASSIGN(LoadedProgram loaded,
                LoadProgram(program, options, *context, opens ? Opening::kRun : Opening::kLeft));
  if (baseline != options.end()) {
    OPTGYM_TRY(RunBaseline(*loaded.module, loaded.code, baseline->second, program.all_prepared()));
  }
  OPTGYM_ASSIGN(auto runner, PassRunner::For(*loaded.module));
  return {std::make_unique<PassesSession>(std::move(context), std::move(loaded), std::move(runner),
                                          std::move(actions), options, program)};
}

}  // namespace

Environment PassesEnvironment() {
  CompilerGymActions();  // Read once, before any fork.
  EnvSpec spec{
      .name = "llvm-passes",
      .description =
          "Pass ordering: each action runs a pass or a pipeline, on the module or on some of its "
          "functions.",
      .compiler_version = "LLVM " LLVM_VERSION_STRING + Plugins::Get().version,
      .options =
          {{"actions",
            "The action list, in place of the default: passes or pipelines, separated by "
            "commas or line ends. `compilergym` gives CompilerGym's 124."},
           {kStop,
            "Add a last action, `stop`, which ends the episode.",
            "false",
            {"false", "true"}},
           {"strip",
            "Start without debug info, named metadata and the source's name, as CompilerGym does.",
            "false",
            {"false", "true"}}},
      .actions = Describe(DefaultActions(), /*experimental=*/false),
      .takes_pipelines = true,
      .phases = {"pass"},
      .stage = Stage::kOptimiser,
      .recipe_prologue = std::string(kOptPrologue),
      .recipe_separator = std::string(kOptSeparator),
      .takes_functions = true,
  };
  spec.observations.push_back(
      {.name = "Commandline",
       .description = "The `-passes=` text with which `opt --discard-value-names` turns the "
                      "start's Bitcode into this state.",
       .type = ObservationType::kText,
       .source = Source::kRecipe,
       .of = kCommands});
  spec.observations.push_back(
      {.name = "Pipelines",
       .description = "Commandline without the actions that have functions or settings.",
       .type = ObservationType::kText,
       .source = Source::kRecipe});
  // Episodes that reach one state by different ways may each get any of those ways.
  spec.observations.push_back(
      {.name = kCommands,
       .description = "A shell pipeline of stock `opt` that turns the start's Bitcode into this "
                      "state, with any functions and settings.",
       .type = ObservationType::kText,
       .deterministic = false});
  AddModuleObservations(spec);
  AddStepwiseSpaces(spec);
  AddShortcutsOption(spec);
  AddTally(spec);
  return WithClang({spec, Open, ListActions}, "Ir");
}

}  // namespace optgym
