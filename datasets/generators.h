#ifndef OPTGYM_DATASETS_GENERATORS_H_
#define OPTGYM_DATASETS_GENERATORS_H_

#include <map>
#include <memory>
#include <string>

#include "datasets/dataset.h"
#include "service/runner/installation.h"

namespace optgym {

// The endless datasets, by name. A benchmark is named by its seed, and the Frontend generates it.
std::map<std::string, std::shared_ptr<const Dataset>, std::less<>> Generators(
    const Installation& installation);

}  // namespace optgym

#endif  // OPTGYM_DATASETS_GENERATORS_H_
