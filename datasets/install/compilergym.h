#ifndef OPTGYM_DATASETS_INSTALL_COMPILERGYM_H_
#define OPTGYM_DATASETS_INSTALL_COMPILERGYM_H_

#include "datasets/install/draft.h"
#include "datasets/install/origin.h"
#include "datasets/install/workshop.h"
#include "datasets/published.h"

namespace optgym {

// Fills `draft` from the archives that CompilerGym published.
Status MakePublished(const Workshop& workshop, const Published& published, const Origin& origin,
                     Draft& draft);

}  // namespace optgym

#endif  // OPTGYM_DATASETS_INSTALL_COMPILERGYM_H_
