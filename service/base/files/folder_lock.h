#ifndef OPTGYM_SERVICE_BASE_FILES_FOLDER_LOCK_H_
#define OPTGYM_SERVICE_BASE_FILES_FOLDER_LOCK_H_

#include <memory>

#include "service/base/files/files.h"

namespace optgym {

// An advisory lock on a folder, between processes. It ends with this object, or with the process.
// It owns the descriptor and never changes, so any thread may use it.
class FolderLock {
 public:
  // `how` is as for flock(2).
  static Result<std::shared_ptr<FolderLock>> Take(const fs::path& folder, int how);
  explicit FolderLock(int descriptor) : descriptor_(descriptor) {}
  FolderLock(const FolderLock&) = delete;
  ~FolderLock();

  int descriptor() const { return descriptor_; }

 private:
  const int descriptor_;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_BASE_FILES_FOLDER_LOCK_H_
