#include "service/daemon/episode/uploader.h"

#include <algorithm>

#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/sources.h"
#include "spdlog/spdlog.h"

namespace optgym {

Task<Result<std::string>> Uploader::AddBenchmark(Owner owner, Upload upload,
                                                 const std::deque<ServedEnv>& envs,
                                                 Cancellation& cancellation) {
  OPTGYM_CO_TRY(CheckLimit("files", std::ssize(upload.files), limits_.max_files, "max-files"));
  for (const ServedEnv& env : envs)
    upload.endings.insert(env.spec.endings.begin(), env.spec.endings.end());
  const auto stage = [&](const std::stop_token&) { return programs_.Stage(upload); };
  OPTGYM_CO_ASSIGN(const StagedUpload staged, co_await threads_.Run(cancellation, stage));
  if (staged.folder) OPTGYM_CO_TRY(co_await Try(staged.benchmark, envs, cancellation));
  const auto commit = [&](const std::stop_token&) {
    return owners_.Add(owner, programs_.PathOf(staged.benchmark->name),
                       staged.folder ? staged.folder->path() : fs::path(),
                       [&] { return programs_.Commit(staged); });
  };
  OPTGYM_CO_TRY(co_await threads_.Run(cancellation, commit));
  if (staged.folder)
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
    if (first && !env.MissingPackages().empty()) continue;  // A typing error must install nothing.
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

Task<Result<std::string>> Uploader::AddModel(Owner owner, std::string_view bytes, Backend& backend,
                                             Cancellation& cancellation) {
  const auto stage = [&](const std::stop_token&) { return models_.Stage(bytes); };
  OPTGYM_CO_ASSIGN(const ModelStore::Staged staged, co_await threads_.Run(cancellation, stage));
  OPTGYM_CO_ASSIGN(const auto seat, co_await pool_.Seat(cancellation));
  OPTGYM_CO_TRY(co_await pool_.AskNewWorker<Inspected>(backend, InspectRequest{staged.path},
                                                       "loading the model", cancellation));
  const auto commit = [&](const std::stop_token&) {
    const fs::path path = models_.AddedPath(staged.name);
    NoteUse(path);
    return owners_.Add(owner, path, staged.path, [&] { return models_.Commit(staged); });
  };
  OPTGYM_CO_TRY(co_await threads_.Run(cancellation, commit));
  co_return staged.name;
}

Task<Result<Uploader::Page>> Uploader::List(Owner owner, const std::string& token,
                                            Cancellation& cancellation) {
  constexpr size_t kPageSize = 1000;
  const auto list = [&](const std::stop_token&) -> Result<Page> {
    Page page;
    for (const UploadOwners::Item& item : owners_.List(owner, token, kPageSize)) {
      const fs::path name = item.path.extension() == ".onnx"
                                ? item.path.stem()
                                : UploadStore::kName / item.path.filename();
      page.items.emplace_back(name, item);
    }
    if (page.items.size() == kPageSize) page.next_token = page.items.back().second.path.filename();
    return page;
  };
  co_return co_await threads_.Run(cancellation, list);
}

Task<Result<Upload>> Uploader::Read(Owner owner, std::shared_ptr<const Benchmark> benchmark,
                                    Cancellation& cancellation) {
  const auto read = [&](const std::stop_token&) -> Result<Upload> {
    const fs::path path = programs_.PathOf(benchmark->name);
    if (!path.empty() && owner.caller != kAnyone && !owners_.Owns(owner, path))
      return Error{
          Code::kPermissionDenied, "PRIVATE",
          "only a caller that has stored " + Quote(benchmark->name) + " may read its files"};
    return AsUpload(*benchmark, /*whole_folder=*/!path.empty(), limits_.max_message_mb << 20);
  };
  co_return co_await threads_.Run(cancellation, read);
}

Task<Status> Uploader::Delete(Owner owner, const std::string& name, Cancellation& cancellation) {
  fs::path path = programs_.PathOf(name);
  if (path.empty()) path = models_.AddedPath(name);
  if (const auto held = programs_.InMemory(path.filename().native())) problems_.ForgetAllOf(*held);
  const bool in_use = programs_.InMemory(path.filename().native()) != nullptr;
  const auto remove = [&](const std::stop_token&) { return owners_.Delete(owner, path, in_use); };
  OPTGYM_CO_ASSIGN(const bool deleted, co_await threads_.Run(cancellation, remove));
  if (!deleted) {
    co_return Error{name.empty() ? Code::kInvalidArgument : Code::kNotFound, "UNKNOWN_UPLOAD",
                    "you have stored nothing named " + Quote(name) +
                        "; `optgym uploads` or ListUploads lists what you have"};
  }
  spdlog::info("{}deleted {}", LogPrefix(owner.caller), name);
  co_return Status();
}

}  // namespace optgym
