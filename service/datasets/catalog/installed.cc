#include "service/datasets/catalog/installed.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <map>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/synchronization/mutex.h"
#include "nlohmann/json.hpp"
#include "service/base/files/folder_lock.h"
#include "service/base/files/paths.h"
#include "service/datasets/catalog/record.h"
#include "service/datasets/catalog/sorted_lines.h"

namespace optgym {
namespace {

// Longer records are parsed once, because Find is called in the Loop.
constexpr size_t kLongRecord = 16 << 10;

// One version of an installed dataset. It owns the mappings of the indexes, and shares the folder's
// lock with the benchmarks that it gives. Thread-safe once it is open.
class Installed final : public Dataset {
 public:
  Installed(std::string_view name, fs::path folder) : name_(name), folder_(std::move(folder)) {}
  Installed(const Installed&) = delete;
  ~Installed() override {
    for (const auto& [split, text] : indexes_) munmap(const_cast<char*>(text.data()), text.size());
  }

  Status Open() try {
    OPTGYM_ASSIGN(lock_, FolderLock::Take(folder_, LOCK_SH | LOCK_NB));
    OPTGYM_ASSIGN(const nlohmann::json header,
                  ReadVersioned(folder_ / "dataset.json", kInstalledVersion));
    digest_ = header.at("digest");
    summary_.description = header.at("description");
    for (const nlohmann::json& index : header.at("indexes")) {
      const std::string split = index.at("split");
      summary_.counts[split] = index.at("benchmarks");
      OPTGYM_TRY(Map(split, index.at("bytes")));
    }
    return {};
  } catch (const nlohmann::json::exception& error) {
    return Damaged(error.what());
  }

  Result<std::shared_ptr<const Benchmark>> Find(std::string_view name) const override {
    const absl::MutexLock lock(mutex_);
    if (const auto known = parsed_.find(name); known != parsed_.end()) return known->second;
    for (const auto& [split, text] : indexes_) {
      const SortedLines line(text, name);
      if (line.done() || line.key() != name) continue;
      auto benchmark = FromRecord(nlohmann::json::parse(line.value(), nullptr, false));
      if (!benchmark.ok()) return Damaged(absl::StrCat("the record of ", name, " is unreadable"));
      benchmark->name = absl::StrCat(name_, "/", name);
      benchmark->digest = Sha256(absl::StrCat(digest_, name));
      benchmark->root = folder_ / "files";
      benchmark->split = split;
      benchmark->root_lock = lock_;
      auto found = std::make_shared<const Benchmark>(std::move(*benchmark));
      if (line.value().size() > kLongRecord) parsed_.emplace(name, found);
      return found;
    }
    return {nullptr};
  }

  std::vector<std::string> List(std::string_view after, size_t count,
                                std::string_view split) const override {
    std::vector<SortedLines> places;
    for (const auto& [each, text] : indexes_) {
      if (split.empty() || each == split) places.emplace_back(text, after);
    }
    std::vector<std::string> names;
    while (names.size() < count) {
      std::erase_if(places, [](const SortedLines& place) { return place.done(); });
      if (places.empty()) break;
      SortedLines& least = *std::ranges::min_element(places, {}, &SortedLines::key);
      if (least.key() != after) names.emplace_back(least.key());
      least.Next();
    }
    return names;
  }

  Summary Summarize() const override { return summary_; }

 private:
  Error Damaged(std::string_view why) const {
    return {Code::kDataLoss, "BAD_RECORD",
            absl::StrCat("dataset ", name_, " is damaged: ", why, "; run `optgym datasets remove ",
                         name_, "`, and install or import it again")};
  }

  Status Map(const std::string& split, int64_t bytes) {
    const fs::path path = folder_ / IndexName(split);
    const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return Damaged(SystemError("read", path).message);
    const absl::Cleanup closer = [&] { close(file); };
    if (lseek(file, 0, SEEK_END) != bytes) return Damaged(path.native() + " has the wrong size");
    const void* start = mmap(nullptr, bytes, PROT_READ, MAP_PRIVATE, file, 0);
    if (start == MAP_FAILED) return SystemError("read", path);
    indexes_[split] = {static_cast<const char*>(start), static_cast<size_t>(bytes)};
    return {};
  }

  const std::string name_;
  const fs::path folder_;
  std::shared_ptr<FolderLock> lock_;
  std::string digest_;
  Summary summary_;
  std::map<std::string, std::string_view> indexes_;  // By split.
  mutable absl::Mutex mutex_;
  mutable std::map<std::string, std::shared_ptr<const Benchmark>, std::less<>> parsed_
      ABSL_GUARDED_BY(mutex_);
};

}  // namespace

std::string IndexName(std::string_view split) {
  return absl::StrCat(split.empty() ? "unsplit" : split, ".index");
}

Result<std::shared_ptr<const Dataset>> OpenInstalled(std::string_view name,
                                                     const fs::path& folder) {
  auto dataset = std::make_shared<Installed>(name, folder);
  OPTGYM_TRY(dataset->Open());
  return {dataset};
}

}  // namespace optgym
