#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_DEBIAN_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_DEBIAN_H_

#include <string>

#include "service/datasets/install/context.h"
#include "service/datasets/install/dataset_builder.h"
#include "service/datasets/install/origin.h"

namespace optgym {

Result<std::string> DescribeDebian(const Installation& installation, std::string_view name);

// Fills `builder` with one of kDebianDatasets: our drivers, and the packages that its manifest
// pins. An origin without a location means apt.
Status MakeDebian(const InstallContext& install, std::string_view name, Origin origin,
                  DatasetBuilder& builder);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_DEBIAN_H_
