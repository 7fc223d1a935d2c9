#ifndef OPTGYM_CLIENT_OPTIMIZE_FILE_SEARCH_H_
#define OPTGYM_CLIENT_OPTIMIZE_FILE_SEARCH_H_

#include "client/optimize/aim.h"

namespace optgym::optimize {

// For a project that can't have link-time optimisation: adds to `base` an episode for each source
// file. A function that the link drops costs nothing, and an episode is kept only if it makes the
// linked binary smaller.
Result<Sequences> SearchFiles(Workbench& bench, Sequences base, const Sequences& saved,
                              const search::Budget& budget);

}  // namespace optgym::optimize

#endif  // OPTGYM_CLIENT_OPTIMIZE_FILE_SEARCH_H_
