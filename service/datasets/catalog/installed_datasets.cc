#include "service/datasets/catalog/installed_datasets.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "service/datasets/catalog/installed.h"

namespace optgym {

bool IsDatasetName(std::string_view name) {
  return !name.empty() && name.size() <= 100 && absl::ascii_isalnum(name[0]) &&
         std::ranges::all_of(
             name, [](char c) { return absl::ascii_isalnum(c) || absl::StrContains("-_.", c); });
}

std::vector<std::string> InstalledDatasets::Names() const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder_, ignored)) {
    if (std::string name = entry.filename(); !VersionOf(name).empty()) names.push_back(name);
  }
  std::ranges::sort(names);
  return names;
}

fs::path InstalledDatasets::VersionOf(std::string_view name) const {
  if (!IsDatasetName(name)) return {};
  std::error_code error;
  const fs::path target = fs::read_symlink(folder_ / name, error);
  return error ? fs::path() : folder_ / target;
}

Result<std::shared_ptr<const Dataset>> InstalledDatasets::Find(std::string_view name) const {
  const absl::MutexLock lock(mutex_);
  while (true) {
    const fs::path version = VersionOf(name);
    if (const auto known = opened_.find(name); known != opened_.end()) {
      if (known->second.version == version) return known->second.dataset;
      opened_.erase(known);
    }
    if (version.empty()) return {nullptr};
    auto dataset = OpenInstalled(name, version);
    if (VersionOf(name) != version) continue;  // It may have been removed before it was locked.
    if (dataset.ok()) opened_.emplace(name, Opened{version, *dataset});
    return dataset;
  }
}

}  // namespace optgym
