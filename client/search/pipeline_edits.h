#ifndef OPTGYM_CLIENT_SEARCH_PIPELINE_EDITS_H_
#define OPTGYM_CLIENT_SEARCH_PIPELINE_EDITS_H_

#include <string>
#include <vector>

#include "client/search/candidate.h"
#include "optgym/v1/gym.pb.h"

namespace optgym::search {

// A pipeline is a list of parts with commas between them, which may nest in parentheses. This gives
// `pipeline` with one part, at any depth, removed, added from `actions`, or changed to one of the
// hints' variants. One that has an expansion is written out instead, as several actions.
Candidate EditPipeline(std::string pipeline, const std::vector<std::string>& actions,
                       const v1::SearchHints& hints, Chance& chance);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_PIPELINE_EDITS_H_
