#ifndef OPTGYM_CLIENT_SEARCH_FUNCTIONS_H_
#define OPTGYM_CLIENT_SEARCH_FUNCTIONS_H_

#include <string>
#include <vector>

#include "client/search/judge.h"

namespace optgym::search {

// What became of one function, in the unit that the hints give.
struct FunctionChange {
  std::string name;  // Demangled.
  double before = 0;
  double after = 0;
  std::string detail;  // The counts that moved most.
};

// The functions that differ, the greatest fall first. None if the environment can't tell.
Result<std::vector<FunctionChange>> CompareFunctions(Judge& judge, const Moves& before,
                                                     const Moves& after);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_FUNCTIONS_H_
