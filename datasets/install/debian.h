#ifndef OPTGYM_DATASETS_INSTALL_DEBIAN_H_
#define OPTGYM_DATASETS_INSTALL_DEBIAN_H_

#include <string>

#include "datasets/install/draft.h"
#include "datasets/install/origin.h"
#include "datasets/install/workshop.h"

namespace optgym {

Result<std::string> DescribeDebian(const Installation& installation);

// Fills `draft` with debian-v1: our drivers, and the packages that its manifest pins. An origin
// without a location means apt.
Status MakeDebian(const Workshop& workshop, Origin origin, Draft& draft);

}  // namespace optgym

#endif  // OPTGYM_DATASETS_INSTALL_DEBIAN_H_
