#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_UNPACK_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_UNPACK_H_

#include <cstdint>
#include <functional>
#include <string>

#include "service/base/files/files.h"

namespace optgym {

// Unpacks a tar (plain, gzip, bzip2, xz or zstd), zip, 7z or ar archive into `folder`, or just the
// members that `wanted` accepts. Refuses a member that would land outside, and more than
// `max_bytes` in all. It makes only folders and plain files: a link to another member becomes that
// file, and any other is left out.
Status Unpack(const fs::path& archive, const fs::path& folder, int64_t max_bytes,
              const std::function<bool(const std::string&)>& wanted = nullptr,
              bool show_progress = true);

// The folder that an archive wraps all its members in, or `folder` itself if there is none.
fs::path TopFolder(const fs::path& folder);

// The content of one compressed file.
Result<std::string> Decompress(const fs::path& file, int64_t max_bytes);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_UNPACK_H_
