#ifndef OPTGYM_CLIENT_SEARCH_REAL_BUILD_H_
#define OPTGYM_CLIENT_SEARCH_REAL_BUILD_H_

#include <string>

#include "client/cc/sequences.h"
#include "client/search/candidate.h"
#include "client/search/programs.h"

// What a search's result comes to in the user's own build.
namespace optgym::search {

// A policy for `goal` that has no files yet.
Sequences PolicyFor(const Goal& goal);

// Whether a build of `program` alone shows the goal's cost.
bool CanBuild(const Goal& goal, const Program& program);

struct Built {
  double cost = 0;
  std::string warnings;  // Those of `optgym cc`.
};

// Compiles the source file with `optgym cc` and the user's flags. With no moves, no policy
// acts.
Result<Built> Build(const Goal& goal, const Program& program, const Sequences::Entry& entry);

}  // namespace optgym::search

#endif  // OPTGYM_CLIENT_SEARCH_REAL_BUILD_H_
