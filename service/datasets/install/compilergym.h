#ifndef OPTGYM_SERVICE_DATASETS_INSTALL_COMPILERGYM_H_
#define OPTGYM_SERVICE_DATASETS_INSTALL_COMPILERGYM_H_

#include "service/datasets/catalog/published.h"
#include "service/datasets/install/context.h"
#include "service/datasets/install/dataset_builder.h"
#include "service/datasets/install/origin.h"

namespace optgym {

// Fills `builder` from the archives that CompilerGym published.
Status MakePublished(const InstallContext& install, const Published& published,
                     const Origin& origin, DatasetBuilder& builder);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_INSTALL_COMPILERGYM_H_
