#include "service/session/open.h"

#include <algorithm>

#include "service/env/names.h"
#include "service/session/crash_reports.h"
#include "service/session/retries.h"
#include "service/worker/backend.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

uint64_t HashOfProblem(const Problem& problem) {
  Hash hash;
  hash.Add(problem.env->spec.name, problem.caller);
  if (problem.benchmark) hash.Add(problem.benchmark->digest, problem.benchmark->root.native());
  for (const auto& [name, value] : problem.options) hash.Add(name, value);
  return hash.value();
}

int64_t BytesOf(const Program& program) {
  uintmax_t bytes = 0;
  for (const Program::File& file : program.files) {
    std::error_code missing;  // The worker will say so.
    if (const uintmax_t size = fs::file_size(file.path, missing); !missing) bytes += size;
  }
  return static_cast<int64_t>(bytes);
}

// What keeping it holds on disk and in memory. Small ones are bounded in number, and the largest
// still fit.
int64_t WeightOf(const Problem& problem) {
  int64_t bytes = problem.program ? BytesOf(*problem.program) : 0;
  if (problem.benchmark && problem.benchmark->run)
    bytes += std::ssize(problem.benchmark->run->input);
  return std::clamp(bytes, Core::kProblemBytes / 4096, Core::kProblemBytes / 4);
}

Task<Status> Load(Core& core, Problem& problem, Cancellation& cancellation) {
  if (problem.benchmark) {
    const std::string level = problem.Option("level");
    const Frontend::Settings settings{level.empty() ? "Oz" : level, problem.Option("target"),
                                      problem.Option("source_positions") == "true"};
    const auto compile = [&](const std::stop_token& stop) {
      return core.frontend.Prepare(*problem.benchmark, settings, stop);
    };
    OPTGYM_CO_ASSIGN(problem.program, co_await core.blocking.Run(cancellation, compile));
    const int64_t megabytes = (BytesOf(*problem.program) + (1 << 20) - 1) >> 20;
    OPTGYM_CO_TRY(CheckLimit("MB of IR", megabytes, core.limits.max_program_mb, "max-program-mb"));
  } else if (!problem.env->spec.takes_program) {
    problem.program = std::make_shared<Program>();
  }
  OPTGYM_CO_ASSIGN(const auto seat, co_await core.pool.Seat(cancellation));
  OPTGYM_CO_ASSIGN(Template first, co_await OpenTemplate(core, problem, cancellation));
  problem.actions = first.opened.actions ? std::make_shared<const ActionList>(*first.opened.actions,
                                                                              problem.env->spec)
                                         : problem.env->actions;
  problem.start = std::make_shared<Trail>(
      nullptr, std::make_shared<Transition>(Transition{.state = first.opened.state}));
  problem.snapshots = SnapshotPolicy(first.opened.memory_bytes);
  if (problem.program) {
    core.pool.Put({std::move(first.worker), problem.Id(first.opened.state)}, WorkerPool::kNobody);
  }
  co_return Status();
}

}  // namespace

Task<Result<std::shared_ptr<const Problem>>> OpenProblem(Core& core, const Env& env,
                                                         Options options,
                                                         std::shared_ptr<const Benchmark> benchmark,
                                                         Cancellation& cancellation) {
  Problem problem{&env, std::move(options), std::move(benchmark), cancellation.caller()};
  problem.hash = HashOfProblem(problem);
  while (true) {
    if (const auto* known = core.problems.Find(problem.hash)) co_return *known;
    Signal* other = core.cache.Claimed(problem.hash);
    if (other == nullptr) break;
    if (!co_await other->Wait(cancellation)) co_return Cancelled();
  }
  const Cache::Claim claim = core.cache.MakeClaim(problem.hash);
  OPTGYM_CO_TRY(co_await Load(core, problem, cancellation));
  if (problem.benchmark) spdlog::debug("opened {} in {}", problem.benchmark->name, env.spec.name);
  auto opened = std::make_shared<const Problem>(std::move(problem));
  core.problems.Put(opened->hash, opened, WeightOf(*opened));
  co_return opened;
}

Task<Result<Template>> OpenTemplate(Core& core, const Problem& problem,
                                    Cancellation& cancellation) {
  OpenRequest request{problem.env->spec.name, problem.options};
  if (problem.program) request.program = *problem.program;
  const std::string work =
      "loading " + Quote(problem.benchmark ? problem.benchmark->name : request.env);
  for (Retries retries(core, cancellation.caller());;) {
    std::unique_ptr<Worker> worker = problem.env->backend->NewWorker();
    ++core.stats.workers_forked;
    Reply reply = co_await worker->Call(request, cancellation);
    if (auto* opened = std::get_if<Opened>(&reply)) {
      co_return Template{std::move(worker), std::move(*opened)};
    }
    if (const Status retry = retries.After(reply, work); !retry.ok()) {
      ReportLoadingCrash(core, problem, retry.error());
      co_return retry.error();
    }
  }
}

}  // namespace optgym
