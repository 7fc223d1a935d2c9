#ifndef OPTGYM_DATASETS_FILE_CACHE_H_
#define OPTGYM_DATASETS_FILE_CACHE_H_

#include <cstdint>
#include <mutex>
#include <string>

#include "service/runner/files.h"

namespace optgym {

// A folder of files that can be made again, kept under a size by removing the least recently used.
// Users get hard links of their own, so that no removal, by any process, takes a file from them.
// Thread-safe.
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
  mutable std::mutex mutex_;
  mutable int64_t room_ = 0;  // What may be added before the folder is measured again.
};

}  // namespace optgym

#endif  // OPTGYM_DATASETS_FILE_CACHE_H_
