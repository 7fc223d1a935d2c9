#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_DOWNLOAD_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_DOWNLOAD_H_

#include <string>

#include "service/base/files/files.h"

namespace optgym {

bool IsUrl(std::string_view location);

// By HTTP or HTTPS, following redirects. Fails with kNotFound if the server has no such file.
Status Download(const std::string& url, const fs::path& path);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_DOWNLOAD_H_
