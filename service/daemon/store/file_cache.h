#ifndef OPTGYM_SERVICE_DAEMON_STORE_FILE_CACHE_H_
#define OPTGYM_SERVICE_DAEMON_STORE_FILE_CACHE_H_

#include <cstdint>
#include <string>

#include "absl/synchronization/mutex.h"
#include "service/base/files/files.h"

namespace optgym {

// A folder of files that can be made again, kept under a size by removing the least recently used.
// Users get hard links of their own, so that no removal, by any process, takes a file from them.
// Thread-safe; its methods block.
class FileCache {
 public:
  FileCache(fs::path folder, int64_t bytes) : folder_(std::move(folder)), limit_(bytes) {}

  // Links the file kept as `key` to `path`. False if there is none.
  bool Get(const std::string& key, const fs::path& path) const;
  Status Put(const std::string& key, const fs::path& path) const;

 private:
  // Gives the bytes that are left.
  int64_t Trim() const;

  const fs::path folder_;
  const int64_t limit_;
  mutable absl::Mutex mutex_;
  mutable int64_t room_ ABSL_GUARDED_BY(mutex_) =
      0;  // What may be added before the folder is measured again.
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DAEMON_STORE_FILE_CACHE_H_
