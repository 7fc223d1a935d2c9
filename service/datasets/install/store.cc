#include "service/datasets/install/store.h"

#include <sys/file.h>
#include <unistd.h>

#include <set>

#include "service/base/files/paths.h"
#include "service/base/names.h"
#include "service/datasets/catalog/installed.h"
#include "service/datasets/install/progress.h"

namespace optgym {
namespace {

constexpr std::string_view kVersions = ".versions";
constexpr size_t kDigestLength = 32;

}  // namespace

Result<std::shared_ptr<FolderLock>> DatasetStore::LockAll() const {
  OPTGYM_TRY(MakeFolder(installed_.folder()));
  return FolderLock::Take(installed_.folder(), LOCK_EX);
}

Result<std::shared_ptr<FolderLock>> DatasetStore::Reserve(const std::string& name) const {
  const fs::path folder = installed_.folder() / ".locks" / name;
  OPTGYM_TRY(MakeFolder(folder));
  if (auto lock = FolderLock::Take(folder, LOCK_EX | LOCK_NB); lock.ok()) return lock;
  Note("waiting for another process that is making " + name);
  return FolderLock::Take(folder, LOCK_EX);
}

Status DatasetStore::Publish(const std::string& name, DatasetBuilder& builder,
                             const std::string& description, bool replace) const {
  OPTGYM_ASSIGN(const std::string digest, builder.Finish(description));
  const std::string content = name + "." + digest.substr(0, kDigestLength);
  OPTGYM_ASSIGN(const auto folder, scratch_.NewFolder());
  OPTGYM_ASSIGN(const auto lock, LockAll());
  if (const fs::path current = installed_.VersionOf(name); !current.empty() && !replace) {
    if (current.stem() == content) return {};
    return Error{Code::kAlreadyExists, "DATASET_EXISTS",
                 "dataset " + Quote(name) + " exists with other content; give --replace"};
  }
  // Always a new folder, so that replacing a damaged version mends it.
  const fs::path version =
      fs::path(kVersions) / (content + "." + builder.folder().path().filename().native());
  OPTGYM_TRY(MovePath(builder.folder().path(), installed_.folder() / version));
  const fs::path link = folder->path() / "link";
  if (symlink(version.c_str(), link.c_str()) != 0) return SystemError("make", link);
  return MovePath(link, installed_.folder() / name);
}

Status DatasetStore::Remove(const std::string& name) const {
  OPTGYM_ASSIGN(const auto lock, LockAll());
  if (installed_.VersionOf(name).empty()) {
    return Error{Code::kNotFound, "UNKNOWN_DATASET",
                 UnknownName("installed dataset", name, installed_.Names(),
                             "`optgym datasets list` shows them")};
  }
  const fs::path link = installed_.folder() / name;
  if (unlink(link.c_str()) != 0) return SystemError("remove", link);
  return {};
}

Status DatasetStore::Sweep() const {
  OPTGYM_ASSIGN(const auto bin, scratch_.NewFolder());  // Emptied after the lock has ended.
  OPTGYM_ASSIGN(const auto lock, LockAll());
  std::set<fs::path> current;
  for (const std::string& name : installed_.Names())
    current.insert(installed_.VersionOf(name).filename());
  std::error_code ignored;
  for (const fs::path& version : fs::directory_iterator(installed_.folder() / kVersions, ignored)) {
    if (current.contains(version.filename())) continue;
    if (const auto unused = FolderLock::Take(version, LOCK_EX | LOCK_NB); unused.ok()) {
      OPTGYM_TRY(MovePath(version, bin->path() / version.filename()));
    }
  }
  return {};
}

}  // namespace optgym
