#include "service/daemon/episode/uploader.h"

#include <algorithm>

#include "service/env/models.h"
#include "spdlog/spdlog.h"

namespace optgym {

Task<Result<std::string>> Uploader::AddBenchmark(Upload upload, const std::deque<ServedEnv>& envs,
                                                 Cancellation& cancellation) {
  OPTGYM_CO_TRY(CheckLimit("files", std::ssize(upload.files), limits_.max_files, "max-files"));
  for (const ServedEnv& env : envs)
    upload.endings.insert(env.spec.endings.begin(), env.spec.endings.end());
  const auto stage = [&](const std::stop_token&) { return programs_.Stage(upload); };
  OPTGYM_CO_ASSIGN(const StagedUpload staged, co_await threads_.Run(cancellation, stage));
  if (!staged.folder) co_return staged.benchmark->name;  // It is stored already.
  OPTGYM_CO_TRY(co_await Try(staged.benchmark, envs, cancellation));
  const auto commit = [&](const std::stop_token&) -> Status {
    OPTGYM_TRY(quota_.Charge(cancellation.caller(), staged.folder->path()));
    return programs_.Commit(staged);
  };
  OPTGYM_CO_TRY(co_await threads_.Run(cancellation, commit));
  spdlog::info("{}added {}", LogPrefix(cancellation.caller()), staged.benchmark->name);
  co_return staged.benchmark->name;
}

Task<Status> Uploader::Try(const std::shared_ptr<const Benchmark>& benchmark,
                           const std::deque<ServedEnv>& envs, Cancellation& cancellation) {
  std::optional<Error> first;
  const Backend* tried = nullptr;
  for (const ServedEnv& env : envs) {
    const auto takes = [&](const SourceFile& file) { return env.spec.Takes(file.path); };
    if (env.backend == tried || !std::ranges::all_of(benchmark->sources, takes)) continue;
    tried = env.backend;
    const auto problem =
        co_await problems_.Open(env, *env.CompleteOptions({}), benchmark, cancellation);
    if (problem.ok()) {
      problems_.Forget(**problem);  // Its files are about to move.
      co_return Status();
    }
    if (!first) first = problem.error();
  }
  if (!first) {
    co_return Error{
        Code::kInvalidArgument, "BAD_FILE",
        "no one environment takes all of these files; Describe lists the endings that each takes"};
  }
  // A compiler's reader may abort on invalid input.
  co_return first->reason == "CRASH" ? Error{Code::kInvalidArgument, "BAD_PROGRAM", first->message}
                                     : *first;
}

Task<Result<std::string>> Uploader::AddModel(std::string_view bytes, Backend& backend,
                                             Cancellation& cancellation) {
  const auto stage = [&](const std::stop_token&) { return models_.Stage(bytes); };
  OPTGYM_CO_ASSIGN(const ModelStore::Staged staged, co_await threads_.Run(cancellation, stage));
  OPTGYM_CO_ASSIGN(const auto seat, co_await pool_.Seat(cancellation));
  OPTGYM_CO_TRY(co_await pool_.AskNewWorker<Inspected>(backend, InspectRequest{staged.path},
                                                       "loading the model", cancellation));
  const auto commit = [&](const std::stop_token&) -> Status {
    if (FindModel(models_.folders(), staged.name).ok()) return {};
    OPTGYM_TRY(quota_.Charge(cancellation.caller(), staged.folder->path()));
    return models_.Commit(staged);
  };
  OPTGYM_CO_TRY(co_await threads_.Run(cancellation, commit));
  co_return staged.name;
}

}  // namespace optgym
