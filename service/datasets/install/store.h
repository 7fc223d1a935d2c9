#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_STORE_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_STORE_H_

#include <memory>
#include <string>

#include "service/base/files/folder_lock.h"
#include "service/datasets/catalog/installed_datasets.h"
#include "service/datasets/install/dataset_builder.h"

namespace optgym {

// Installs and removes the datasets of a data folder. Each change is one rename, so that other
// processes see all of it or none, whenever this one dies. It borrows `installed` and `scratch`,
// and keeps no state of its own. Its methods block.
class DatasetStore {
 public:
  DatasetStore(const InstalledDatasets& installed, const ScratchSpace& scratch)
      : installed_(installed), scratch_(scratch) {}

  // Waits until no other process is making a dataset of this name.
  Result<std::shared_ptr<FolderLock>> Reserve(const std::string& name) const;
  // Without `replace`, refuses if `name` is installed with other content.
  Status Publish(const std::string& name, DatasetBuilder& builder, const std::string& description,
                 bool replace) const;
  Status Remove(const std::string& name) const;
  // Deletes the old versions that no daemon uses any more.
  Status Sweep() const;

 private:
  Result<std::shared_ptr<FolderLock>> LockAll() const;

  const InstalledDatasets& installed_;
  const ScratchSpace& scratch_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_STORE_H_
