#ifndef OPTGYM_CLIENT_SEARCH_MINIMISE_H_
#define OPTGYM_CLIENT_SEARCH_MINIMISE_H_

#include "client/search/explore.h"

namespace optgym::search {

// Leaves choices out of `best` for as long as that costs nothing, and the budget lasts.
Result<Scored> Minimise(Judge& judge, const Space& space, Scored best, const Budget& budget);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_MINIMISE_H_
