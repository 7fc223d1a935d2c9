#include "service/daemon/store/upload_owners.h"

#include <sys/stat.h>

#include <algorithm>

#include "service/base/files/paths.h"

namespace optgym {
namespace {

// Other daemons, and the operator, change the stores too.
constexpr auto kMeasureEvery = std::chrono::minutes(5);

int64_t Megabytes(int64_t bytes) { return (bytes + (1 << 20) - 1) >> 20; }

UploadOwners::Item ItemAt(const fs::path& path) {
  constexpr int64_t kBlock = 512;
  struct stat facts{};
  stat(path.c_str(), &facts);
  return {path, IsFolder(path) ? FolderBytes(path) : facts.st_blocks * kBlock, facts.st_mtime};
}

std::vector<fs::path> EntriesOf(const fs::path& folder) {
  std::error_code ignored;
  return {fs::directory_iterator(folder, ignored), {}};
}

}  // namespace

std::set<std::string> UploadOwners::OwnersOf(const fs::path& path) const {
  std::set<std::string> owners;
  if (!IsFile(path) && !IsFolder(path)) return owners;
  for (const fs::path& mark : EntriesOf(MarksOf(path))) owners.insert(mark.filename());
  if (owners.empty()) owners.insert(Sha256(""));
  return owners;
}

std::vector<fs::path> UploadOwners::AllUploads() const {
  std::vector<fs::path> paths;
  for (const fs::path& store : stores_)
    std::ranges::copy(EntriesOf(store), std::back_inserter(paths));
  return paths;
}

void UploadOwners::MeasureNowAndThen() {
  if (Clock::now() < measure_at_) return;
  bytes_ = 0;
  bytes_by_owner_.clear();
  for (const fs::path& path : AllUploads()) {
    const int64_t bytes = ItemAt(path).bytes;
    bytes_ += bytes;
    for (const std::string& owner : OwnersOf(path)) bytes_by_owner_[owner] += bytes;
  }
  measure_at_ = Clock::now() + kMeasureEvery;
}

Status UploadOwners::Add(const Owner& owner, const fs::path& path, const fs::path& staged,
                         absl::FunctionRef<Status()> commit) {
  const std::string digest = Sha256(owner.name);
  const absl::MutexLock lock(mutex_);
  std::set<std::string> owners = OwnersOf(path);
  if (owners.contains(digest)) return {};
  const bool is_new = owners.empty();
  if (is_new && staged.empty())
    return Error{Code::kUnavailable, "DISK", "the upload was deleted just now; send it again"};
  MeasureNowAndThen();
  const int64_t bytes = ItemAt(is_new ? staged : path).bytes;
  constexpr std::string_view kWhat = "MB of uploads";
  const int64_t most = limits_.max_uploads_mb;
  if (is_new) OPTGYM_TRY(CheckLimit(kWhat, Megabytes(bytes_ + bytes), most, "max-uploads-mb"));
  OPTGYM_TRY(
      limits_.CheckShare(owner.caller, kWhat, Megabytes(bytes_by_owner_[digest] + bytes), most));
  std::error_code ignored;
  if (is_new) fs::remove_all(MarksOf(path), ignored);  // Those of one that the operator removed.
  // The others come first, so that no kill can leave the new owner as the only one.
  for (const std::string& other : owners)
    OPTGYM_TRY(WriteFile(MarksOf(path) / other, "", /*sync=*/true));
  if (!is_new || owner.caller != kAnyone)
    OPTGYM_TRY(WriteFile(MarksOf(path) / digest, "", /*sync=*/true));
  if (is_new) OPTGYM_TRY(commit());
  bytes_ += is_new ? bytes : 0;
  bytes_by_owner_[digest] += bytes;
  return {};
}

std::vector<UploadOwners::Item> UploadOwners::List(const Owner& owner, const std::string& after,
                                                   size_t count) const {
  const std::string digest = Sha256(owner.name);
  std::map<std::string, fs::path> by_name;
  for (const fs::path& path : AllUploads()) by_name.emplace(path.filename(), path);
  std::vector<Item> items;
  for (auto next = by_name.upper_bound(after); next != by_name.end() && items.size() < count;
       ++next) {
    if (OwnersOf(next->second).contains(digest)) items.push_back(ItemAt(next->second));
  }
  return items;
}

Result<bool> UploadOwners::Delete(const Owner& owner, const fs::path& path, bool in_use) {
  const std::string digest = Sha256(owner.name);
  const absl::MutexLock lock(mutex_);
  const std::set<std::string> owners = OwnersOf(path);
  if (!owners.contains(digest)) return false;
  const bool is_last = owners.size() == 1;
  if (is_last && in_use) {
    return Error{Code::kFailedPrecondition, "IN_USE",
                 "a session or a call is using it; close that, or wait until it has expired"};
  }
  MeasureNowAndThen();
  const int64_t bytes = ItemAt(path).bytes;
  if (is_last) {  // It goes in one step, so no kill can leave half of it.
    OPTGYM_ASSIGN(const auto bin, scratch_.NewFolder());
    OPTGYM_TRY(MovePath(path, bin->path() / "deleted"));
    bytes_ -= bytes;
  }
  std::error_code error;
  fs::remove_all(is_last ? MarksOf(path) : MarksOf(path) / digest, error);
  if (error) return FileError("remove", MarksOf(path), error);
  bytes_by_owner_[digest] -= bytes;
  return true;
}

}  // namespace optgym
