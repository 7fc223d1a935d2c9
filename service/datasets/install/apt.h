#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_APT_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_APT_H_

#include <string>
#include <vector>

#include "service/sandbox/installation.h"

namespace optgym {

struct DebianPackage {
  std::string name;
  std::string version;  // Empty for the suite's present one, whose upstream archive is the same.
  bool is_source = false;
};

// Downloads packages of a Debian `suite` into `folder`, from the mirror that this machine's apt
// uses. It needs no root and leaves apt's own state alone: the lists go into `folder` too.
Status DownloadWithApt(const Installation& installation, const std::string& suite,
                       const std::vector<DebianPackage>& packages, const fs::path& folder);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_APT_H_
