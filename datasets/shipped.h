#ifndef OPTGYM_DATASETS_SHIPPED_H_
#define OPTGYM_DATASETS_SHIPPED_H_

#include <memory>

#include "datasets/dataset.h"
#include "service/runner/installation.h"

namespace optgym {

// A set that comes with optgym: a folder of datasets/programs, and its manifest.json.
Result<std::shared_ptr<const Dataset>> OpenShipped(const Installation& installation,
                                                   const std::string& name);

}  // namespace optgym

#endif  // OPTGYM_DATASETS_SHIPPED_H_
