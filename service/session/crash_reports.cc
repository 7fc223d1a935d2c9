#include "service/session/crash_reports.h"

#include <mutex>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "datasets/paths.h"
#include "service/session/lease.h"
#include "spdlog/spdlog.h"

namespace optgym {
namespace {

constexpr int64_t kMostAtOnce = 64;

struct Crash {
  Problem problem;
  Error error;
  Reproducer reproducer;
  std::vector<Program::File> files;  // For a crash while loading, in place of the reproducer.

  fs::path Folder(const Core& core) const {
    return core.data_dir / "crashes" /
           Sha256(problem.benchmark->digest + error.message).substr(0, 16);
  }
};

bool IsWorthReporting(const Core& core, const Problem& problem, const Error& error) {
  return (error.reason == "CRASH" || error.reason == "INVALID_IR") && problem.benchmark &&
         core.limits.crash_reports_mb > 0 && core.background.running() < kMostAtOnce;
}

// Removes the oldest reports until the rest take at most `bytes`.
void Trim(const fs::path& folder, int64_t bytes) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  std::error_code ignored;
  for (const fs::path& report : fs::directory_iterator(folder, ignored)) {
    newest_first.emplace(fs::last_write_time(report, ignored), report);
  }
  for (const auto& [time, report] : newest_first) {
    bytes -= FolderBytes(report);
    if (bytes < 0) fs::remove_all(report, ignored);
  }
}

// Gives whether it is new.
Result<bool> Write(const Core& core, const Crash& crash) {
  OPTGYM_ASSIGN(const auto folder, core.executor.scratch().NewFolder());
  const fs::path& path = folder->path();
  const Problem& problem = crash.problem;
  std::string text = absl::StrCat(
      crash.error.message, "\n\ncompiler: ", problem.env->spec.compiler_version,
      "\nenvironment: ", problem.env->spec.name, "\nbenchmark: ", problem.benchmark->name,
      "\noptions: ", absl::StrJoin(problem.options, " ", absl::PairFormatter("=")), "\n\n");
  for (size_t i = 0; i < crash.files.size(); ++i) {
    OPTGYM_TRY(CopyFile(crash.files[i].path, path / absl::StrCat("input-", i)));
    absl::StrAppend(&text, "run: opt -disable-output input-", i, "\n");
  }
  if (const std::vector<std::string>& command = crash.reproducer.command; !command.empty()) {
    OPTGYM_TRY(WriteFile(path / Reproducer::kInput, crash.reproducer.input));
    OPTGYM_TRY(
        WriteFile(path / "arguments", absl::StrJoin(command.begin() + 1, command.end(), "\n")));
    absl::StrAppend(&text, "run: ", command[0], " @arguments\n");
  }
  OPTGYM_TRY(WriteFile(path / "report.txt", text));
  const int64_t room = core.limits.crash_reports_mb << 20;
  OPTGYM_TRY(CheckLimit("bytes in a quarter of the reports' disk", FolderBytes(path), room / 4,
                        "crash-reports-mb"));
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  OPTGYM_ASSIGN(const bool added, folder->MoveTo(crash.Folder(core)));
  if (added) Trim(crash.Folder(core).parent_path(), room);
  return added;
}

Task<Status> Save(Core& core, const Crash& crash, Cancellation& cancellation) {
  const auto write = [&](const std::stop_token&) { return Write(core, crash); };
  const Result<bool> added = co_await core.blocking.Run(cancellation, write);
  if (!added.ok()) {
    spdlog::warn("a crash left no reproducer: {}", added.error().message);
  } else if (*added) {
    ++core.stats.crash_reports;
    spdlog::warn("a reproducer is in {}", crash.Folder(core).native());
  }
  co_return Status();
}

Task<Status> Reproduce(Core& core, Crash crash, const Trail& trail,
                       const std::optional<Action>& action, Cancellation& cancellation) {
  if (IsFolder(crash.Folder(core))) co_return Status();
  {
    Lease lease(core, crash.problem, WorkerPool::kNobody, cancellation);
    OPTGYM_CO_ASSIGN(Worker * worker, co_await lease.At(trail));
    Reply reply = co_await worker->Call(ReproduceRequest{action}, cancellation);
    if (auto* made = std::get_if<Reproducer>(&reply)) crash.reproducer = std::move(*made);
  }
  co_return co_await Save(core, crash, cancellation);
}

}  // namespace

void ReportCrash(Core& core, const Problem& problem, const Trail::Ptr& trail,
                 const std::optional<Action>& action, const Error& error) {
  if (!IsWorthReporting(core, problem, error)) return;
  core.background.Start([&core, crash = Crash{problem, error}, trail, action](Cancellation& stop) {
    return Reproduce(core, crash, *trail, action, stop);
  });
}

void ReportLoadingCrash(Core& core, const Problem& problem, const Error& error) {
  if (!IsWorthReporting(core, problem, error) || !problem.program) return;
  core.background.Start([&core, crash = Crash{problem, error, {}, problem.program->files}](
                            Cancellation& stop) { return Save(core, crash, stop); });
}

}  // namespace optgym
