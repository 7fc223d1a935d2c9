#include "service/daemon/store/crash_store.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "service/base/files/paths.h"
#include "service/daemon/ops/limits/limits.h"

namespace optgym {

Result<bool> CrashStore::Save(const Crash& crash) {
  OPTGYM_ASSIGN(const auto folder, scratch_.NewFolder());
  const fs::path& path = folder->path();
  std::string text = crash.text;
  for (size_t i = 0; i < crash.inputs.size(); ++i) {
    OPTGYM_TRY(CopyFile(crash.inputs[i], path / absl::StrCat("input-", i)));
    if (!crash.load_command.empty())
      absl::StrAppend(&text, "run: ", crash.load_command, " input-", i, "\n");
  }
  if (const std::vector<std::string>& command = crash.reproducer.command; !command.empty()) {
    // A worker chose the name.
    OPTGYM_TRY(
        WriteFile(path / fs::path(crash.reproducer.file).filename(), crash.reproducer.bytes));
    OPTGYM_TRY(
        WriteFile(path / "arguments", absl::StrJoin(command.begin() + 1, command.end(), "\n")));
    absl::StrAppend(&text, "run: ", command[0], " @arguments\n");
  }
  OPTGYM_TRY(WriteFile(path / "report.txt", text));
  OPTGYM_TRY(CheckLimit("bytes in a quarter of the reports' disk", FolderBytes(path), room_ / 4,
                        "crash-reports-mb"));
  const absl::MutexLock lock(mutex_);
  OPTGYM_ASSIGN(const bool added, folder->MoveTo(FolderOf(crash)));
  if (added) RemoveOldest();
  return added;
}

void CrashStore::RemoveOldest() {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  std::error_code ignored;
  for (const fs::path& report : fs::directory_iterator(folder_, ignored)) {
    newest_first.emplace(fs::last_write_time(report, ignored), report);
  }
  int64_t left = room_;
  for (const auto& [time, report] : newest_first) {
    left -= FolderBytes(report);
    if (left < 0) fs::remove_all(report, ignored);
  }
}

}  // namespace optgym
