#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_ORIGIN_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_ORIGIN_H_

#include <string>
#include <vector>

#include "service/base/files/files.h"
#include "service/datasets/catalog/published.h"

namespace optgym {

// Where the pinned files of a dataset come from. It is a plain value; Fetch blocks.
struct Origin {
  // Empty for their own addresses. Otherwise a folder, or an address that ends in a slash, with the
  // files under their own names; or the main archive itself, with the others beside it.
  std::string location;
  // Checksums to accept besides the pinned ones.
  std::vector<std::string> checksums;

  // Gives the path of a checked copy, downloading it into `folder` if need be. Fails with kNotFound
  // if the origin has no such file.
  Result<fs::path> Fetch(const PinnedFile& file, bool is_main, const fs::path& folder) const;
};

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_ORIGIN_H_
