#ifndef OPTGYM_CLIENT_SEARCH_SHARED_FUNCTIONS_H_
#define OPTGYM_CLIENT_SEARCH_SHARED_FUNCTIONS_H_

#include <set>
#include <span>
#include <string>

#include "client/search/programs.h"

namespace optgym::search {

using FunctionSet = std::set<std::string>;

// The functions that several of `programs` define and the linker keeps once, as it does C++'s
// templates. To inline one away in one file then gains nothing. A program that fails is left out.
FunctionSet SharedFunctions(const Connection& connection, const Goal& goal,
                            std::span<const Program> programs);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_SHARED_FUNCTIONS_H_
