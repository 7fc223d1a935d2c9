#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_CHECKSUM_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_CHECKSUM_H_

#include <string>

#include "service/base/files/files.h"

namespace optgym {

// As Sha256, without holding the file in memory.
Result<std::string> Sha256OfFile(const fs::path& path);
// Changes with any file's name or content.
Result<std::string> Sha256OfFolder(const fs::path& folder);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_CHECKSUM_H_
