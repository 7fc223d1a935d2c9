#ifndef OPTGYM_CLIENT_SEARCH_PIPELINE_EDITS_H_
#define OPTGYM_CLIENT_SEARCH_PIPELINE_EDITS_H_

#include <string>
#include <vector>

#include "client/search/candidate.h"

namespace optgym::search {

// Random pipelines beyond an action list: nested ones, and passes with other parameters. None
// changes a program's meaning or linkage. LLVM may refuse a few.

// `pass` as it is, if it has none that matter.
std::string WithRandomParameters(std::string_view pass, Chance& chance);

// One for a program at `level`, such as the inliner with some clean-up between its steps.
std::string ComposedPipeline(const std::string& level, Chance& chance);

// `pipeline` with a pass, at any depth, removed, added from `actions`, or given other parameters.
// `default<Oz>` is written out instead, as several actions, so that later edits reach into it.
Candidate EditPipeline(std::string pipeline, const std::vector<std::string>& actions,
                       Chance& chance);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_PIPELINE_EDITS_H_
