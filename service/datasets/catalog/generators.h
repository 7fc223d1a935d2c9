#ifndef OPTGYM_SERVICE_DATASETS_CATALOG_GENERATORS_H_
#define OPTGYM_SERVICE_DATASETS_CATALOG_GENERATORS_H_

#include <map>
#include <memory>
#include <string>

#include "service/datasets/catalog/dataset.h"
#include "service/sandbox/installation.h"

namespace optgym {

// The endless datasets, by name. A benchmark is named by its seed, and the Builder generates it.
std::map<std::string, std::shared_ptr<const Dataset>, std::less<>> Generators(
    const Installation& installation);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_CATALOG_GENERATORS_H_
