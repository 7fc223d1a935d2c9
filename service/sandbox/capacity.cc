#include "service/sandbox/capacity.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <vector>

#include "absl/strings/str_split.h"
#include "service/sandbox/cores.h"

namespace optgym {
namespace {

namespace fs = std::filesystem;

// The folders of this process's groups, and of all those above them.
std::vector<fs::path> Groups() {
  std::vector<fs::path> folders;
  std::ifstream listing("/proc/self/cgroup");
  for (std::string line; std::getline(listing, line);) {
    const std::vector<std::string> fields = absl::StrSplit(line, absl::MaxSplits(':', 2));
    if (fields.size() < 3) continue;
    folders.push_back(fs::path("/sys/fs/cgroup") / fields[1]);
    for (const fs::path& part : fs::path(fields[2]).relative_path()) {
      folders.push_back(folders.back() / part);
    }
  }
  return folders;
}

// 0 for a missing file, and for "max".
int64_t Number(const fs::path& file, int position = 0) {
  std::ifstream stream(file);
  int64_t number = 0;
  for (int i = 0; i <= position; ++i) stream >> number;
  return number;
}

}  // namespace

int64_t Cores() {
  static const int64_t cores = [] {
    int64_t least = std::ssize(AllowedCores());
    const auto bound = [&](int64_t quota, int64_t period) {
      if (quota > 0 && period > 0) least = std::min(least, (quota + period - 1) / period);
    };
    for (const fs::path& group : Groups()) {
      bound(Number(group / "cpu.max"), Number(group / "cpu.max", 1));
      bound(Number(group / "cpu.cfs_quota_us"), Number(group / "cpu.cfs_period_us"));
    }
    return least;
  }();
  return cores;
}

int64_t MemoryMb() {
  static const int64_t bytes = [] {
    int64_t least = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (const fs::path& group : Groups()) {
      for (const char* file : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
        if (const int64_t limit = Number(group / file); limit > 0) least = std::min(least, limit);
      }
    }
    return least;
  }();
  return bytes >> 20;
}

}  // namespace optgym
