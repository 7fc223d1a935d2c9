#include "service/daemon/episode/problem_store.h"

#include <algorithm>

#include "absl/strings/str_join.h"
#include "service/daemon/cache/keyed_hash.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

uint64_t HashOfProblem(const Problem& problem) {
  const std::string caller = std::to_string(problem.caller);
  std::vector<std::string_view> parts = {problem.env->spec.name, caller};
  if (problem.benchmark)
    parts.insert(parts.end(), {problem.benchmark->digest, problem.benchmark->root.native()});
  for (const auto& [name, value] : problem.options) parts.insert(parts.end(), {name, value});
  return KeyedHash(parts);
}

int64_t BytesOf(const Program& program) {
  uintmax_t bytes = 0;
  for (const Program::File& file : program.files) {
    std::error_code missing;  // The worker will say so.
    if (const uintmax_t size = fs::file_size(file.path, missing); !missing) bytes += size;
  }
  return static_cast<int64_t>(bytes);
}

Status CheckFiles(const EnvSpec& spec, const Benchmark& benchmark) {
  for (const SourceFile& source : benchmark.sources) {
    if (spec.Takes(source.path)) continue;
    return Error{
        Code::kInvalidArgument, "BAD_PROGRAM",
        benchmark.name + " has the file " + Quote(source.path) + ", but " + spec.name +
            " takes only " +
            (spec.endings.empty() ? "names from " + absl::StrJoin(spec.generators, ", ")
                                  : "files that end in " + absl::StrJoin(spec.endings, ", "))};
  }
  return {};
}

}  // namespace

Task<Result<std::shared_ptr<const Problem>>> ProblemStore::Open(
    const ServedEnv& env, Options options, std::shared_ptr<const Benchmark> benchmark,
    Cancellation& cancellation) {
  Problem problem{&env, std::move(options), std::move(benchmark), cancellation.caller()};
  problem.hash = HashOfProblem(problem);
  while (true) {
    const auto* known = problems_.Find(problem.hash);
    if (known != nullptr && !(*known)->spoilt) co_return *known;
    Signal* other = loading_.Find(problem.hash);
    if (other == nullptr) break;
    if (!co_await other->Wait(cancellation)) co_return Cancelled();
  }
  const Claims::Claim claim = loading_.Make(problem.hash);
  int64_t bytes = 0;
  if (problem.benchmark) {
    OPTGYM_CO_ASSIGN(problem.program, co_await Prepare(problem, cancellation));
    bytes = BytesOf(*problem.program);
    OPTGYM_CO_TRY(CheckLimit("MB of program", (bytes + (1 << 20) - 1) >> 20, limits_.max_program_mb,
                             "max-program-mb"));
    if (problem.benchmark->run) bytes += std::ssize(problem.benchmark->run->input);
  } else if (!env.spec.takes_program()) {
    problem.program = std::make_shared<Program>();
  }
  OPTGYM_CO_TRY(co_await LoadTemplate(problem, cancellation));
  if (problem.benchmark) spdlog::debug("opened {} in {}", problem.benchmark->name, env.spec.name);
  auto opened = std::make_shared<const Problem>(std::move(problem));
  // Small ones are bounded in number, and a large one does not push out all the rest.
  problems_.Put(opened->hash, opened, std::clamp(bytes, kKeptBytes / 4096, kKeptBytes / 4));
  co_return opened;
}

Task<Result<std::shared_ptr<const Program>>> ProblemStore::Prepare(const Problem& problem,
                                                                   Cancellation& cancellation) {
  const ServedEnv& env = *problem.env;
  OPTGYM_CO_TRY(CheckFiles(env.spec, *problem.benchmark));
  const auto gather = [&](const std::stop_token& stop) {
    return builder_.SourcesOf(*problem.benchmark, stop);
  };
  OPTGYM_CO_ASSIGN(const auto sources, co_await threads_.Run(cancellation, gather));
  Prepared prepared;
  {
    OPTGYM_CO_ASSIGN(const auto seat, co_await pool_.Seat(cancellation));
    const Request request = PrepareRequest{env.spec.name, problem.options, *sources};
    OPTGYM_CO_ASSIGN(std::tie(prepared, std::ignore),
                     co_await pool_.AskNewWorker<Prepared>(*env.backend, request, problem.Loading(),
                                                           cancellation));
  }
  prepared.plans.resize(sources->files.size());  // A worker may send any number.
  const auto build = [&](const std::stop_token& stop) {
    return builder_.Prepare(sources, prepared.plans, {env.tools, problem.benchmark.get(), stop});
  };
  co_return co_await threads_.Run(cancellation, build);
}

Task<Status> ProblemStore::LoadTemplate(Problem& problem, Cancellation& cancellation) {
  OPTGYM_CO_ASSIGN(const auto seat, co_await pool_.Seat(cancellation));
  auto answer = co_await pool_.AskNewWorker<Opened>(*problem.env->backend, problem.Opening(),
                                                    problem.Loading(), cancellation);
  if (!answer.ok()) {
    crashes_.OnLoadingFailure(problem, answer.error());
    co_return answer.error();
  }
  auto& [opened, worker] = *answer;
  problem.actions = opened.actions
                        ? std::make_shared<const ActionList>(*opened.actions, problem.env->spec)
                        : problem.env->actions;
  problem.start = std::make_shared<History>(
      nullptr, std::make_shared<Transition>(Transition{.state = opened.state}));
  problem.origin = HashOf(problem.hash, opened.state.look);
  problem.snapshots = SnapshotPolicy(opened.memory_bytes);
  if (problem.program)
    pool_.Put({std::move(worker), problem.Id(opened.state)}, WorkerPool::kNobody);
  co_return Status();
}

}  // namespace optgym
