#include "service/session/engine.h"

#include <algorithm>

#include "service/env/models.h"
#include "service/env/names.h"
#include "service/runner/output_filter.h"
#include "service/session/open.h"
#include "service/session/retries.h"
#include "service/worker/backend.h"
#include "spdlog/spdlog.h"

namespace optgym {

Engine::Engine(Loop& loop, const Limits& limits, Catalog& catalog, const Frontend& frontend,
               const Executor& executor, const ModelStore& models, const fs::path& data_dir)
    : core_{loop, limits, catalog, frontend, executor, models, data_dir} {}

Engine::~Engine() = default;

Task<Status> Engine::Start(const std::vector<std::string>& backends, bool confine) {
  const StartRequest limits{core_.limits.step_timeout_ms,
                            core_.limits.worker_memory_mb << 20,
                            core_.models.folders(),
                            confine,
                            {core_.executor.sandbox().installation().toolchain / "lib"}};
  for (const std::string& path : backends) {
    Backend& backend = *backends_.emplace_back(std::make_unique<Backend>(core_.loop, path, limits));
    Cancellation patience;
    const Loop::Timer timer =
        core_.loop.After(std::chrono::seconds(30), [&] { patience.Cancel(); });
    const Result<std::vector<EnvSpec>> specs = co_await backend.Start(patience);
    core_.loop.Cancel(timer);
    if (!specs.ok()) co_return specs.error();
    for (const EnvSpec& spec : *specs) {
      if (FindEnv(spec.name).ok()) {
        co_return Error{Code::kInvalidArgument, "BAD_BACKEND",
                        "two backends serve the environment " + Quote(spec.name)};
      }
      envs_.push_back({spec, &backend, std::make_shared<ActionList>(spec.actions, spec)});
    }
  }
  if (envs_.empty())
    co_return Error{Code::kInvalidArgument, "BAD_BACKEND", "no backend serves an environment"};
  Sweep();
  co_return Status();
}

Task<Status> Engine::CheckBackends(Cancellation& cancellation) {
  const int64_t deaths = core_.stats.worker_deaths();
  for (const auto& backend : backends_) {
    const auto env = std::ranges::find(envs_, backend.get(), &Env::backend);
    if (env == envs_.end() || (deaths == deaths_checked_ && !backend->dead())) continue;
    const Problem problem{&*env, *env->CompleteOptions({})};
    OPTGYM_CO_TRY(co_await OpenTemplate(core_, problem, cancellation));
  }
  deaths_checked_ = deaths;
  co_return Status();
}

void Engine::Sweep() {
  core_.pool.DropExpired();
  if (core_.pool.size() == 0) core_.images.Clear();
  sessions_.DropExpired();
  core_.loop.After(std::chrono::seconds(1), [this] { Sweep(); });
}

Task<Result<std::shared_ptr<const Problem>>> Engine::Describe(const EpisodeRequest& request,
                                                              Cancellation& cancellation) {
  OPTGYM_CO_ASSIGN(const Env* env, FindEnv(request.env));
  for (const auto& [name, value] : request.options) {
    OPTGYM_CO_TRY(CheckLimit("bytes in an option", std::ssize(value),
                             core_.limits.max_pipeline_bytes, "max-pipeline-bytes"));
  }
  OPTGYM_CO_ASSIGN(Options options, env->CompleteOptions(request.options));
  if (const auto list = options.find("actions"); list != options.end()) {
    OPTGYM_CO_TRY(CheckNesting(list->second, core_.limits));
  }
  if (const auto pattern = options.find(kIgnoreOutputOption); pattern != options.end()) {
    OPTGYM_CO_TRY(OutputFilter::For(pattern->second));
  }
  std::shared_ptr<const Benchmark> benchmark = request.unlisted;
  if (!benchmark && env->spec.takes_program && !request.benchmark.empty()) {
    OPTGYM_CO_ASSIGN(benchmark, core_.catalog.Find(request.benchmark));
  }
  co_return co_await OpenProblem(core_, *env, std::move(options), benchmark, cancellation);
}

Task<Result<Episode>> Engine::NewEpisode(const EpisodeRequest& request,
                                         Cancellation& cancellation) {
  if (draining_) {
    co_return Error{Code::kUnavailable, "DRAINING",
                    "the daemon is stopping, and starts no new episode; use another"};
  }
  OPTGYM_CO_ASSIGN(const Env* env, FindEnv(request.env));
  if (env->spec.takes_program && request.benchmark.empty()) {
    co_return Error{Code::kInvalidArgument, "UNKNOWN_BENCHMARK",
                    "no benchmark was given; try \"builtin-v1/qsort\", or see ListBenchmarks"};
  }
  OPTGYM_CO_ASSIGN(auto report, Report::For(*env, request.observations, request.rewards));
  if (const auto mode = request.options.find(kShortcutsOption);
      mode != request.options.end() && mode->second == "check") {
    EpisodeRequest each = request;
    each.options[kShortcutsOption] = "on";  // So that it checks what other episodes have cached.
    OPTGYM_CO_ASSIGN(auto quick, co_await Describe(each, cancellation));
    each.options[kShortcutsOption] = "off";
    OPTGYM_CO_ASSIGN(auto plain, co_await Describe(each, cancellation));
    co_return Episode(core_, std::move(quick), std::move(report), std::move(plain));
  }
  OPTGYM_CO_ASSIGN(auto problem, co_await Describe(request, cancellation));
  co_return Episode(core_, std::move(problem), std::move(report));
}

Task<Result<std::string>> Engine::AddBenchmark(const Upload& upload, Cancellation& cancellation) {
  OPTGYM_CO_TRY(CheckLimit("files", std::ssize(upload.files), core_.limits.max_files, "max-files"));
  const auto stage = [&](const std::stop_token&) { return core_.catalog.uploads().Stage(upload); };
  OPTGYM_CO_ASSIGN(const StagedUpload staged, co_await core_.blocking.Run(cancellation, stage));
  if (!staged.folder) co_return staged.benchmark->name;  // It is stored already.

  const auto env = std::ranges::find_if(envs_, [](const Env& e) { return e.spec.takes_program; });
  if (env != envs_.end()) {
    const auto problem = co_await OpenProblem(core_, *env, *env->CompleteOptions({}),
                                              staged.benchmark, cancellation);
    if (!problem.ok()) {
      // LLVM's readers abort on some invalid input.
      const Error& error = problem.error();
      co_return error.reason == "CRASH"
          ? Error{Code::kInvalidArgument, "BAD_PROGRAM", error.message}
          : error;
    }
    core_.problems.Erase((*problem)->hash);  // Its files are about to move.
  }
  const auto commit = [&](const std::stop_token&) -> Status {
    OPTGYM_TRY(quota_.Charge(cancellation.caller(), staged.folder->path()));
    return core_.catalog.uploads().Commit(staged);
  };
  OPTGYM_CO_TRY(co_await core_.blocking.Run(cancellation, commit));
  spdlog::info("{}added {}", LogPrefix(cancellation.caller()), staged.benchmark->name);
  co_return staged.benchmark->name;
}

Task<Result<std::string>> Engine::AddModel(std::string_view bytes, Cancellation& cancellation) {
  const auto stage = [&](const std::stop_token&) { return core_.models.Stage(bytes); };
  OPTGYM_CO_ASSIGN(const ModelStore::Staged staged,
                   co_await core_.blocking.Run(cancellation, stage));
  OPTGYM_CO_ASSIGN(const auto seat, co_await core_.pool.Seat(cancellation));
  for (Retries retries(core_, cancellation.caller());;) {
    const std::unique_ptr<Worker> worker = envs_.front().backend->NewWorker();
    const Reply reply = co_await worker->Call(InspectRequest{staged.path}, cancellation);
    if (std::holds_alternative<Inspected>(reply)) break;
    OPTGYM_CO_TRY(retries.After(reply, "loading the model"));
  }
  const auto commit = [&](const std::stop_token&) -> Status {
    if (FindModel(core_.models.folders(), staged.name).ok()) return {};
    OPTGYM_TRY(quota_.Charge(cancellation.caller(), staged.folder->path()));
    return core_.models.Commit(staged);
  };
  OPTGYM_CO_TRY(co_await core_.blocking.Run(cancellation, commit));
  co_return staged.name;
}

std::map<std::string, int64_t> Engine::Statistics() const {
  const Stats& stats = core_.stats;
  return {{"sessions", sessions_.size()},
          {"workers", core_.pool.size()},
          {"cache_bytes", core_.cache.bytes()},
          {"steps_cached", stats.steps_cached},
          {"steps_computed", stats.steps_computed},
          {"steps_replayed", stats.steps_replayed},
          {"workers_forked", stats.workers_forked},
          {"images_loaded", stats.images_loaded},
          {"worker_deaths", stats.worker_deaths()},
          {"workers_killed", stats.workers_killed},
          {"workers_crashed", stats.workers_crashed},
          {"workers_timed_out", stats.workers_timed_out},
          {"workers_out_of_memory", stats.workers_out_of_memory},
          {"crash_reports", stats.crash_reports},
          {"idle_worker_bytes", core_.pool.idle_bytes() + core_.images.weight()},
          {"cores", Cores()},
          {"replays_reordered", stats.replays_reordered}};
}

}  // namespace optgym
