#ifndef OPTGYM_CLIENT_SEARCH_OUTPUT_H_
#define OPTGYM_CLIENT_SEARCH_OUTPUT_H_

#include <string>
#include <vector>

#include "client/search/search.h"

namespace optgym::search {

// Findings for people, and for programs. docs/search.md lists the JSON's fields.

std::string AsText(const Goal& goal, const Finding& finding);
std::string AsJsonLine(const Goal& goal, const Finding& finding, const std::string& strategy);

// The geometric mean of the gains.
std::string Summary(const Goal& goal, const std::vector<Finding>& findings);

// A page that needs nothing else, with each search's progress and what changed in each function.
std::string AsHtml(const Goal& goal, const std::vector<Finding>& findings);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_OUTPUT_H_
