#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_LINK_FLAGS_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_LINK_FLAGS_H_

#include <string>
#include <vector>

#include "service/base/error.h"

namespace optgym {

// Takes the flags that are for the link out of `flags`, and gives them as Program::link. Refuses
// any that is not on the allow-list, and any path that leaves the program's folder.
Result<std::vector<std::string>> TakeLinkFlags(std::vector<std::string>& flags);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_LINK_FLAGS_H_
