#ifndef OPTGYM_SERVICE_DATASETS_IMPORT_HEADERS_H_
#define OPTGYM_SERVICE_DATASETS_IMPORT_HEADERS_H_

#include <set>
#include <string>

#include "service/datasets/import/recipe.h"
#include "service/datasets/install/context.h"

namespace optgym {

// The files that a C or C++ unit needs and the toolchain lacks, itself included, spelt as the
// compiler reaches them. They are those that clang reads, and those of the project that any
// #include line names, since another level or target may take another branch.
//
// Fails with BAD_PROGRAM if the unit can't be preprocessed.
Result<std::set<fs::path>> FindHeaders(const InstallContext& install, const Unit& unit,
                                       const Recipe& recipe);

}  // namespace optgym

#endif  // OPTGYM_SERVICE_DATASETS_IMPORT_HEADERS_H_
