#ifndef OPTGYM_DATASETS_INSTALL_STORE_H_
#define OPTGYM_DATASETS_INSTALL_STORE_H_

#include <memory>
#include <string>

#include "datasets/folder_lock.h"
#include "datasets/install/draft.h"
#include "datasets/shelf.h"

namespace optgym {

// Changes which datasets a Shelf has. Each change is one rename, so that other processes see all of
// it or none, whenever this one dies.
class Store {
 public:
  Store(const Shelf& shelf, const ScratchSpace& scratch) : shelf_(shelf), scratch_(scratch) {}

  // Waits until no other process is making a dataset of this name.
  Result<std::shared_ptr<FolderLock>> Reserve(const std::string& name) const;
  // Without `replace`, refuses if `name` is installed with other content.
  Status Publish(const std::string& name, Draft& draft, const std::string& description,
                 bool replace) const;
  Status Remove(const std::string& name) const;
  // Deletes the old versions that no daemon uses any more.
  Status Sweep() const;

 private:
  Result<std::shared_ptr<FolderLock>> LockShelf() const;

  const Shelf& shelf_;
  const ScratchSpace& scratch_;
};

}  // namespace optgym

#endif  // OPTGYM_DATASETS_INSTALL_STORE_H_
