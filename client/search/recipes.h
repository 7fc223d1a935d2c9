#ifndef OPTGYM_CLIENT_SEARCH_RECIPES_H_
#define OPTGYM_CLIENT_SEARCH_RECIPES_H_

#include "client/search/candidate.h"

namespace optgym::search {

// A random whole optimiser for size, with an action for each pass. They differ most in whether and
// when they inline: the later the inliner runs, the smaller callees look, and the more it copies.
Candidate RandomRecipe(Chance& chance);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_RECIPES_H_
