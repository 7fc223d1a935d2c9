#include "service/backends/llvm/hints/recipes.h"

#include <array>
#include <span>

#include "service/backends/llvm/hints/pipelines.h"

namespace optgym {
namespace {

struct Ingredient {
  const char* pipeline;
  size_t percent = 100;
};

constexpr auto kEarly = std::to_array<Ingredient>({{"inferattrs"},
                                                   {"function(lower-expect)"},
                                                   {"function(simplifycfg)", 80},
                                                   {"function(sroa)"},
                                                   {"function(early-cse)", 80},
                                                   {"always-inline", 50},
                                                   {"ipsccp", 90},
                                                   {"globalopt"},
                                                   {"function(lower-constant-intrinsics)"},
                                                   {"function(instcombine)", 80},
                                                   {"function(simplifycfg)"},
                                                   {"cgscc(function-attrs)"}});

constexpr auto kMiddle = std::to_array<Ingredient>(
    {{"cgscc(argpromotion)", 25},
     {"function(sroa)"},
     {"function(early-cse<memssa>)"},
     {"function(jump-threading)", 60},
     {"function(correlated-propagation)", 70},
     {"function(simplifycfg)"},
     {"function(instcombine)"},
     {"function(aggressive-instcombine)", 60},
     {"function(reassociate)", 50},
     {"function(constraint-elimination)", 50},
     {"function(loop-mssa(licm))", 50},
     {"function(loop(loop-rotate))", 15},
     {"function(loop(loop-idiom,loop-deletion))", 60},
     {"function(loop(indvars))", 30},
     {"function(mldst-motion)", 60},
     {"function(gvn-hoist)", 60},
     {"require<globals-aa>,function(gvn)"},
     {"function(bdce)", 50},
     {"function(memcpyopt)"},
     {"function(dse)"},
     {"function(adce)", 70},
     {"function(speculative-execution,speculative-execution,early-cse<memssa>)", 40},
     {"function(simplifycfg)"},
     {"function(instcombine)"},
     {"deadargelim", 80},
     {"mergefunc", 50},
     {"cgscc(function-attrs)", 70}});

constexpr auto kLate = std::to_array<Ingredient>({{"globalopt"},
                                                  {"elim-avail-extern"},
                                                  {"globaldce"},
                                                  {"function(drop-unnecessary-assumes)"},
                                                  {"function(slp-vectorizer)", 60},
                                                  {"function(instcombine)", 60},
                                                  {"function(simplifycfg)"},
                                                  {"constmerge"},
                                                  {"mergefunc"},
                                                  {"iroutliner", 60},
                                                  {"function(early-cse<memssa>)", 60},
                                                  {"function(simplifycfg)", 80},
                                                  {"globaldce"}});

constexpr std::array kInliners = {"cgscc(inline)",
                                  "cgscc(inline)",
                                  "module-inline",
                                  "cgscc(inline,function(sroa))",
                                  "cgscc(inline,function(sroa,early-cse,simplifycfg))",
                                  "cgscc(devirt<4>(inline,function-attrs,function(sroa,early-cse<"
                                  "memssa>,instcombine,simplifycfg)))",
                                  "scc-oz-module-inliner"};

void Add(std::span<const Ingredient> ingredients, std::vector<std::string>& recipe,
         Chance& chance) {
  for (const auto& [pipeline, percent] : ingredients) {
    if (chance.Percent(percent)) recipe.emplace_back(pipeline);
  }
}

}  // namespace

std::vector<std::string> RandomRecipe(Chance& chance) {
  std::vector<std::string> recipe;
  Add(kEarly, recipe, chance);
  const size_t early = recipe.size();
  for (size_t rounds = 1 + chance.Below(2); rounds > 0; --rounds) Add(kMiddle, recipe, chance);
  for (size_t left = chance.Percent(20) ? 0 : 1 + chance.Below(2); left > 0; --left) {
    const size_t at = chance.Below(chance.Percent(70) ? early + 1 : recipe.size() - 6);
    recipe.insert(recipe.begin() + static_cast<ptrdiff_t>(at),
                  {chance.From(kInliners), "globaldce"});
  }
  Add(kLate, recipe, chance);
  // The first few stay plain, since they shape what the inliner sees.
  for (size_t i = early; i < recipe.size(); ++i) {
    if (recipe[i] != "function(simplifycfg)") continue;
    recipe[i] = "function(" + WithRandomParameters("simplifycfg", chance) + ")";
  }
  return recipe;
}

}  // namespace optgym
