#include "service/daemon/store/file_cache.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "service/base/files/paths.h"

namespace optgym {
namespace {

struct Entry {
  std::pair<int64_t, int64_t> used;
  int64_t bytes = 0;
  fs::path path;
};

Entry Measure(const fs::path& path) {
  constexpr int64_t kBlock = 4096;
  struct stat status{};
  stat(path.c_str(), &status);
  return {{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
          ((status.st_size / kBlock) + 1) * kBlock,
          path};
}

}  // namespace

bool FileCache::Get(const std::string& key, const fs::path& path) const {
  if (link((folder_ / key).c_str(), path.c_str()) != 0) return false;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return true;
}

Status FileCache::Put(const std::string& key, const fs::path& path) const {
  OPTGYM_TRY(MakeFolder(folder_));
  if (link(path.c_str(), (folder_ / key).c_str()) != 0 && errno != EEXIST) {
    return SystemError("write", folder_ / key);
  }
  const absl::MutexLock lock(mutex_);
  room_ -= Measure(path).bytes;
  // Other daemons may be adding files too, so measure again well before the limit is due.
  if (room_ < 0) room_ = std::min(limit_ - Trim(), limit_ / 8);
  return {};
}

int64_t FileCache::Trim() const {
  std::vector<Entry> entries;
  int64_t total = 0;
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder_, ignored)) {
    total += entries.emplace_back(Measure(path)).bytes;
  }
  std::ranges::sort(entries, {}, &Entry::used);
  for (const Entry& entry : entries) {
    if (total <= limit_ - (limit_ / 8)) break;
    unlink(entry.path.c_str());
    total -= entry.bytes;
  }
  return total;
}

}  // namespace optgym
