#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_INSTALLED_DATASETS_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_INSTALLED_DATASETS_H_

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "service/base/files/files.h"
#include "service/datasets/catalog/dataset.h"

namespace optgym {

// Letters, digits, and after the first also `-`, `_` and `.`; at most 100.
bool IsDatasetName(std::string_view name);

// The installed datasets of a data folder, as they are at each call. Each is a link to its current
// version, which other processes may change at any time. It shares the versions that it has opened
// with its callers. Thread-safe.
class InstalledDatasets {
 public:
  explicit InstalledDatasets(const fs::path& data_dir) : folder_(data_dir / "datasets") {}

  const fs::path& folder() const { return folder_; }
  // Sorted.
  std::vector<std::string> Names() const;
  // The folder of the current version, or empty if `name` is not installed.
  fs::path VersionOf(std::string_view name) const;
  // Null if it is not installed. Costs one readlink while the version stays the same.
  Result<std::shared_ptr<const Dataset>> Find(std::string_view name) const;

 private:
  struct Opened {
    fs::path version;
    std::shared_ptr<const Dataset> dataset;
  };

  const fs::path folder_;
  mutable absl::Mutex mutex_;
  mutable std::map<std::string, Opened, std::less<>> opened_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_INSTALLED_DATASETS_H_
