#include "service/datasets/install/dataset_builder.h"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "service/base/files/folder_lock.h"
#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/installed.h"
#include "service/datasets/catalog/record.h"
#include "service/datasets/install/checksum.h"

namespace optgym {

bool IsPrintable(std::string_view name) {
  return !name.empty() && std::ranges::none_of(name, absl::ascii_iscntrl) && IsUtf8(name);
}

Status DatasetBuilder::Add(const std::string& name, Benchmark benchmark) try {
  if (!IsPrintable(name)) {
    return Error{Code::kInvalidArgument, "BAD_FILE",
                 Quote(name) + " can't name a benchmark; use UTF-8 without control characters"};
  }
  const std::string split = std::exchange(benchmark.split, "");  // The index's name says it.
  lines_[split].push_back(absl::StrCat(name, "\t", ToRecord(benchmark).dump(), "\n"));
  return {};
} catch (const nlohmann::json::exception&) {
  return Error{Code::kInvalidArgument, "BAD_FILE",
               "the paths, flags and arguments of " + Quote(name) + " must be UTF-8"};
}

Result<std::string> DatasetBuilder::Finish(const std::string& description) {
  if (lines_.empty()) {
    return Error{Code::kInvalidArgument, "BAD_FILE",
                 "no program is left to make a dataset of; nothing was installed"};
  }
  nlohmann::json header = {{"version", kInstalledVersion}, {"description", description}};
  for (auto& [split, lines] : lines_) {
    std::ranges::sort(lines);  // A tab sorts before all that a name may hold.
    const std::string text = absl::StrJoin(lines, "");
    OPTGYM_TRY(WriteFile(folder_->path() / IndexName(split), text));
    header["indexes"].push_back(
        {{"split", split}, {"benchmarks", lines.size()}, {"bytes", text.size()}});
  }
  lines_.clear();
  OPTGYM_ASSIGN(const std::string digest, Sha256OfFolder(folder_->path()));
  header["digest"] = digest;
  OPTGYM_TRY(WriteFile(folder_->path() / "dataset.json", header.dump(2) + "\n"));
  // One call for the file system, since there may be a million files.
  OPTGYM_ASSIGN(const auto folder, FolderLock::Take(folder_->path(), LOCK_SH));
  if (syncfs(folder->descriptor()) != 0) return SystemError("write", folder_->path());
  return digest;
}

}  // namespace optgym
