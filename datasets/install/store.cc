#include "datasets/install/store.h"

#include <sys/file.h>
#include <unistd.h>

#include <set>

#include "datasets/install/progress.h"
#include "datasets/installed.h"
#include "datasets/paths.h"
#include "service/env/names.h"

namespace optgym {
namespace {

constexpr std::string_view kVersions = ".versions";
constexpr size_t kDigestLength = 32;

}  // namespace

Result<std::shared_ptr<FolderLock>> Store::LockShelf() const {
  OPTGYM_TRY(MakeFolder(shelf_.folder()));
  return FolderLock::Take(shelf_.folder(), LOCK_EX);
}

Result<std::shared_ptr<FolderLock>> Store::Reserve(const std::string& name) const {
  const fs::path folder = shelf_.folder() / ".locks" / name;
  OPTGYM_TRY(MakeFolder(folder));
  if (auto lock = FolderLock::Take(folder, LOCK_EX | LOCK_NB); lock.ok()) return lock;
  Note("waiting for another process that is making " + name);
  return FolderLock::Take(folder, LOCK_EX);
}

Status Store::Publish(const std::string& name, Draft& draft, const std::string& description,
                      bool replace) const {
  OPTGYM_ASSIGN(const std::string digest, draft.Finish(description));
  const std::string content = name + "." + digest.substr(0, kDigestLength);
  OPTGYM_ASSIGN(const auto folder, scratch_.NewFolder());
  OPTGYM_ASSIGN(const auto lock, LockShelf());
  if (const fs::path current = shelf_.VersionOf(name); !current.empty() && !replace) {
    if (current.stem() == content) return {};
    return Error{Code::kAlreadyExists, "DATASET_EXISTS",
                 "dataset " + Quote(name) + " exists with other content; give --replace"};
  }
  // Always a new folder, so that replacing a damaged version mends it.
  const fs::path version =
      fs::path(kVersions) / (content + "." + draft.folder().path().filename().native());
  OPTGYM_TRY(Move(draft.folder().path(), shelf_.folder() / version));
  const fs::path link = folder->path() / "link";
  if (symlink(version.c_str(), link.c_str()) != 0) return SystemError("make", link);
  return Move(link, shelf_.folder() / name);
}

Status Store::Remove(const std::string& name) const {
  OPTGYM_ASSIGN(const auto lock, LockShelf());
  if (shelf_.VersionOf(name).empty()) {
    return Error{Code::kNotFound, "UNKNOWN_DATASET",
                 UnknownName("installed dataset", name, shelf_.Names(),
                             "`optgym datasets list` shows them")};
  }
  const fs::path link = shelf_.folder() / name;
  if (unlink(link.c_str()) != 0) return SystemError("remove", link);
  return {};
}

Status Store::Sweep() const {
  OPTGYM_ASSIGN(const auto bin, scratch_.NewFolder());  // Emptied after the lock has ended.
  OPTGYM_ASSIGN(const auto lock, LockShelf());
  std::set<fs::path> current;
  for (const std::string& name : shelf_.Names()) current.insert(shelf_.VersionOf(name).filename());
  std::error_code ignored;
  for (const fs::path& version : fs::directory_iterator(shelf_.folder() / kVersions, ignored)) {
    if (current.contains(version.filename())) continue;
    if (const auto unused = FolderLock::Take(version, LOCK_EX | LOCK_NB); unused.ok()) {
      OPTGYM_TRY(Move(version, bin->path() / version.filename()));
    }
  }
  return {};
}

}  // namespace optgym
