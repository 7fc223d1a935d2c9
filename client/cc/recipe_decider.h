#ifndef OPTGYM_CLIENT_CC_RECIPE_DECIDER_H_
#define OPTGYM_CLIENT_CC_RECIPE_DECIDER_H_

#include "client/cc/decider.h"
#include "client/cc/recipe.h"

namespace optgym {

// It borrows `recipe`. `folder` is as for AddModel, and is used for scratch files too.
Result<std::unique_ptr<Decider>> RecipeDecider(const LocalBackend& backend,
                                               const SizeRecipe& recipe, const fs::path& folder);

}  // namespace optgym

#endif  // OPTGYM_CLIENT_CC_RECIPE_DECIDER_H_
