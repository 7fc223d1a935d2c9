#include "service/base/files/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "service/base/files/paths.h"

namespace optgym {

Result<std::shared_ptr<FolderLock>> FolderLock::Take(const fs::path& folder, int how) {
  const int descriptor = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) return SystemError("read", folder);
  auto lock = std::make_shared<FolderLock>(descriptor);
  if (flock(descriptor, how) != 0) return SystemError("lock", folder);
  return lock;
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace optgym
