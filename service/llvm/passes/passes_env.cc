#include "service/llvm/passes/passes_env.h"

#include "llvm/Config/llvm-config.h"
#include "service/env/names.h"
#include "service/llvm/ir/change_tracker.h"
#include "service/llvm/ir/exports.h"
#include "service/llvm/ir/load.h"
#include "service/llvm/ir/stock_tools.h"
#include "service/llvm/observations/codegen.h"
#include "service/llvm/observations/derived.h"
#include "service/llvm/observations/module_view.h"
#include "service/llvm/observations/registry.h"
#include "service/llvm/passes/idle_finder.h"
#include "service/llvm/passes/idle_memo.h"
#include "service/llvm/passes/idle_rules.h"
#include "service/llvm/passes/pass_runner.h"
#include "service/llvm/passes/pass_table.h"

namespace optgym {
namespace {

class PassesSession final : public CompilationSession {
 public:
  PassesSession(std::unique_ptr<llvm::LLVMContext> context, std::unique_ptr<llvm::Module> module,
                std::unique_ptr<PassRunner> runner, std::vector<PassAction> actions,
                const Options& options, bool for_build)
      : for_build_(for_build),
        context_(std::move(context)),
        module_(std::move(module)),
        runner_(std::move(runner)),
        actions_(std::move(actions)),
        view_(*module_, tracker_, options) {}

  Result<std::string> Apply(const Action& action) override {
    OPTGYM_ASSIGN(const Pipeline pipeline, PipelineOf(action));
    const Traits needs = NeedsOf(pipeline);
    const bool remember = pipeline.per_function && memo_.applies();
    if (stale_ && (remember || remembering_)) OPTGYM_TRY(Track(/*verify=*/false));  // In a replay.
    if (!stale_ && finder_.IsIdle(needs)) {
      if (action.kind == Action::Kind::kPipeline) OPTGYM_TRY(CheckPipeline(pipeline));
      return pipeline.text;
    }
    if (remember) memo_.Begin(pipeline.text);
    std::vector<const llvm::Function*> visited;
    const auto skip = [&](const llvm::Function& function) {
      if (!stale_ && finder_.IsIdleOn(needs, function)) return true;
      if (remember && memo_.CanSkip(function)) return true;
      visited.push_back(&function);
      return false;
    };
    OPTGYM_ASSIGN(const bool reported, runner_->Run(pipeline, skip));
    if (pipeline.per_function && visited.empty()) return pipeline.text;
    since_.visited.reset();
    if (pipeline.per_function && !stale_) since_.visited = std::move(visited);
    stale_ = true;
    remembering_ = remember;
    since_.reported |= reported;
    since_.bodies_only &= pipeline.per_function;
    return pipeline.text;
  }

  Result<State> CurrentState(bool verify) override {
    if (stale_) OPTGYM_TRY(Track(verify));
    if (tracker_.look() != state_.look) state_.idle = finder_.IdleActions();
    if (std::exchange(surroundings_, tracker_.surroundings()) != tracker_.surroundings()) {
      state_.forfeit = exports_.FindLost(*module_);
    }
    state_.key = tracker_.key();
    state_.look = tracker_.look();
    return state_;
  }

  Result<Observation> Observe(std::string_view name) override {
    if (for_build_ && name == "Bitcode") {  // clang generates the code from it.
      KeepAlwaysInlined(*module_);
      since_ = {};
      stale_ = true;
    }
    return ObserveModule(name, view_);
  }

  std::optional<Reproducer> Reproduce(const std::optional<Action>& action) override {
    if (!action) return CodeGeneratorRun(WriteBitcode(*module_), view_.option("level"));
    return OptimiserRun(WriteBitcode(*module_),
                        std::string(kOptPrologue) + "," + PipelineOf(*action)->text);
  }

 private:
  Result<Pipeline> PipelineOf(const Action& action) const {
    return action.kind == Action::Kind::kPipeline ? ReadPipeline(action.text)
                                                  : actions_[action.index].pipeline;
  }

  Status Track(bool verify) {
    since_.verify = verify;
    OPTGYM_TRY(tracker_.Update(std::exchange(since_, {.bodies_only = true, .reported = false})));
    if (std::exchange(remembering_, false)) memo_.End();
    finder_.Update();
    stale_ = false;
    return {};
  }

  const bool for_build_;
  std::unique_ptr<llvm::LLVMContext> context_;
  std::unique_ptr<llvm::Module> module_;
  std::unique_ptr<PassRunner> runner_;
  std::vector<PassAction> actions_;
  ChangeTracker::Since since_;
  Exports exports_{*module_};
  ChangeTracker tracker_{*module_};
  bool stale_ = true;          // Passes have run since the tracker last looked.
  uint64_t surroundings_ = 0;  // When the exports were last checked.
  IdleFinder finder_{*module_, tracker_, actions_};
  IdleMemo memo_{*module_, tracker_};
  bool remembering_ = false;
  ModuleView view_;
  State state_{.decision =
                   Decision{.phase = "pass", .size = static_cast<int32_t>(actions_.size())}};
};

Result<std::vector<PassAction>> ActionsFor(const Options& options) {
  const std::string& list = options.at("actions");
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

std::vector<ActionSpec> Describe(const std::vector<PassAction>& actions) {
  std::vector<ActionSpec> specs;
  specs.reserve(actions.size());
  for (const PassAction& action : actions) specs.push_back({action.name, action.pipeline.text});
  return specs;
}

Result<std::vector<ActionSpec>> ListActions(const Options& options) {
  OPTGYM_ASSIGN(const std::vector<PassAction> actions, ActionsFor(options));
  return Describe(actions);
}

Result<std::unique_ptr<CompilationSession>> Open(const Program& program, const Options& options) {
  OPTGYM_ASSIGN(std::vector<PassAction> actions, ActionsFor(options));
  auto context = std::make_unique<llvm::LLVMContext>();
  OPTGYM_ASSIGN(auto module, LoadProgram(program, options.at("target"), *context,
                                         options.at("strip") == "true"));
  if (const auto level = options.find(kBaselineOption); level != options.end()) {
    OPTGYM_TRY(RunBaseline(*module, level->second, program.from_source));
  }
  OPTGYM_ASSIGN(auto runner, PassRunner::For(*module));
  return {std::make_unique<PassesSession>(std::move(context), std::move(module), std::move(runner),
                                          std::move(actions), options, program.for_build)};
}

}  // namespace

Environment PassesEnvironment() {
  CompilerGymActions();  // Read once, before any fork.
  EnvSpec spec{
      .name = "llvm-passes",
      .description = "Pass ordering: each action runs a pass or a pipeline on the whole module.",
      .compiler_version = "LLVM " LLVM_VERSION_STRING,
      .options =
          {{"actions",
            "The action list, in place of the default: passes or pipelines, separated by "
            "commas or line ends. `compilergym` gives CompilerGym's 124."},
           {"strip",
            "Start without debug info, named metadata and the source's name, as CompilerGym does.",
            "false",
            {"false", "true"}}},
      .actions = Describe(DefaultActions()),
      .phases = {"pass"},
      .stage = Stage::kOptimiser,
      .recipe_prologue = std::string(kOptPrologue),
      .recipe_separator = std::string(kOptSeparator),
  };
  spec.observations.push_back(
      {.name = "Commandline",
       .description = "The `-passes=` text with which `opt --discard-value-names` turns the "
                      "start's Bitcode into this state.",
       .type = ObservationType::kText,
       .source = Source::kRecipe});
  AddModuleObservations(spec);
  AddStepwiseSpaces(spec);
  return {spec, Open, ListActions};
}

}  // namespace optgym
